import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Agent } from "../../api.ts";
import { ClassBadge, Status } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { DialogButton } from "../../ui/dialog.tsx";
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
      <Table<Grant>
        rows={grants}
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
    </>
  );
}
