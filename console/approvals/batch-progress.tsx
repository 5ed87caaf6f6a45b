// The progress of a bulk approval comes from the server, so it outlasts a reload, and every approver sees it and can stop it.
import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, client, errorCodeOf, LIVE } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button, Spinner } from "../ui/button.tsx";
import { Problem } from "../ui/notice.tsx";
import { useStoredState } from "../ui/stored-state.ts";
import { counted } from "../ui/words.ts";
import { type Batch, BatchResult } from "./batch-result.tsx";
import { bringIntoView } from "./results.tsx";

const POLL_MS = 500;
/** Far more than the server lists. */
const MAX_DISMISSED = 200;

/** The batch that this person approved last on this page. It is shown until they dismiss its result. */
export const useFollowedBatch = () => useStoredState(`batch of ${useOrg().me.userId} at ${location.pathname}`);

function useDismissed(): [string[], (batchId: string) => void] {
  const { org, me } = useOrg();
  const [stored, store] = useStoredState(`batches dismissed by ${me.userId} in ${org}`);
  const ids = stored.split(" ");
  return [ids, (batchId) => store([batchId, ...ids].slice(0, MAX_DISMISSED).join(" "))];
}

function describeCounts({ sent, failed, unknown, stopped, left }: Batch): string {
  const rare = Object.entries({ unknown, stopped }).flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : []));
  return [`${sent} sent`, `${failed} failed`, ...rare, `${left} left`].join(", ");
}

function Progress({ batch, isStale }: { batch: Batch; isStale: boolean }) {
  const { org } = useOrg();
  const { batchId, approvedBy, total, left, stopped } = batch;
  const stop = useMutation({
    mutationFn: () => client.batches.stop({ org, batchId }),
  });
  const queries = useQueryClient();
  // The counts on the tabs keep up with the card.
  useEffect(() => {
    if (left > 0) void queries.invalidateQueries({ queryKey: api.writes.inbox.key() }, { cancelRefetch: false });
  }, [queries, left]);
  const title = `${isStale ? "Last seen sending" : "Sending"} ${counted(total, "write")}, approved by ${approvedBy}`;
  const hasStoppedNone = stop.data?.stopped.length === 0 && stopped === 0;
  return (
    <section aria-label={title} className="card space-y-2 p-3">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
          <p className="flex items-center gap-2 font-medium">
            {!isStale && <Spinner />} {title}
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

/** Shows a batch's progress, and then its result. `listed` is the batch as the list of batches has it, if it does. */
function BatchCard({ batchId, listed }: { batchId: string; listed?: Batch | undefined }) {
  const { org } = useOrg();
  const [followed, follow] = useFollowedBatch();
  const [, dismiss] = useDismissed();
  const { data, error } = useQuery(
    api.batches.get.queryOptions({
      input: { org, batchId },
      enabled: listed?.left !== 0,
      refetchInterval: ({ state }) => state.data?.left !== 0 && errorCodeOf(state.error) !== "not_found" && POLL_MS,
    }),
  );
  const batch = listed?.left === 0 ? listed : (data ?? listed);
  const isOwn = batchId === followed;
  function close() {
    dismiss(batchId);
    if (isOwn) follow("");
  }
  if (errorCodeOf(error) === "not_found") return null;
  // The page itself says so when the server cannot be reached.
  const problem = !(error instanceof TypeError) && <Problem error={error} />;
  if (!batch) return problem;
  return (
    <div ref={isOwn ? bringIntoView : undefined} className="space-y-2">
      {batch.left > 0 ? (
        <Progress batch={batch} isStale={error !== null} />
      ) : (
        <BatchResult batch={batch} isOwn={isOwn} dismiss={close} />
      )}
      {problem}
    </div>
  );
}

export function FollowedBatch() {
  const [batchId] = useFollowedBatch();
  return batchId && <BatchCard key={batchId} batchId={batchId} />;
}

/** Shows the other batches that are being sent or were not wholly sent, and the result of any that ends on this page. */
export function OtherBatches() {
  const { org } = useOrg();
  const [followed] = useFollowedBatch();
  const [dismissed] = useDismissed();
  const listed = useQuery(api.batches.list.queryOptions({ input: { org }, ...LIVE })).data?.items ?? [];
  const [seen, setSeen] = useState<string[]>([]);
  const unseen = listed.map(({ batchId }) => batchId).filter((id) => id !== followed && !seen.includes(id));
  if (unseen.length > 0) setSeen([...unseen, ...seen]);
  return seen
    .filter((id) => id !== followed && !dismissed.includes(id))
    .map((id) => <BatchCard key={id} batchId={id} listed={listed.find(({ batchId }) => batchId === id)} />);
}
