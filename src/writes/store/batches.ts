// A write can be settled, asked for again or approved again. These rows keep what its earlier approval came to.
import type { Db } from "../../platform/store/store.ts";
import { type Status, UNDER_WAY } from "../write.ts";
import type { WriteHead } from "./queries.ts";

export interface BatchRow {
  id: string;
  orgId: string;
  approvedBy: string;
  approvedAt: number;
  total: number;
}

declare module "../../platform/store/store.ts" {
  interface Tables {
    batches: BatchRow;
    batchSetbacks: {
      batchId: string;
      writeId: string;
      outcome: "failed" | "unknown" | "stopped";
      reason: string | null;
    };
  }
}

/** A large approval is saved again in each of its transactions, with its total so far. */
export async function saveBatch(tx: Db, batch: BatchRow): Promise<void> {
  await tx
    .insertInto("batches")
    .values(batch)
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ total: batch.total }))
    .execute();
}

/** Records a move that ends a person's approval in anything but `sent`, and ignores every other move. */
export async function noteSetback(
  tx: Db,
  { id: writeId, batchId, status, decision }: Pick<WriteHead, "id" | "batchId" | "status" | "decision">,
  to: Status,
  reason = `It was ${to}.`,
): Promise<void> {
  if (!batchId || decision?.by !== "person" || !UNDER_WAY.includes(status)) return;
  if (to === "sent" || UNDER_WAY.includes(to)) return;
  const outcome = to === "failed" || to === "unknown" ? to : "stopped";
  await tx
    .insertInto("batchSetbacks")
    .values({ batchId, writeId, outcome, reason: outcome === "stopped" ? reason : null })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
