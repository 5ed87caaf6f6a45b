import { useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { api, type Outputs } from "../../api.ts";
import type { Environment } from "../../connections/environment.tsx";
import { useOrg } from "../../shell/org.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { SearchBox } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { Exact } from "../../ui/values.tsx";

type Table = Outputs["databases"]["schema"]["tables"][number];

const MAX_TABLES_SHOWN = 200;

function TableEntry({ table, onPick }: { table: Table; onPick: (sql: string) => void }) {
  const [open, setOpen] = useState(false);
  const readable = table.columns.filter((column) => column.readable);
  const isPartlyReadable = readable.length > 0 && readable.length < table.columns.length;
  const selected = isPartlyReadable ? readable.map(({ sql }) => sql).join(", ") : "*";
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="py-1 wrap-anywhere">
        <code>{table.name}</code> {table.kind === "view" && <span className="text-xs text-muted">view </span>}
        {!table.readable && <Badge tone="warn">Needs a GRANT</Badge>}
        {isPartlyReadable && <span className="text-xs text-muted">some columns not granted</span>}
      </summary>
      {open && (
        <div className="mb-2 ml-1 space-y-2 border-l border-line pl-3">
          {table.comment && (
            <p className="text-xs text-muted">
              <Exact text={table.comment} />
            </p>
          )}
          <ul className="space-y-1">
            {table.columns.map((column) => (
              <li key={column.name} className="flex flex-wrap items-baseline justify-between gap-x-2 wrap-anywhere">
                <code>{column.name}</code>
                <span className="text-xs text-muted">
                  {column.type}
                  {isPartlyReadable && !column.readable && ", not granted"}
                </span>
              </li>
            ))}
          </ul>
          <Button onClick={() => onPick(`SELECT ${selected} FROM ${table.sql} LIMIT 100`)}>Show rows</Button>
        </div>
      )}
    </details>
  );
}

interface BrowserProps {
  connection: string;
  environment: Environment;
  onPick: (sql: string) => void;
}

export function SchemaBrowser({ connection, environment, onPick }: BrowserProps) {
  const { org } = useOrg();
  const wanted = useUrlState("table")[0].toLowerCase();
  // Each fetch is a logged call to the database, so the schema is fetched only when the tab opens and on Refresh.
  const query = useQuery(
    api.databases.schema.queryOptions({ input: { org, connection, environment }, staleTime: "static", gcTime: 0 }),
  );
  const matches = ({ name }: { name: string }) => name.toLowerCase().includes(wanted);
  return (
    <Section title="Tables">
      <div className="flex gap-2">
        <SearchBox name="table" label="Find a table or column" />
        <Button aria-label="Refresh" title="Refresh" busy={query.isRefetching} onClick={() => query.refetch()}>
          {!query.isRefetching && <RefreshCw size={16} aria-hidden />}
        </Button>
      </div>
      <Loaded query={query}>
        {({ tables }) => {
          const found = tables.filter((table) => matches({ name: table.sql }) || table.columns.some(matches));
          const shown = found.slice(0, MAX_TABLES_SHOWN);
          return (
            <div className="max-h-[60vh] space-y-3 overflow-y-auto">
              {[...new Set(shown.map(({ schema }) => schema))].map((schema) => (
                <div key={schema}>
                  <h3 className="text-xs font-medium text-muted wrap-anywhere">{schema}</h3>
                  {shown
                    .filter((table) => table.schema === schema)
                    .map((table) => (
                      <TableEntry key={table.sql} table={table} onPick={onPick} />
                    ))}
                </div>
              ))}
              {found.length === 0 && (
                <p className="text-muted">{wanted ? "Nothing has that name." : "This database has no tables yet."}</p>
              )}
              {found.length > shown.length && (
                <p className="text-muted">{found.length - shown.length} more. Search to find them.</p>
              )}
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}
