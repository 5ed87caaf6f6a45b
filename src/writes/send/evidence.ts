import { rulesFor } from "../../access/index.ts";
import { recordEvidence } from "../../proofs/index.ts";
import { proofsOf } from "../repeats/same-record.ts";
import type { Locked } from "../services.ts";
import { moveWrite } from "../states.ts";
import { loadContents } from "../store/contents.ts";
import { WAITING, type Write } from "../write.ts";

/** Whether the write is a proof or a preview, whose success changes the configuration. */
export const isEvidence = ({ caller }: Write): boolean => rulesFor(caller).isProof || rulesFor(caller).marksTested;

/**
 * Records that an Admin's proof or preview of a write has taken effect. `output` is undefined if a person settled the
 * write, because no answer was seen.
 */
export async function recordWriteAsEvidence(locked: Locked, write: Write, output: unknown): Promise<void> {
  if (!isEvidence(write)) return;
  const { input } = await loadContents(locked.tx, locked.secrets, write);
  await locked.records.flushLog();
  const hasEnabled = await recordEvidence(locked.tx, locked, { ...write, input }, output);
  if (!hasEnabled) return;
  // Each of the operation's other proofs would be one more real write, and would prove nothing new.
  const reason = `Another proof (${write.id}) has enabled the operation, so this one is not needed.`;
  for (const other of await proofsOf(locked.tx, write.orgId, write.target.operationRowId, WAITING))
    await moveWrite(locked, other, "cancelled", { reason });
}
