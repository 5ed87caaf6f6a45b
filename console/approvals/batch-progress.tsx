// The progress of a bulk approval comes from the server, so it outlasts a reload, and every approver sees it and can stop it.
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, client, errorCodeOf, LIVE, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button, Spinner } from "../ui/button.tsx";
import { Problem } from "../ui/notice.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { counted } from "../ui/words.ts";
import { bringIntoView, Results } from "./results.tsx";

type Batch = Outputs["batches"]["get"];

const POLL_MS = 500;
/** The most writes that one approval can have. */
const MAX_WRITES = 1000;

/** The batch that this person approved or stopped last. Its results are shown when it ends. */
export const useFollowedBatch = () => useUrlState("batch");

function describeCounts({ sent, failed, unknown, stopped, left }: Batch): string {
  const rare = Object.entries({ unknown, stopped }).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
  return [`${sent} sent`, `${failed} failed`, ...rare, `${left} left`].join(", ");
}

function Progress({ batch }: { batch: Batch }) {
  const { org } = useOrg();
  const [, follow] = useFollowedBatch();
  const { batchId, approvedBy, total, left, stopped } = batch;
  const stop = useMutation({
    mutationFn: () => client.batches.stop({ org, batchId }),
    onSuccess: () => follow(batchId),
  });
  const title = `Sending ${counted(total, "write")}${approvedBy ? `, approved by ${approvedBy}` : ""}`;
  const hasStoppedNone = stop.data?.stopped.length === 0 && stopped === 0;
  return (
    <section aria-label={title} className="card space-y-2 p-3">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
          <p className="flex items-center gap-2 font-medium">
            <Spinner /> {title}
          </p>
          <p role="status" className="text-muted tabular-nums">
            {describeCounts(batch)}
          </p>
        </div>
        <Button busy={stop.isPending} onClick={() => stop.mutate()}>
          Stop sending
        </Button>
      </div>
      <div aria-hidden className="h-2 overflow-hidden rounded-md bg-sunken">
        <div className="h-full bg-accent" style={{ width: `${(100 * (total - left)) / total}%` }} />
      </div>
      <p className="text-xs text-muted">
        {hasStoppedNone
          ? "Nothing was stopped. The writes that are left are on their way, or only their connection's named approvers can stop them."
          : "Sending goes on if you leave this page. If you stop it, the writes that are not on their way yet wait for approval again."}
      </p>
      <Problem error={stop.error} />
    </section>
  );
}

function Ended({ batchId, dismiss }: { batchId: string; dismiss: () => void }) {
  const { org } = useOrg();
  const queries = useQueryClient();
  // The rest of the page may still show these writes as being sent.
  useEffect(() => void queries.invalidateQueries(), [queries]);
  const { data, error } = useQuery(api.writes.list.queryOptions({ input: { org, batchId, limit: MAX_WRITES } }));
  const action = <Button onClick={dismiss}>Dismiss</Button>;
  if (!data?.items.length) return <Problem error={error} action={action} />;
  return <Results results={data.items.toReversed().map((write) => ({ write }))} action={action} />;
}

/** Shows the followed batch: its progress, and then its results. */
export function FollowedBatch() {
  const { org } = useOrg();
  const [batchId, follow] = useFollowedBatch();
  const { data, error } = useQuery(
    api.batches.get.queryOptions({
      input: { org, batchId },
      enabled: batchId !== "",
      refetchInterval: ({ state }) => state.data?.left !== 0 && errorCodeOf(state.error) !== "not_found" && POLL_MS,
    }),
  );
  if (!batchId || errorCodeOf(error) === "not_found") return null;
  if (data?.left === 0) return <Ended key={batchId} batchId={batchId} dismiss={() => follow("")} />;
  return (
    <>
      {data && (
        <div key={batchId} ref={bringIntoView}>
          <Progress batch={data} />
        </div>
      )}
      <Problem error={error} />
    </>
  );
}

/** Shows the other batches that are being sent, whoever approved them. */
export function OtherBatches() {
  const { org } = useOrg();
  const [followed] = useFollowedBatch();
  const { data } = useQuery(api.batches.list.queryOptions({ input: { org }, ...LIVE }));
  const others = data?.items.filter(({ batchId }) => batchId !== followed) ?? [];
  return others.map((batch) => <Progress key={batch.batchId} batch={batch} />);
}
