import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, LIVE, type LogEntry, pages } from "../api.ts";
import { RunLink } from "../runs/run-link.tsx";
import { Who } from "../runs/who.tsx";
import { useOrg } from "../shell/org.ts";
import { inWords, Status } from "../ui/badge.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Empty, List, loadedItems } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { Fact, Facts, ValuesTable } from "../ui/values.tsx";
import { ExportLink } from "./export-link.tsx";
import { LogFilters, useLogFilter } from "./log-filters.tsx";
import { Retention } from "./retention.tsx";
import { Verify } from "./verify.tsx";

const PAGE = 50;
const SPARSE_REFRESH_MS = 30_000;

function Answer({ entry, to }: { entry: LogEntry; to: "enabled" | "offered" | "approved" }) {
  const answer = entry.answers?.[to];
  if (!answer) return null;
  return (
    <span className={`whitespace-nowrap ${answer === "no" ? "font-semibold text-bad" : ""}`}>{inWords(answer)}</span>
  );
}

const took = ({ durationMs }: LogEntry) =>
  durationMs !== null && `${durationMs.toLocaleString("en", { maximumFractionDigits: 0 })} ms`;

function EntryDetails({ entry }: { entry: LogEntry }) {
  const { org, may } = useOrg();
  const { actor, writeId, runId, detail } = entry;
  return (
    <>
      <Facts>
        <Fact name="Entry">{entry.id}</Fact>
        <Fact name="When">
          <Time at={entry.at} exactly />
        </Fact>
        <Fact name="Who">
          <Who actor={actor} /> {actor.email && !actor.trigger && `(${actor.email})`}
        </Fact>
        {actor.tokenId && (
          <Fact name="Token">
            <code>{actor.tokenId}</code>
          </Fact>
        )}
        <Fact name="What">
          <code>
            {entry.action} {entry.subject}
          </code>
        </Fact>
        <Fact name="Outcome">
          <Status of={entry.outcome} /> {took(entry)}
        </Fact>
        {runId && (
          <Fact name="Run">
            <RunLink runId={runId} />
          </Fact>
        )}
        {writeId && (
          <Fact name="Write">
            {may("decide") ? (
              <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className="link">
                <code>{writeId}</code>
              </Link>
            ) : (
              <code>{writeId}</code>
            )}
          </Fact>
        )}
      </Facts>
      {Object.keys(detail).length > 0 && (
        <div className="card p-3">
          <ValuesTable of={detail} />
        </div>
      )}
    </>
  );
}

export function LogTab() {
  const { org } = useOrg();
  const [opened, open] = useUrlState("entry");
  const filter = useLogFilter();
  const query = useInfiniteQuery(
    api.log.list.infiniteOptions({
      ...pages({ org, limit: PAGE, ...filter }),
      placeholderData: keepPreviousData,
      // A filter that matches few entries makes the server scan the whole log, so such a filter is polled less often.
      refetchInterval: ({ state }) => {
        const isCheap = state.data?.pages.at(-1)?.nextCursor || filter.runId || filter.writeId;
        if (opened || filter.to) return false;
        return isCheap || !Object.values(filter).some(Boolean) ? LIVE.refetchInterval : SPARSE_REFRESH_MS;
      },
    }),
  );
  const entry = loadedItems(query).find(({ id }) => String(id) === opened);

  return (
    <>
      <LogFilters />
      <div className="flex flex-wrap items-center gap-2 *:first:mr-auto max-sm:*:first:w-full">
        <Retention />
        <Verify />
        <ExportLink of="log" format="csv" filter={filter} />
        <ExportLink of="log" format="jsonl" filter={filter} />
      </div>
      <List query={query} empty={<Empty title="No entry matches">Clear a filter to see more.</Empty>}>
        {(entries) => (
          <Table
            rows={entries}
            keyOf={({ id }) => id}
            columns={{
              what: ({ id, action, subject }) => (
                <>
                  <button type="button" className="link text-left" onClick={() => open(String(id))}>
                    <code>{subject}</code>
                  </button>
                  <p className="text-xs text-muted">{inWords(action.replace(".", ": "))}</p>
                </>
              ),
              who: ({ actor, at }) => (
                <>
                  <Who actor={actor} />
                  <p className="text-xs text-muted">
                    <Time at={at} exactly />
                  </p>
                </>
              ),
              "enabled?": (row) => <Answer entry={row} to="enabled" />,
              "offered?": (row) => <Answer entry={row} to="offered" />,
              "approved?": (row) => <Answer entry={row} to="approved" />,
              outcome: (row) => (
                <span className="whitespace-nowrap">
                  <Status of={row.outcome} /> <span className="text-xs text-muted">{took(row)}</span>
                </span>
              ),
            }}
          />
        )}
      </List>
      {entry && (
        <Dialog title="Log entry" onClose={() => open("")}>
          <EntryDetails entry={entry} />
        </Dialog>
      )}
    </>
  );
}
