import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, LIVE, type LogEntry, pages } from "../api.ts";
import { askerOf } from "../approvals/wording.tsx";
import { RunLink } from "../runs/run-link.tsx";
import { useOrg } from "../shell/org.ts";
import { inWords, Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { SearchBox, Select } from "../ui/fields.tsx";
import { Empty, itemsOf, List } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { Fact, Facts, ValuesTable } from "../ui/values.tsx";
import { keysOf, oneOf } from "../ui/words.ts";

const KINDS = { "": "Everything", call: "Calls", write: "Steps of writes", run: "Runs and stages", change: "Changes" };
const OUTCOMES: Record<string, string> = {
  "": "Any outcome",
  ...Object.fromEntries(
    ["succeeded", "refused", "failed", "pending", "sent", "unknown", "cancelled"].map((outcome) => [
      outcome,
      inWords(outcome),
    ]),
  ),
};

function Answer({ entry, to }: { entry: LogEntry; to: "enabled" | "offered" | "approved" }) {
  const answer = entry.answers?.[to];
  if (!answer) return <span className="text-muted">–</span>;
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
        <Fact name="When">
          <Time at={entry.at} exactly />
        </Fact>
        <Fact name="Who">
          {askerOf(actor)} {actor.email && `(${actor.email})`}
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
  const [search] = useUrlState("search");
  const [kindText, setKind] = useUrlState("kind");
  const [outcome, setOutcome] = useUrlState("outcome");
  const [writeId, setWriteId] = useUrlState("writeId");
  const [runId, setRunId] = useUrlState("runId");
  const [opened, open] = useUrlState("entry");
  const kind = oneOf(keysOf(KINDS), kindText) ?? "";
  const filter = {
    org,
    limit: 50,
    search: search || undefined,
    kind: kind || undefined,
    outcome: outcome || undefined,
    writeId: writeId || undefined,
    runId: runId || undefined,
  };
  const query = useInfiniteQuery(
    api.log.list.infiniteOptions({ ...pages(filter), placeholderData: keepPreviousData, ...(!opened && LIVE) }),
  );
  const entry = itemsOf(query).find(({ id }) => String(id) === opened);

  return (
    <>
      <div className="flex flex-wrap gap-2">
        <SearchBox name="search" label="Search by operation or action" />
        <Select aria-label="Kind" className="w-auto" options={KINDS} value={kind} onChange={setKind} />
        <Select aria-label="Outcome" className="w-auto" options={OUTCOMES} value={outcome} onChange={setOutcome} />
      </div>
      {(writeId || runId) && (
        <Notice action={<Button onClick={() => (writeId ? setWriteId("") : setRunId(""))}>Show all</Button>}>
          Only the entries of <code>{writeId || runId}</code>
        </Notice>
      )}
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
                  {askerOf(actor)}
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
