// Compares an organization's log with its checkpoints, one batch at a time. It changes nothing, and can run beside a
// server that is sealing and pruning.
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { type Checkpoint, checkpointAfter, findChain, type Link, lastCheckpointSeq, UNBEGUN } from "./chain.ts";
import { ENTRIES_PER_BATCH, fingerprintOf, storedEntries } from "./stored.ts";

export const findingSchema = z.object({
  kind: z.enum(["altered", "removed", "inserted", "seal_broken"]),
  entryId: z.number().optional(),
  message: z.string(),
});
type Finding = z.infer<typeof findingSchema>;

const FINDINGS_LISTED = 100;
const LATE_MS = 3_600_000;

const ofEntry = (kind: Finding["kind"], entryId: number): Finding => ({
  kind,
  entryId,
  message: `Entry ${entryId} was ${kind}.`,
});
const ofSeal = (message: string): Finding => ({ kind: "seal_broken", message });

/** How the entries in a range of ids differ from those that were sealed there. */
export async function* differences(
  db: Db,
  orgId: string,
  [afterId, lastId]: [number, number],
  sealed: Checkpoint["entries"],
): AsyncGenerator<Finding> {
  const expected = new Map(sealed);
  for (let from = afterId; from < lastId; ) {
    const batch = await storedEntries(db, orgId, from, lastId);
    for (const entry of batch) {
      const fingerprint = expected.get(entry.id);
      if (fingerprint !== fingerprintOf(entry)) yield ofEntry(fingerprint ? "altered" : "inserted", entry.id);
      expected.delete(entry.id);
    }
    from = batch[ENTRIES_PER_BATCH - 1]?.id ?? lastId;
    await nextTurn();
  }
  for (const id of expected.keys()) yield ofEntry("removed", id);
}

/** Names a checkpoint, and through it everything sealed before. Kept elsewhere, it shows a log that was set back. */
const anchorOf = ({ seq, mac }: Link) => `${seq}-${mac.slice(0, 32)}`;
export const anchorSchema = z.string().regex(/^\d{1,15}-[0-9a-f]{32}$/, "is not an anchor that a check printed");

export async function verifyLog(db: Db, secrets: Secrets, orgId: string, anchor?: string) {
  const chain = await findChain(db, secrets, orgId);
  const { since, newest, pruned } = chain ?? UNBEGUN;
  const lastSeq = chain ? newest.seq : await lastCheckpointSeq(db, orgId);
  const result = { checked: 0, sealedLate: 0, findingCount: 0, findings: [] as Finding[] };
  let anchored = anchor === anchorOf(pruned);

  /** What retention has removed since the check began is not missing. */
  const isKept = async (seq: number) => seq > ((await findChain(db, secrets, orgId))?.pruned.seq ?? 0);
  async function report(findings: AsyncIterable<Finding> | Finding[], seq = Infinity) {
    for await (const finding of findings) {
      if (result.findings.length < FINDINGS_LISTED && !(await isKept(seq))) return;
      if (result.findingCount++ < FINDINGS_LISTED) result.findings.push(finding);
    }
  }

  if (!chain) await report([ofSeal("The record of where the chain begins and ends was altered, removed or set back.")]);
  await report(differences(db, orgId, [Number.MIN_SAFE_INTEGER, pruned.lastId], []));

  let previous: Link = pruned;
  for (let seq = pruned.seq; seq < lastSeq; ) {
    const next = await checkpointAfter(db, secrets, orgId, seq);
    const missingTo = Math.min(lastSeq, (next?.seq ?? Infinity) - 1);
    if (missingTo > seq) {
      const which =
        missingTo === seq + 1 ? `Checkpoint ${missingTo} was` : `Checkpoints ${seq + 1} to ${missingTo} were`;
      await report([ofSeal(`${which} removed, so entries after ${previous.lastId} may have been too.`)], missingTo);
    }
    if (!next || next.seq > lastSeq) break;
    const { sound } = next;
    seq = next.seq;
    const replaced =
      (previous.seq === seq - 1 && sound?.previous.mac !== previous.mac) ||
      (seq === newest.seq && sound?.link.mac !== newest.mac);
    if (!sound || replaced) await report([ofSeal(`Checkpoint ${seq} was altered, or is not of this chain.`)]);
    if (!sound) continue;
    await report(differences(db, orgId, [sound.previous.lastId, sound.link.lastId], sound.entries), seq);
    result.checked += sound.entries.length;
    if (sound.sealedAt - sound.firstAt > LATE_MS) result.sealedLate += sound.entries.length;
    anchored ||= anchor === anchorOf(sound.link);
    previous = sound.link;
  }

  if (anchor && !anchored) {
    const why = (await isKept(Number.parseInt(anchor, 10)))
      ? "the log was set back or sealed anew, or the anchor is another log's"
      : "retention has removed its checkpoint, so it shows nothing now. Use a later one";
    await report([ofSeal(`The anchor ${anchor} is not in the chain: ${why}.`)]);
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
    anchor: newest.seq > 0 ? anchorOf(newest) : null,
  };
}
