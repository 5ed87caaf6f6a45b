// The one path that every call takes, from every entrance. Whatever becomes of a call, it is in the log before it is answered.

import type { Snapshot } from "../catalog/snapshot.ts";
import type { Answers, Entry } from "../log/entries.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Receipt, receiptOf } from "../writes/receipt.ts";
import type { Caller } from "../writes/write.ts";
import { checkAccount, isCheckDue } from "./account-check.ts";
import type { Gate } from "./gate.ts";
import { findRepeated, hold } from "./hold.ts";
import { splitOperationId } from "./input.ts";
import { NEXT_PAGE } from "./next-page.ts";
import { prepare } from "./prepared.ts";
import {
  accessLevelAllows,
  accountIsConfirmed,
  connectionIsOn,
  findSubject,
  isOffered,
  operationIsEnabled,
  type Refusal,
  type Subject,
  tokenMayTry,
} from "./questions.ts";
import { asFailure } from "./reach.ts";
import { Logged, type ReadResult, read, runsAtOnce } from "./read.ts";

export interface Call {
  orgId: string;
  caller: Caller;
  /** Such as `finance.getInvoice`. */
  reference: string;
  input: JsonObject;
  runId?: string;
  /** The organization's revision, if the entrance has just read it. */
  revision?: number | undefined;
  /** The version of the operation that a person saw. */
  version?: number | undefined;
}

export type CallResult = ReadResult | Receipt;

function ask(snapshot: Snapshot, { caller, version }: Call, subject: Subject): { answers: Answers; refusal: Refusal } {
  const { connection, operation, reference } = subject;
  const notOn =
    connectionIsOn(connection) ??
    operationIsEnabled(subject) ??
    accessLevelAllows(subject) ??
    (connection && accountIsConfirmed(connection, caller.environment));
  const notHeld = isOffered(snapshot, caller, subject);
  const yes = caller.purpose === "call" ? "yes" : "skipped";
  const answers: Answers = { enabled: notOn ? "no" : "yes", offered: notHeld ? "no" : yes, approved: null };
  const stale = version !== undefined && version !== operation?.version ? changedSinceSeen(reference) : undefined;
  const needsPerson = operation?.state === "blocked" ? undefined : tokenMayTry(caller, subject);
  return { answers, refusal: needsPerson ?? notOn ?? notHeld ?? stale };
}

export const changedSinceSeen = (reference: string) =>
  new CountersignError(
    "target_changed",
    `${reference} has changed since you looked at it. Reload it and check it again.`,
  );

export async function passGate(gate: Gate, call: Call): Promise<CallResult> {
  const started = performance.now();
  const { orgId, caller, reference, runId } = call;
  const [connectionName = "", operationName = ""] = reference.split(".");
  let snapshot = await gate.snapshots.current(orgId, call.revision);
  const unchecked = snapshot.connectionsByName.get(connectionName);
  if (isCheckDue(unchecked) && caller.environment !== "test") {
    await checkAccount(gate, unchecked).catch(asFailure);
    snapshot = await gate.snapshots.current(orgId);
  }
  const connection = snapshot.connectionsByName.get(connectionName);
  const subject = await findSubject(gate.store.db, snapshot, caller, { connection, reference, operationName });
  const { answers, refusal } = ask(snapshot, call, subject);

  const entry = (outcome: string, detail?: JsonObject, writeId?: string): Entry => ({
    orgId,
    kind: "call",
    action: caller.purpose,
    actor: caller.actor,
    subject: reference,
    runId,
    outcome,
    answers,
    detail,
    writeId,
    durationMs: performance.now() - started,
  });

  try {
    const reads = subject.operation?.class === "read";
    const { [NEXT_PAGE]: page, ...readInput } = call.input;
    const { operationId, input } = reads ? { operationId: null, input: readInput } : splitOperationId(call.input);
    const asked = { caller, subject, input, operationId, runId: runId ?? null };
    // A caller that repeats its own write must learn what became of it, even if it could not make that write today.
    const repeated = await findRepeated(gate.store.db, asked);
    if (repeated) {
      await gate.log(entry("repeated", { operationId }, repeated.id));
      return receiptOf(repeated, snapshot, gate);
    }
    if (refusal) throw refusal;
    const prepared = prepare(subject, caller.environment, input);
    if (!runsAtOnce(prepared, caller))
      return receiptOf(await hold(gate, orgId, asked, prepared, entry), snapshot, gate);
    answers.approved = "not_required";
    return await read(gate, caller, prepared, reads ? page : undefined, entry);
  } catch (error) {
    if (error instanceof CountersignError && !(error instanceof Logged))
      await gate.log(entry("refused", { code: error.code, message: error.message }));
    throw error;
  }
}
