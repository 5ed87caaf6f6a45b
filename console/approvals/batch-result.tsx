import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useEffect } from "react";
import { api, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { hasSucceeded, Outcomes } from "./results.tsx";

export type Batch = Outputs["batches"]["get"];

/** The most writes that one approval can have. */
export const MAX_WRITES = 1000;
/** Each run that is stopped has a reason of its own. */
const LISTED_REASONS = 5;
const TROUBLE_POLL_MS = 10_000;

/** Says what a batch came to, which never changes. For one's own batch, it also lists the writes that need a look now. */
export function BatchResult({ batch, isOwn, dismiss }: { batch: Batch; isOwn: boolean; dismiss: () => void }) {
  const { org } = useOrg();
  const { batchId, approvedBy, approvedAt, total, sent, failed, unknown, stops } = batch;
  const queries = useQueryClient();
  // The rest of the page may still show these writes as being sent.
  useEffect(() => void queries.invalidateQueries(undefined, { cancelRefetch: isOwn }), [queries, isOwn]);
  const { data } = useQuery(
    api.writes.list.queryOptions({
      input: { org, batchId, limit: MAX_WRITES },
      enabled: isOwn,
      refetchInterval: failed + unknown > 0 && TROUBLE_POLL_MS,
    }),
  );
  const reasons = stops.toSorted((a, b) => b.count - a.count).slice(0, LISTED_REASONS);
  const otherStops = reasons.reduce((rest, { count }) => rest - count, batch.stopped);
  const troubled = (data?.items ?? [])
    .toReversed()
    .map((write) => ({ write }))
    .filter((result) => ["sent", "failed", "unknown"].includes(result.write.status) && !hasSucceeded(result));
  return (
    <Notice
      tone={sent < total || troubled.length > 0 ? "warn" : "good"}
      action={<Button onClick={dismiss}>Dismiss</Button>}
    >
      <p className="font-medium">
        {approvedBy} approved {counted(total, "write")}, <Time at={approvedAt} />. That approval ended with{" "}
        {counted(sent, "write")} sent.
      </p>
      <ul>
        {failed > 0 && <li>{failed} failed.</li>}
        {unknown > 0 && <li>{unknown} had an unknown outcome.</li>}
        {reasons.map(({ count, reason }) => (
          <li key={reason}>{`${count} stopped: ${reason}`}</li>
        ))}
        {otherStops > 0 && <li>{otherStops} stopped for other reasons.</li>}
      </ul>
      {troubled.length > 0 && <p className="mt-1 font-medium">To look at now:</p>}
      <Outcomes results={troubled} />
      <Link
        to="/orgs/$org/approvals"
        params={{ org }}
        search={{ tab: "all", batchId }}
        className="text-inherit underline"
      >
        See these writes as they are now
      </Link>
    </Notice>
  );
}
