// Compares an organization's log with its checkpoints, one batch at a time. Verifying changes nothing, and can run
// while a server is sealing and pruning.
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { z } from "zod";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import {
  type Checkpoint,
  type CheckpointRef,
  EMPTY_CHAIN,
  findChain,
  lastCheckpointSeq,
  readNextCheckpoint,
} from "./chain.ts";
import { ENTRIES_PER_BATCH, fingerprintOf, readStoredEntries } from "./stored.ts";

export const findingSchema = z.object({
  kind: z.enum(["altered", "removed", "inserted", "seal_broken"]),
  entryId: z.number().optional(),
  message: z.string(),
});
type Finding = z.infer<typeof findingSchema>;

const MAX_FINDINGS = 100;
/** A checkpoint counts as late if it was made this long after its earliest entry. */
const LATE_MS = 3_600_000;

const entryFinding = (kind: Finding["kind"], entryId: number): Finding => ({
  kind,
  entryId,
  message: `Entry ${entryId} was ${kind}.`,
});
const brokenSeal = (message: string): Finding => ({ kind: "seal_broken", message });

/** Yields each entry in a range of ids that was altered, inserted or removed since the range was sealed. */
export async function* findTampering(
  db: Db,
  orgId: string,
  [afterId, lastId]: [number, number],
  sealed: Checkpoint["entries"],
): AsyncGenerator<Finding> {
  const expected = new Map(sealed);
  for (let from = afterId; from < lastId; ) {
    const batch = await readStoredEntries(db, orgId, from, lastId);
    for (const entry of batch) {
      const fingerprint = expected.get(entry.id);
      if (fingerprint !== fingerprintOf(entry)) yield entryFinding(fingerprint ? "altered" : "inserted", entry.id);
      expected.delete(entry.id);
    }
    from = batch[ENTRIES_PER_BATCH - 1]?.id ?? lastId;
    await yieldToEventLoop();
  }
  for (const id of expected.keys()) yield entryFinding("removed", id);
}

/**
 * Formats an anchor, which identifies a checkpoint and so everything sealed before it. An anchor that is kept outside
 * the store reveals a log that was rolled back.
 */
const formatAnchor = ({ seq, mac }: CheckpointRef) => `${seq}-${mac.slice(0, 32)}`;
export const anchorSchema = z.string().regex(/^\d{1,15}-[0-9a-f]{32}$/, "is not an anchor from an earlier check");

/** Checks the whole log for tampering. If `anchor` is given, the checkpoint that it names must be in the chain. */
export async function verifyLog(db: Db, secrets: Secrets, orgId: string, anchor?: string) {
  const chain = await findChain(db, secrets, orgId);
  const { since, newest, pruned } = chain ?? EMPTY_CHAIN;
  const lastSeq = chain ? newest.seq : await lastCheckpointSeq(db, orgId);
  const result = { checked: 0, sealedLate: 0, findingCount: 0, findings: [] as Finding[] };
  let foundAnchor = anchor === formatAnchor(pruned);

  /** Says whether retention still keeps a checkpoint. Entries that it pruned during the check are not missing. */
  const isKept = async (seq: number) => seq > ((await findChain(db, secrets, orgId))?.pruned.seq ?? 0);
  async function report(findings: AsyncIterable<Finding> | Finding[], seq = Infinity) {
    for await (const finding of findings) {
      if (result.findings.length < MAX_FINDINGS && !(await isKept(seq))) return;
      if (result.findingCount++ < MAX_FINDINGS) result.findings.push(finding);
    }
  }

  if (!chain)
    await report([brokenSeal("The record of where the chain begins and ends was altered, removed or rolled back.")]);
  await report(findTampering(db, orgId, [Number.MIN_SAFE_INTEGER, pruned.lastId], []));

  let previous: CheckpointRef = pruned;
  for (let seq = pruned.seq; seq < lastSeq; ) {
    const next = await readNextCheckpoint(db, secrets, orgId, seq);
    const missingTo = Math.min(lastSeq, (next?.seq ?? Infinity) - 1);
    if (missingTo > seq) {
      const which =
        missingTo === seq + 1 ? `Checkpoint ${missingTo} was` : `Checkpoints ${seq + 1} to ${missingTo} were`;
      await report([brokenSeal(`${which} removed, so entries after ${previous.lastId} may be missing.`)], missingTo);
    }
    if (!next || next.seq > lastSeq) break;
    const { valid } = next;
    seq = next.seq;
    const replaced =
      (previous.seq === seq - 1 && valid?.previous.mac !== previous.mac) ||
      (seq === newest.seq && valid?.link.mac !== newest.mac);
    if (!valid || replaced) await report([brokenSeal(`Checkpoint ${seq} was altered, or belongs to another chain.`)]);
    if (!valid) continue;
    await report(findTampering(db, orgId, [valid.previous.lastId, valid.link.lastId], valid.entries), seq);
    result.checked += valid.entries.length;
    if (valid.sealedAt - valid.firstAt > LATE_MS) result.sealedLate += valid.entries.length;
    foundAnchor ||= anchor === formatAnchor(valid.link);
    previous = valid.link;
  }

  if (anchor && !foundAnchor) {
    const why = (await isKept(Number.parseInt(anchor, 10)))
      ? "the log was rolled back or sealed again, or the anchor belongs to another log"
      : "retention has removed its checkpoint, so it cannot be checked. Use a later anchor";
    await report([brokenSeal(`The anchor ${anchor} is not in the chain: ${why}.`)]);
  }
  const { unsealed } = await db
    .selectFrom("log")
    .select((row) => row.fn.countAll<number>().as("unsealed"))
    .where("orgId", "=", orgId)
    .where("id", ">", Math.max(newest.lastId, previous.lastId))
    .executeTakeFirstOrThrow();
  return {
    ...result,
    intact: result.findingCount === 0,
    unsealed,
    pruned: pruned.entries,
    sealedSince: since,
    anchor: newest.seq > 0 ? formatAnchor(newest) : null,
  };
}
