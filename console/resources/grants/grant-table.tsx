import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Agent } from "../../api.ts";
import { ClassBadge, Status } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { DialogButton } from "../../ui/dialog.tsx";
import { ROWS_AT_ONCE, useFirstRows } from "../../ui/first-rows.tsx";
import { Problem } from "../../ui/notice.tsx";
import { Table } from "../../ui/table.tsx";
import { ReferenceLink } from "../areas.tsx";
import { type Grant, grantName, grantTerms, termsInWords } from "./terms.ts";
import { TermsForm } from "./terms-form.tsx";

interface GrantTableProps {
  grants: Grant[];
  /** The current status of each granted resource. A resource that is missing here is not enabled. */
  standing: Agent["operations"];
  /** Renders badges beside a resource's name. */
  flags?: (name: string) => ReactNode;
  /** Absent if the grants are read-only. `seen` has the grants as the person saw them, if they differ from `grants`. */
  save?: ((next: Grant[], seen?: Grant[]) => unknown) | undefined;
}

/** Lists the resources that an agent, a function, a script or one stage holds. */
export function GrantTable({ grants, standing, flags, save }: GrantTableProps) {
  const byName = new Map(standing.map((held) => [held.name, held]));
  const heldOf = (grant: Grant) => byName.get(grantName(grant));
  const [search, setSearch] = useState("");
  const isLong = grants.length > ROWS_AT_ONCE;
  const matches = (grant: Grant) =>
    `${grantName(grant)} ${heldOf(grant)?.summary ?? ""}`.toLowerCase().includes(search.toLowerCase());
  const isFlagged = (grant: Grant) =>
    heldOf(grant)?.status !== "enabled" || Boolean(heldOf(grant)?.warning || flags?.(grantName(grant)));
  // A long list shows only its first rows, so the rows that need attention move to the top.
  const found = isLong ? grants.filter(matches) : grants;
  const [rows, showMore] = useFirstRows(
    isLong ? [...found.filter(isFlagged), ...found.filter((grant) => !isFlagged(grant))] : found,
  );
  const remove = useMutation({ mutationFn: async (grant: Grant) => save?.(grants.filter((other) => other !== grant)) });
  const actions = (grant: Grant) => (
    <>
      <DialogButton label="Terms" look="quiet" title={`Terms of ${grantName(grant)}`}>
        {(close) => (
          <TermsForm
            grant={grant}
            close={close}
            save={(next, seen) =>
              save?.(grants.with(grants.indexOf(grant), next), grants.with(grants.indexOf(grant), seen))
            }
          />
        )}
      </DialogButton>
      <Button
        look="quiet"
        aria-label={`Remove ${grantName(grant)}`}
        disabled={remove.isPending}
        onClick={() => remove.mutate(grant)}
      >
        Remove
      </Button>
    </>
  );
  return (
    <>
      <Problem error={remove.error} />
      {isLong && (
        <input
          type="search"
          className="control"
          aria-label="Search these resources"
          placeholder={`Search these ${grants.length} resources`}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      <Table<Grant>
        rows={rows}
        keyOf={grantName}
        columns={{
          resource: (grant) => (
            <>
              <ReferenceLink to={grantName(grant)} /> {flags?.(grantName(grant))}
              <p className="text-xs text-muted wrap-anywhere">{heldOf(grant)?.summary}</p>
              <p className="text-xs font-medium text-warn wrap-anywhere">{heldOf(grant)?.warning}</p>
              {termsInWords(grantTerms(grant)).map((term) => (
                <p key={term} className="text-xs font-medium wrap-anywhere">
                  {term}
                </p>
              ))}
            </>
          ),
          class: (grant) =>
            grantName(grant).startsWith("functions.") ? (
              <Status of="function" />
            ) : (
              <ClassBadge of={heldOf(grant) ?? {}} />
            ),
          status: (grant) => <Status of={heldOf(grant)?.status ?? "not_enabled"} />,
        }}
        actions={save && actions}
      />
      {isLong && rows.length === 0 && <p className="text-muted">Nothing matches.</p>}
      {showMore}
    </>
  );
}
