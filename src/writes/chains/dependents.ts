// When a write is sent, the writes that refer to it are filled in by the same transaction. So each of them is either
// ready to be sent, or has been stopped with a reason, before anyone can claim it.
import { CountersignError } from "../../platform/errors.ts";
import { earlierUnsentMessage, findEarlierUnsent, runsFollowing } from "../order.ts";
import { approvalByPolicy, decideByPolicy } from "../policy.ts";
import { listDuplicates, repeatedAmong } from "../repeats/duplicates.ts";
import type { Locked } from "../services.ts";
import { moveWrite } from "../states.ts";
import { deleteLargeContents, loadContents, saveLargeContents } from "../store/contents.ts";
import { getWrite, HEAD_COLUMNS, type WriteHead } from "../store/queries.ts";
import { openDependentsOf } from "../store/references.ts";
import { updateRow } from "../store/rows.ts";
import { WAITING, type Write } from "../write.ts";
import { asRefusal, fieldsOnceFilled } from "./fill.ts";
import { loadSources } from "./sources.ts";

/** Call this in the transaction that moves a write to `sent`. */
export async function fillDependents(locked: Locked, source: WriteHead): Promise<void> {
  if (!source.hasDependents) return;
  const dependents = await openDependentsOf(locked.tx, source.id, [...WAITING, "refused", "revoked"]);
  // Stopping one dependent moves later ones too, so each is read when its turn comes.
  for (const { id } of dependents) await fillOne(locked, await getWrite(locked.tx, source, id), dependents);
  for (const { runId } of await runsFollowing(locked.tx, source)) await askPolicy(locked, runId);
}

async function fieldsOfStored(locked: Locked, write: Write) {
  const { input, references = [] } = await loadContents(locked.tx, locked.secrets, write);
  return fieldsOnceFilled(locked, write, { input, references }, await loadSources(locked.tx, write, references));
}

async function fillOne(locked: Locked, write: Write, filledTogether: WriteHead[]): Promise<void> {
  const { tx, limits } = locked;
  const isWaiting = WAITING.includes(write.status);
  const filled = await fieldsOfStored(locked, write).catch(asRefusal);
  if (!filled) return;
  if (filled instanceof CountersignError) {
    if (isWaiting)
      await moveWrite(locked, write, "cancelled", { reason: filled.message, detail: { code: filled.code } });
    return;
  }
  const { caller, target, sealedLarge, ...changes } = filled;
  const { requestDigest, valuesDigest } = changes;
  // A write that a person refused stays as they saw it. Its digests keep a policy from approving the same request later.
  if (!isWaiting) return void (await updateRow(tx, write, { requestDigest, valuesDigest }));

  await updateRow(tx, write, { ...changes, caller: JSON.stringify(caller), target: JSON.stringify(target) });
  await deleteLargeContents(tx, [write.id]);
  await saveLargeContents(tx, write.id, sealedLarge);
  if (write.status !== "approved") return;

  // The approver was shown the duplicates that the write had with its placeholders, and could not know of any others.
  const wasShown = (id: string) =>
    filledTogether.some((other) => other.id === id && other.valuesDigest === write.valuesDigest);
  const duplicates = repeatedAmong(await listDuplicates(tx, limits, { ...write, requestDigest, valuesDigest }));
  const duplicate = duplicates.find(({ writeId }) => !wasShown(writeId));
  if (!duplicate) return;
  const reason = `Once it was filled in, this write was identical to the write ${duplicate.writeId}. Approve it again if both are meant.`;
  await moveWrite(locked, write, "pending", { reason });
}

/** Asks the policy about the writes of a run that were made under it, and have waited only for a reference's value. */
async function askPolicy(locked: Locked, runId: string): Promise<void> {
  const { tx, snapshot } = locked;
  const firstAwaiting = tx
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("runId", "=", runId)
    .where("status", "=", "pending")
    .where("awaitedPolicy", "is not", null)
    .orderBy("seq")
    .limit(1);
  for (let write = await firstAwaiting.executeTakeFirst(); write; write = await firstAwaiting.executeTakeFirst()) {
    const earlier = await findEarlierUnsent(tx, write);
    if (write.referenceState === "open" || earlier?.status === "pending") return;
    const isSamePolicy = snapshot.policy?.version === write.awaitedPolicy;
    const decision = !earlier && isSamePolicy && (await decideByPolicy(locked, write));
    if (decision) await moveWrite(locked, write, "approved", approvalByPolicy(write, decision));
    else
      await updateRow(tx, write, { awaitedPolicy: null, statusReason: earlier ? earlierUnsentMessage(earlier) : null });
  }
}
