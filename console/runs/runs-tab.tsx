import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api, LIVE, type Outputs, pages } from "../api.ts";
import { PlanLink } from "../approvals/plan-links.tsx";
import { useOrg } from "../shell/org.ts";
import { Badge, inWords, Status } from "../ui/badge.tsx";
import { Select } from "../ui/fields.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { counted, keysOf, oneOf } from "../ui/words.ts";
import { RunLink } from "./run-link.tsx";
import { Who } from "./who.tsx";
import { duration, runTitle } from "./wording.ts";

const STATUSES = {
  "": "Any status",
  running: "Running",
  waiting: "Waiting",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};

const LINES_OF_WAITS = 3;

function WaitedWrites({ of }: { of: NonNullable<Outputs["runs"]["list"]["items"][number]["waitedWrites"]> }) {
  const { may } = useOrg();
  const more = of.slice(LINES_OF_WAITS).reduce((sum, { count }) => sum + count, 0);
  const decidedIn = of.find(({ status }) => status === "pending")?.runId;
  return (
    <div className="mt-1 text-xs text-muted">
      {of.slice(0, LINES_OF_WAITS).map(({ operation, status, count, runId }) => (
        <p key={`${operation} ${status} ${runId}`} className="wrap-anywhere">
          for {count > 1 && `${count} × `}
          <code>{operation}</code>, {status}
        </p>
      ))}
      {more > 0 && <p>and {counted(more, "more write")}</p>}
      {decidedIn && may("decide") && (
        <PlanLink runId={decidedIn} className="link">
          Review and approve
        </PlanLink>
      )}
    </div>
  );
}

export function RunsTab() {
  const { org } = useOrg();
  const [text, setStatus] = useUrlState("status");
  const status = oneOf(keysOf(STATUSES), text) ?? "";
  const query = useInfiniteQuery(
    api.runs.list.infiniteOptions({
      ...pages({ org, limit: 50, status: status || undefined }),
      placeholderData: keepPreviousData,
      ...LIVE,
    }),
  );
  const empty = status ? (
    <Empty title="No run matches">Clear the filter to see more.</Empty>
  ) : (
    <Empty title="No run yet">
      A run is listed here when Countersign runs an agent, code, a function or a script. Test runs are listed too.
    </Empty>
  );
  return (
    <>
      <Select aria-label="Status" className="w-auto" options={STATUSES} value={status} onChange={setStatus} />
      <List query={query} empty={empty}>
        {(runs) => (
          <Table
            rows={runs}
            keyOf={({ runId }) => runId}
            columns={{
              run: (run) => (
                <>
                  <RunLink runId={run.runId}>
                    <code>{runTitle(run)}</code>
                  </RunLink>{" "}
                  {run.purpose === "test" && <Badge>Test</Badge>}
                </>
              ),
              who: ({ actor }) => <Who actor={actor} />,
              status: ({ status: now, stage, errorCode, waitedWrites }) => (
                <>
                  <Status of={now} />{" "}
                  <span className="text-xs text-muted">
                    {stage ? `at ${stage}` : now === "failed" && errorCode && inWords(errorCode)}
                  </span>
                  {waitedWrites && <WaitedWrites of={waitedWrites} />}
                </>
              ),
              started: ({ createdAt }) => <Time at={createdAt} />,
              took: ({ status: now, createdAt, updatedAt }) =>
                now !== "running" && now !== "waiting" ? duration(Date.parse(updatedAt) - Date.parse(createdAt)) : "–",
            }}
          />
        )}
      </List>
    </>
  );
}
