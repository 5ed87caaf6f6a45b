// The one path that every call takes, from every entrance. Whatever becomes of a call, it is in the log before it is answered.
import type { Snapshot } from "../catalog/snapshot.ts";
import { connectors } from "../connectors/registry.ts";
import type { Answers, Entry } from "../log/entries.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Receipt, receiptOf } from "../writes/receipt.ts";
import type { Caller } from "../writes/write.ts";
import { recordEvidence } from "./evidence.ts";
import { type Gate, targetOf } from "./gate.ts";
import { findRepeated, hold } from "./hold.ts";
import { splitOperationId } from "./input.ts";
import { type Prepared, prepare } from "./prepared.ts";
import {
  connectionIsOn,
  findSubject,
  isOffered,
  operationIsEnabled,
  type Refusal,
  type Subject,
  tokenMayTry,
} from "./questions.ts";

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

export type CallResult = { status: "succeeded"; output: unknown } | Receipt;

const LOGGED_URL_LENGTH = 500;

function ask(snapshot: Snapshot, { caller, version }: Call, subject: Subject): { answers: Answers; refusal: Refusal } {
  const notOn = connectionIsOn(subject.connection) ?? operationIsEnabled(subject);
  const notHeld = isOffered(snapshot, caller, subject);
  const yes = caller.purpose === "call" ? "yes" : "skipped";
  const answers: Answers = { enabled: notOn ? "no" : "yes", offered: notHeld ? "no" : yes, approved: null };
  const stale =
    version !== undefined && version !== subject.operation?.version ? changedSinceSeen(subject.reference) : undefined;
  return { answers, refusal: notOn ?? notHeld ?? tokenMayTry(caller, subject) ?? stale };
}

export const changedSinceSeen = (reference: string) =>
  new CountersignError(
    "target_changed",
    `${reference} has changed since you looked at it. Reload it and check it again.`,
  );

async function read(
  gate: Gate,
  { orgId, caller }: Call,
  prepared: Prepared,
  entry: (outcome: string, detail: JsonObject) => Entry,
) {
  const { connection, request } = prepared;
  const outcome = await connectors[connection.kind].send(request, targetOf(gate, connection), "read");
  const sent = `${request.method} ${request.url.slice(0, LOGGED_URL_LENGTH)}`;
  if (outcome.status !== "succeeded") {
    await gate.log(entry("failed", { request: sent, code: outcome.error.code, message: outcome.error.message }));
    throw outcome.error;
  }
  await gate.log(entry("succeeded", { request: sent }));
  if (caller.purpose !== "call") {
    const evidence = {
      orgId,
      caller,
      by: caller.actor,
      connectionId: connection.id,
      operationName: prepared.operation.name,
    };
    await gate.store.transaction((tx) => recordEvidence(tx, gate.limits, { ...prepared, ...evidence }, outcome.output));
  }
  return outcome;
}

export async function passGate(gate: Gate, call: Call): Promise<CallResult> {
  const started = performance.now();
  const { orgId, caller, reference, runId } = call;
  const [connectionName = "", operationName = ""] = reference.split(".");
  const snapshot = await gate.snapshots.current(orgId, call.revision);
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

  let prepared: Prepared;
  try {
    const { operationId, input } =
      subject.operation?.class === "read" ? { operationId: null, input: call.input } : splitOperationId(call.input);
    const asked = { caller, subject, input, operationId, runId: runId ?? null };
    // A caller that repeats its own write must learn what became of it, even if it could not make that write today.
    const repeated = await findRepeated(gate.store.db, asked);
    if (repeated) {
      await gate.log(entry("repeated", { operationId }, repeated.id));
      return receiptOf(repeated, snapshot, gate);
    }
    if (refusal) throw refusal;
    prepared = prepare(subject, input);
    if (prepared.operation.class !== "read")
      return receiptOf(await hold(gate, orgId, asked, prepared, entry), snapshot, gate);
  } catch (error) {
    if (error instanceof CountersignError)
      await gate.log(entry("refused", { code: error.code, message: error.message }));
    throw error;
  }
  answers.approved = "not_required";
  return read(gate, call, prepared, entry);
}
