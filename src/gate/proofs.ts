// What follows when an Admin's own write, a proof or a preview, is known to have taken effect.
import { openContents } from "../writes/contents.ts";
import { proofsOf } from "../writes/same-record.ts";
import { type Locked, moveWrite } from "../writes/states.ts";
import type { Write } from "../writes/write.ts";
import { recordEvidence } from "./evidence.ts";

/** `output` is undefined when a person settled the write, because no answer was seen. */
export async function countAsEvidence(locked: Locked, write: Write, output: unknown): Promise<void> {
  if (write.caller.purpose === "call") return;
  const { input } = openContents(locked.secrets, write);
  const hasEnabled = await recordEvidence(locked.tx, locked, { ...write, input }, output);
  if (!hasEnabled) return;
  // Each of the operation's other proofs would be one more real write, and prove nothing new.
  for (const spare of await proofsOf(locked.tx, write.orgId, write.target.operationRowId, ["pending", "approved"])) {
    const reason = `Another proof (${write.id}) has enabled the operation, so this one is not needed.`;
    await moveWrite(locked, spare, "cancelled", { reason });
  }
}
