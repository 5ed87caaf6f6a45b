import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { useOrg } from "../../shell/org.ts";
import { ClassBadge } from "../../ui/badge.tsx";
import { AskForm, DialogButton } from "../../ui/dialog.tsx";
import { useFirstRows } from "../../ui/first-rows.tsx";
import { Empty, Loaded } from "../../ui/loaded.tsx";
import { counted } from "../../ui/words.ts";
import { type SignatureRow, useSignatures } from "../signatures.ts";
import { type Grant, grantName } from "./terms.ts";

interface GroupProps {
  group: string;
  rows: SignatureRow[];
  chosen: Set<string>;
  choose: (names: string[], on: boolean) => void;
}

function Group({ group, rows, chosen, choose }: GroupProps) {
  const names = rows.map(({ reference }) => reference);
  const [shown, showMore] = useFirstRows(rows);
  return (
    <fieldset aria-label={group} className="card min-w-0 divide-y divide-line">
      <label className="flex items-center gap-3 px-3 py-2 font-medium">
        <input
          type="checkbox"
          className="size-4"
          checked={names.every((name) => chosen.has(name))}
          onChange={({ target }) => choose(names, target.checked)}
        />
        All {rows.length} of {group} <span className="font-normal text-muted">(not those added later)</span>
      </label>
      {shown.map((row) => (
        <label key={row.reference} className="flex items-center gap-3 px-3 py-2">
          <input
            type="checkbox"
            className="size-4 shrink-0"
            checked={chosen.has(row.reference)}
            onChange={({ target }) => choose([row.reference], target.checked)}
          />
          <span className="min-w-0 flex-1">
            <code>{row.reference}</code>
            <span className="block text-xs text-muted wrap-anywhere">{row.summary}</span>
          </span>
          <ClassBadge of={row} />
        </label>
      ))}
      {showMore && <div className="p-2">{showMore}</div>}
    </fieldset>
  );
}

interface Adding {
  held: Grant[];
  save: (grants: Grant[]) => unknown;
}

function Choices({ held, save, close }: Adding & { close: () => void }) {
  const { org } = useOrg();
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState(new Set<string>());
  const choose = (names: string[], on: boolean) =>
    setChosen(on ? chosen.union(new Set(names)) : chosen.difference(new Set(names)));
  const heldNames = new Set(held.map(grantName));
  const add = async () => save([...held, ...chosen.difference(heldNames)]);
  const isOffered = ({ reference, summary }: SignatureRow) =>
    !heldNames.has(reference) && `${reference} ${summary}`.toLowerCase().includes(search.toLowerCase());
  const noun = [...chosen].some((name) => name.startsWith("functions.")) ? "resource" : "operation";
  const toConnections = (
    <Link to="/orgs/$org/connections" params={{ org }} className="button button-primary">
      Go to Connections
    </Link>
  );

  return (
    <Loaded query={useSignatures()}>
      {(all) => {
        if (all.length === 0)
          return (
            <Empty title="No operation is enabled yet" action={toConnections}>
              An operation can be given to an agent once a real call has proved it.
            </Empty>
          );
        const groups = [...Map.groupBy(all.filter(isOffered), ({ reference }) => reference.split(".")[0] ?? "")];
        return (
          <AskForm submit={`Add ${counted(chosen.size, noun)}`} disabled={chosen.size === 0} close={close} run={add}>
            <input
              type="search"
              className="control"
              aria-label="Search operations and functions"
              placeholder="Search operations and functions"
              onChange={({ target }) => setSearch(target.value)}
            />
            <div className="max-h-[50dvh] space-y-3 overflow-y-auto">
              {groups.length === 0 && (
                <p className="text-muted">{search ? "Nothing matches." : "There is nothing more to add."}</p>
              )}
              {groups.map(([group, rows]) => (
                <Group key={group} group={group} rows={rows} chosen={chosen} choose={choose} />
              ))}
            </div>
          </AskForm>
        );
      }}
    </Loaded>
  );
}

export const AddResources = (props: Adding) => (
  <DialogButton label="Add resource">{(close) => <Choices {...props} close={close} />}</DialogButton>
);
