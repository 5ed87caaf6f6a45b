// Calling a write sends nothing: it records the exact request for a person. One operation id is one write, for good.

import { integrationOf } from "../catalog/providers.ts";
import { appendEntries } from "../log/entries.ts";
import { CountersignError, invalidInput } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { keyedDigest } from "../writes/contents.ts";
import { noteRepeatInRun, notSentBefore, notSentInRun } from "../writes/order.ts";
import { decideByPolicy } from "../writes/policy.ts";
import { countWaitingOfHolder, findByOperationId } from "../writes/queries.ts";
import { explainWaiting, insertPending, moveWrite } from "../writes/states.ts";
import { type Caller, callerKeyOf, holderOf, type Write } from "../writes/write.ts";
import type { EntryMaker } from "./entry.ts";
import { type Gate, underLock } from "./gate.ts";
import { forApproval, type Prepared } from "./prepared.ts";
import type { Subject } from "./questions.ts";
import { askAgain } from "./recheck.ts";

export interface Asked {
  caller: Caller;
  subject: Subject;
  /** As the caller gave it, before a grant fixed any of it. */
  input: JsonObject;
  operationId: string | null;
  runId: string | null;
  /** An earlier write of the run that was refused at its call, and so has no record of its own. */
  refusedBefore?: string | undefined;
}

const inputDigestOf = (secrets: Secrets, { caller, subject, input }: Asked) =>
  keyedDigest(secrets, digestOf([caller.purpose, caller.environment ?? "live", subject.operationName, input]));

const holderOfId = async (db: Db, { subject, operationId }: Asked) =>
  subject.connection && operationId !== null ? findByOperationId(db, subject.connection.id, operationId) : undefined;

const isRepeatOf = (secrets: Secrets, earlier: Write, asked: Asked) =>
  earlier.callerKey === callerKeyOf(asked.caller.actor) && earlier.inputDigest === inputDigestOf(secrets, asked);

/** The write that this same caller already made with this operation id and input. */
export async function findRepeated({ store, secrets }: Gate, asked: Asked): Promise<Write | undefined> {
  const earlier = await holderOfId(store.db, asked);
  return earlier && isRepeatOf(secrets, earlier, asked) ? earlier : undefined;
}

export function requireIdForMoney({ connection, operation }: Prepared, operationId: string | null): void {
  if (operationId === null && operation.money && integrationOf(connection))
    throw invalidInput([{ path: "operationId", message: "is required for money, so that a repeat cannot act twice" }]);
}

/** Says which earlier write of its run was not sent, if there is one. */
async function wouldOvertake(db: Db, write: Write, { refusedBefore }: Asked): Promise<string | undefined> {
  if (refusedBefore) return `An earlier call of its run (${refusedBefore}) was refused.`;
  const earlier = await notSentInRun(db, write);
  return earlier && notSentBefore(earlier);
}

export function hold(
  gate: Gate,
  orgId: string,
  asked: Asked & { id: string },
  prepared: Prepared,
  entry: EntryMaker,
): Promise<Write> {
  const { caller, operationId, runId } = asked;
  const callerKey = callerKeyOf(caller.actor);
  const fields = {
    id: asked.id,
    orgId,
    connectionId: prepared.connection.id,
    operationName: prepared.operation.name,
    caller,
    callerKey,
    runId,
    operationId,
    inputDigest: inputDigestOf(gate.secrets, asked),
    ...forApproval(gate.secrets, asked.id, prepared, caller),
  };

  return underLock(gate, orgId, async (locked) => {
    const earlier = await holderOfId(locked.tx, asked);
    if (earlier && !isRepeatOf(gate.secrets, earlier, asked)) {
      const message =
        "This operationId was already used on this connection, with another input or by another caller. Choose a new one for a new write.";
      throw new CountersignError("operation_id_conflict", message);
    }
    if (earlier) {
      await noteRepeatInRun(locked.tx, runId, earlier);
      await appendEntries(locked.tx, [entry("repeated", { operationId }, earlier.id)]);
      return earlier;
    }

    // A revocation that landed since the gate asked has found no write to cancel.
    const refusal = await askAgain(locked, fields);
    if (refusal) throw refusal;
    if ((await countWaitingOfHolder(locked.tx, orgId, callerKey)) >= gate.limits.waitingWrites) {
      const message = `${holderOf(caller.actor)} has ${gate.limits.waitingWrites} writes waiting, which is the limit. Ask a person to decide on those first.`;
      throw new CountersignError("limit_exceeded", message);
    }

    const write = await insertPending(locked, fields);
    const covered = await decideByPolicy(locked, write);
    // A policy never lets a write overtake an earlier write of its run.
    const overtakes = covered && (await wouldOvertake(locked.tx, write, asked));
    const decision = overtakes ? undefined : covered;
    const held = entry(decision ? "approved" : "pending", { digest: write.digest }, write.id);
    const approved = decision ? "yes" : "waiting";
    await appendEntries(locked.tx, [{ ...held, answers: held.answers && { ...held.answers, approved } }]);
    if (overtakes) return explainWaiting(locked.tx, write, overtakes);
    if (!decision) return write;

    const changes = { decision, batchId: newId("batch"), policyAt: Date.now() };
    await moveWrite(locked, write, "approved", {
      changes,
      deadline: decision.sendAt ? Date.parse(decision.sendAt) : undefined,
      detail: { digest: write.digest, policy: decision.name, policyVersion: decision.version },
    });
    return { ...write, ...changes, status: "approved" };
  });
}
