import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api } from "../api.ts";
import { useEnabledOperations } from "../operations/enabled.ts";
import { useOrg } from "../shell/org.ts";
import { ClassBadge } from "../ui/badge.tsx";
import { AskForm } from "../ui/dialog.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { counted } from "../ui/words.ts";

interface Choosing {
  held: string[];
  search: string;
  chosen: Set<string>;
  choose: (names: string[], on: boolean) => void;
}

function ConnectionChoices({ connection, held, search, chosen, choose }: Choosing & { connection: string }) {
  return (
    <Loaded query={useEnabledOperations(connection)}>
      {(operations) => {
        const offered = operations
          .map((operation) => ({ ...operation, name: `${connection}.${operation.name}` }))
          .filter(
            ({ name, summary }) =>
              !held.includes(name) && `${name} ${summary}`.toLowerCase().includes(search.toLowerCase()),
          );
        const names = offered.map(({ name }) => name);
        if (offered.length === 0)
          return (
            <p className="text-muted">
              Nothing more to add from <code>{connection}</code>.
            </p>
          );
        return (
          <fieldset aria-label={connection} className="card divide-y divide-line">
            <label className="flex items-center gap-3 px-3 py-2 font-medium">
              <input
                type="checkbox"
                className="size-4"
                checked={names.every((name) => chosen.has(name))}
                onChange={({ target }) => choose(names, target.checked)}
              />
              All {offered.length} of {connection}{" "}
              <span className="font-normal text-muted">(not those enabled later)</span>
            </label>
            {offered.map((operation) => (
              <label key={operation.name} className="flex items-center gap-3 px-3 py-2">
                <input
                  type="checkbox"
                  className="size-4 shrink-0"
                  checked={chosen.has(operation.name)}
                  onChange={({ target }) => choose([operation.name], target.checked)}
                />
                <span className="min-w-0 flex-1">
                  <code>{operation.name}</code>
                  <span className="block text-xs text-muted">{operation.summary}</span>
                </span>
                <ClassBadge of={operation} />
              </label>
            ))}
          </fieldset>
        );
      }}
    </Loaded>
  );
}

export function AddResources({
  held,
  save,
  close,
}: {
  held: string[];
  save: (resources: string[]) => Promise<unknown>;
  close: () => void;
}) {
  const { org } = useOrg();
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState(new Set<string>());
  const choose = (names: string[], on: boolean) =>
    setChosen(new Set(on ? [...chosen, ...names] : [...chosen].filter((name) => !names.includes(name))));
  const add = async () => chosen.size > 0 && save([...held, ...chosen]);

  return (
    <Loaded query={useQuery(api.connections.list.queryOptions({ input: { org, limit: 1000 } }))}>
      {({ items }) => {
        const connections = items.filter(({ enabledCount }) => enabledCount > 0);
        if (connections.length === 0) {
          const next = (
            <Link to="/orgs/$org/connections" params={{ org }} className="button button-primary">
              Go to Connections
            </Link>
          );
          return (
            <Empty title="No operation is enabled yet" action={next}>
              An operation can be given to an agent once a real call has proved it.
            </Empty>
          );
        }
        return (
          <AskForm submit={`Add ${counted(chosen.size, "operation")}`} close={close} run={add}>
            <input
              type="search"
              className="control"
              aria-label="Search operations"
              placeholder="Search operations"
              onChange={({ target }) => setSearch(target.value)}
            />
            <div className="max-h-[50dvh] space-y-3 overflow-y-auto">
              {connections.map(({ name }) => (
                <ConnectionChoices
                  key={name}
                  connection={name}
                  held={held}
                  search={search}
                  chosen={chosen}
                  choose={choose}
                />
              ))}
            </div>
          </AskForm>
        );
      }}
    </Loaded>
  );
}
