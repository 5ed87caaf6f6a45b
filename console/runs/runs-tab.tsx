import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api, LIVE, pages } from "../api.ts";
import { callerName } from "../approvals/wording.tsx";
import { useOrg } from "../shell/org.ts";
import { Badge, inWords, Status } from "../ui/badge.tsx";
import { Select } from "../ui/fields.tsx";
import { Empty, List } from "../ui/loaded.tsx";
import { Table } from "../ui/table.tsx";
import { Time } from "../ui/time.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { keysOf, oneOf } from "../ui/words.ts";
import { RunLink } from "./run-link.tsx";
import { duration, runTitle } from "./wording.ts";

const STATUSES = {
  "": "Any status",
  running: "Running",
  waiting: "Waiting",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
};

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
              who: ({ actor }) => callerName(actor),
              status: ({ status: now, stage, errorCode }) => (
                <>
                  <Status of={now} />{" "}
                  <span className="text-xs text-muted">
                    {stage ? `at ${stage}` : now === "failed" && errorCode && inWords(errorCode)}
                  </span>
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
