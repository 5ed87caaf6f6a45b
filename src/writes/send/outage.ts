// A batch that went on through an outage would turn each of its writes `unknown` or `failed`, and a person would have to
// settle or requeue them one by one. So its writes to a system that keeps failing wait for a person again.
import { signalOfError } from "../../catalog/health.ts";
import type { Outcome, Success } from "../../kinds/target.ts";
import { batchOf } from "../order.ts";
import type { Locked } from "../services.ts";
import { moveWrite } from "../states.ts";
import { HEAD_COLUMNS, type WriteHead } from "../store/queries.ts";

type Failure = Exclude<Outcome, Success>;

const UNSENT_IN_A_ROW = 3;

const REASON = `${UNSENT_IN_A_ROW} writes in a row to this system failed or had an unknown outcome, so this one was not sent. Approve it again when the system works.`;

/** A system that rejects one write's contents is still working. */
const suggestsOutage = ({ status, error }: Failure) =>
  status === "unknown" ||
  error.data.cause === "rate_limited" ||
  (signalOfError(error)?.kind ?? "answered") !== "answered";

/** Call this in the transaction that records the write's failure, so that the next write cannot be claimed first. */
export async function stopBatchIfSystemIsDown(locked: Locked, write: WriteHead, failure: Failure): Promise<void> {
  const line = batchOf(locked.tx, write)?.where("connectionId", "=", write.connectionId).orderBy("seq", "desc");
  if (!line || !suggestsOutage(failure)) return;
  const tried = line.select("status").where("status", "in", ["sent", "failed", "unknown"]);
  const latest = await tried.limit(UNSENT_IN_A_ROW).execute();
  if (latest.filter(({ status }) => status !== "sent").length < UNSENT_IN_A_ROW) return;
  // Newest first, because stopping a write also moves the later writes of its run.
  for (const queued of await line.select(HEAD_COLUMNS).where("status", "=", "approved").execute())
    await moveWrite(locked, queued, "pending", { reason: REASON });
}
