// Calling a write sends nothing: it stores the exact request for a person to decide on. An idempotency key (the API's
// `operationId`) names one write on its connection, forever.
import { type Caller, holderOf } from "../access/index.ts";
import type { Subject } from "../catalog/subject.ts";
import { callerKeyOf } from "../identity/actors.ts";
import type { Entry } from "../log/entry-schema.ts";
import { CountersignError } from "../platform/errors.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { asRefusal, fieldsWithReferences } from "./chains/fill.ts";
import type { GivenReference } from "./chains/sources.ts";
import { fieldsToApprove } from "./fields.ts";
import type { Guarded } from "./guard.ts";
import { earlierUnsentMessage, findEarlierUnsent, followsWriteForPerson, recordRepeatInRun } from "./order.ts";
import { approvalByPolicy, decideByPolicy } from "./policy.ts";
import { cancellationReason } from "./recheck.ts";
import { conflictError } from "./repeats/conflict.ts";
import { dispatch } from "./send/dispatch.ts";
import type { Locked, WriteServices } from "./services.ts";
import { inSharedCommit } from "./shared-commit.ts";
import { insertWrite, newWrite } from "./states.ts";
import { keyedDigest, saveLargeContents } from "./store/contents.ts";
import { countWaitingOfHolder, findWriteByKey, getWrite } from "./store/queries.ts";
import { linkToSources } from "./store/references.ts";
import { readRow } from "./store/rows.ts";
import type { PolicyDecision, Write } from "./write.ts";

export interface WriteCall {
  caller: Caller;
  subject: Subject;
  /** As the caller gave it, before a grant filled in its fixed arguments. */
  input: JsonObject;
  idempotencyKey: string | null;
  runId: string | null;
  /** See `Call` in the gate for both. */
  whyNoPolicy: string | undefined;
  writeId: string | undefined;
  /** The input has a placeholder in the place of each. */
  references: GivenReference[];
}

/** Builds the call's log entry, which is committed in the same transaction as the write. */
type EntryFor = (ending: { status: string; detail: JsonObject; writeId: string }) => Entry;

function inputDigestOf(secrets: Secrets, { caller, subject, input, references }: WriteCall) {
  const call = [caller.purpose, caller.environment ?? "live", subject.operationName, input];
  return keyedDigest(secrets, digestOf([...call, ...references.map((reference) => digestOf(reference)).sort()]));
}

/** Finds the write that has this call's id or idempotency key, and tells whether the call repeats it exactly. */
async function findEarlier(db: Db, secrets: Secrets, call: WriteCall) {
  const { subject, idempotencyKey, caller, runId, writeId } = call;
  const heldBefore = writeId && (await readRow(db, writeId));
  if (heldBefore) return { write: heldBefore, isRepeat: true };
  const write =
    subject.connection && idempotencyKey !== null && (await findWriteByKey(db, subject.connection.id, idempotencyKey));
  if (!write) return undefined;
  const isRepeat = write.callerKey === callerKeyOf(caller.actor) && write.inputDigest === inputDigestOf(secrets, call);
  if (isRepeat) await recordRepeatInRun(db, runId, write);
  return { write, isRepeat };
}

/** Returns the write that this caller has already made with the same idempotency key and input, if there is one. */
export async function findRepeatedWrite({ store, secrets }: Pick<WriteServices, "store" | "secrets">, call: WriteCall) {
  const earlier = await findEarlier(store.db, secrets, call);
  return earlier?.isRepeat ? earlier.write : undefined;
}

/** Stores a write. If the policy approves it with no delay, this also sends it. Returns the write as it then is. */
export async function holdWrite(
  services: WriteServices,
  id: string,
  call: WriteCall,
  guarded: Guarded,
  entryFor: EntryFor,
): Promise<Write> {
  const { caller, idempotencyKey, runId } = call;
  const { connection, operation, callerKey } = guarded;
  const fields = {
    ...{ id, orgId: connection.orgId, connectionId: connection.id, operationName: operation.name, callerKey, runId },
    operationId: idempotencyKey,
    inputDigest: inputDigestOf(services.secrets, call),
    ...fieldsToApprove(services.secrets, id, caller, guarded),
  };

  // A refusal is returned instead of thrown, which would roll back the other steps of the transaction.
  const write = await inSharedCommit(services, { orgId: connection.orgId }, async (locked) => {
    const { tx, secrets, limits } = locked;
    const earlier = await findEarlier(tx, secrets, call);
    if (earlier && !earlier.isRepeat) return conflictError(locked, earlier.write, fields, guarded.input);
    if (earlier) {
      const repeated = { status: "repeated", detail: { operationId: idempotencyKey }, writeId: earlier.write.id };
      locked.records.log(entryFor(repeated));
      return earlier.write;
    }

    // A revocation that landed after the gate authorized this call found no write to cancel.
    const refusal = await cancellationReason(locked, fields, guarded.request);
    if (refusal) return refusal;
    if ((await countWaitingOfHolder(tx, connection.orgId, callerKey)) >= limits.waitingWrites) {
      const message = `${holderOf(caller.actor)} has ${limits.waitingWrites} writes waiting, which is the limit. Ask a person to decide on those first.`;
      return new CountersignError("limit_exceeded", message);
    }
    // The earlier writes are read under the lock, so none of them can end before this one is linked to it.
    const chained =
      call.references.length > 0
        ? await fieldsWithReferences(locked, fields, guarded, call.references).catch(asRefusal)
        : undefined;
    if (chained instanceof CountersignError) return chained;
    const { sealedLarge, ...row } = { ...fields, ...chained?.fields };
    const stored = await storeUnderPolicy(locked, newWrite(limits, row), call, entryFor);
    await saveLargeContents(tx, id, sealedLarge);
    if (chained) await linkToSources(tx, id, chained.sources);
    return stored;
  });
  if (write instanceof CountersignError) throw write;

  if (write.id !== id || write.decision?.by !== "policy" || write.decision.sendAt) return write;
  await dispatch(services, [write]);
  return getWrite(services.store.db, write, id);
}

/** Logs the new write's call and stores the write, as approved if the policy covers it. */
async function storeUnderPolicy(locked: Locked, write: Write, call: WriteCall, entryFor: EntryFor): Promise<Write> {
  const byPolicy = await decideByPolicy(locked, write);
  const waiting = byPolicy && (await whyPolicyWaits(locked.tx, write, call, byPolicy));
  const decision = waiting ? undefined : byPolicy;
  const entry = entryFor({
    status: decision ? "approved" : "pending",
    detail: { digest: write.digest },
    writeId: write.id,
  });
  const approved = decision ? "yes" : "waiting";
  locked.records.log({ ...entry, answers: entry.answers && { ...entry.answers, approved } });
  if (!decision) return insertWrite(locked, { ...write, ...waiting });
  return insertWrite(locked, write, approvalByPolicy(write, decision));
}

/** A policy never lets a write overtake an earlier write of its run, and covers a reference only once it has its value. */
async function whyPolicyWaits(db: Db, write: Write, { whyNoPolicy }: WriteCall, { name, version }: PolicyDecision) {
  if (whyNoPolicy) return { statusReason: whyNoPolicy };
  const isOpen = write.referenceState === "open";
  const earlier = isOpen ? undefined : await findEarlierUnsent(db, write);
  if (!isOpen && !earlier) return undefined;
  if (earlier && (await followsWriteForPerson(db, write))) return { statusReason: earlierUnsentMessage(earlier) };
  const statusReason = `The policy ${name} may approve it without a person, once ${isOpen ? "it" : "an earlier write of its run"} has been filled in and no earlier write is waiting.`;
  return { statusReason, awaitedPolicy: version };
}
