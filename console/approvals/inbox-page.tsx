import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { api, LIVE, pages } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Page, useTabs } from "../ui/layout.tsx";
import { Empty, List, loadedItems } from "../ui/loaded.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { OtherBatches } from "./batch-progress.tsx";
import { MAX_WRITES } from "./batch-result.tsx";
import { DecideMany } from "./decide-many.tsx";
import { PlanLink, WaitingPlans } from "./plan-links.tsx";
import { useSelection } from "./use-selection.ts";
import { WriteRow } from "./write-row.tsx";

const PAGE = 50;

const EMPTY = {
  pending: [
    "Nothing is waiting",
    "When an agent asks to change something in one of your systems, the write appears here. Nothing is sent until it is approved.",
  ],
  approved: [
    "Nothing is about to be sent",
    "An approved write is listed here until its turn has come, or the policy's delay is over.",
  ],
  unknown: [
    "Every outcome is known",
    "If Countersign cannot tell whether a write took effect, the write is listed here until someone has checked.",
  ],
  all: ["No writes yet", "Every write is listed here, whether or not it was sent."],
} as const;

export function InboxPage() {
  const { org } = useOrg();
  const counts = useQuery(api.writes.inbox.queryOptions({ input: { org } })).data;
  const withCount = (label: string, count = 0) => (
    <>
      {label} {count > 0 && <Badge tone="warn">{count}</Badge>}
    </>
  );
  const [wanted] = useUrlState("tab");
  const [tab = "pending", tabs] = useTabs({
    pending: withCount("Waiting", counts?.pending),
    approved: (Boolean(counts?.approved) || wanted === "approved") && withCount("About to be sent", counts?.approved),
    unknown: withCount("Outcome unknown", counts?.unknown),
    all: "All writes",
  });
  const [runId, setRunId] = useUrlState("runId");
  const [batchId, setBatchId] = useUrlState("batchId");
  const filter = { runId: runId || undefined, batchId: batchId || undefined };
  const query = useInfiniteQuery(
    api.writes.list.infiniteOptions({
      ...pages({ org, limit: PAGE, status: tab === "all" ? undefined : tab, ...filter }),
      ...LIVE,
    }),
  );

  const selectable = tab === "pending" ? loadedItems(query) : [];
  const { ids, selected, select, toggle, selectWaiting } = useSelection(selectable, { tab, ...filter });
  const allSelected = selected.length >= MAX_WRITES || selectable.every(({ writeId }) => ids.has(writeId));
  // The server counts the waiting writes only for the whole inbox.
  const waiting = runId || batchId ? undefined : counts?.pending;
  const hasMore = waiting === undefined ? selected.length <= selectable.length : waiting > selected.length;

  return (
    <Page
      title="Approvals"
      about="A write is a change that an agent wants to make in one of your systems. It is sent only after a person, or a policy set by an Admin, approves it."
    >
      {tabs}
      {runId && (
        <Notice action={<Button onClick={() => setRunId("")}>Show all</Button>}>
          Showing only the writes of the run <code>{runId}</code>.{" "}
          <PlanLink runId={runId} className="text-inherit underline">
            See them as a plan
          </PlanLink>
        </Notice>
      )}
      {batchId && (
        <Notice action={<Button onClick={() => setBatchId("")}>Show all</Button>}>
          Showing only the writes of one approval
        </Notice>
      )}
      <OtherBatches />
      {tab === "pending" && !runId && !batchId && <WaitingPlans />}
      <DecideMany selected={selected} onDecided={() => select([])}>
        {selectable.length > 0 && (
          <label className="mr-auto flex min-h-10 items-center gap-4 pl-[17px] text-muted sm:min-h-8">
            <input
              type="checkbox"
              className="size-4"
              checked={allSelected}
              onChange={() => select(allSelected ? [] : selectable)}
            />
            {selected.length > 0 ? `${selected.length} selected` : "Select all"}
          </label>
        )}
      </DecideMany>
      {selected.length > 0 && query.hasNextPage && hasMore && (
        <Notice
          action={
            selected.length < MAX_WRITES && (
              <Button busy={selectWaiting.isPending} onClick={() => selectWaiting.mutate()}>
                {waiting && waiting > MAX_WRITES ? `Select the oldest ${MAX_WRITES}` : "Select all that are waiting"}
              </Button>
            )
          }
        >
          {waiting
            ? `Not selected: ${waiting - selected.length} of the ${waiting} waiting.`
            : "More writes are waiting than are listed."}
        </Notice>
      )}
      <Problem error={selectWaiting.error} />
      <List
        query={query}
        empty={<Empty title={runId ? "This run has no writes in this tab" : EMPTY[tab][0]}>{EMPTY[tab][1]}</Empty>}
      >
        {(writes) => (
          <ul className="card divide-y divide-line overflow-hidden">
            {writes.map((write) => (
              <WriteRow
                inRun={runId !== ""}
                key={write.writeId}
                write={write}
                selected={ids.has(write.writeId)}
                onSelect={tab === "pending" ? () => toggle(write) : undefined}
              />
            ))}
          </ul>
        )}
      </List>
    </Page>
  );
}
