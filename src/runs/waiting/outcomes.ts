// Answers `writes.outcome` and `writes.get`, and finds the writes that references name. A run sees only its caller's writes.
import { rulesFor, tokenEndedError, type WriteReference, whyCallerIsBarred } from "../../access/index.ts";
import type { PreparedWrite } from "../../gate/index.ts";
import { callerKeyOf, hasActiveToken } from "../../identity/actors.ts";
import { listEntries } from "../../log/search.ts";
import { CountersignError, invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { WAIT_CALL } from "../../sandbox/protocol.ts";
import type { Site } from "../../sandbox/sandbox.ts";
import { getWrite, hasEnded, type Receipt, receiptOf } from "../../writes/index.ts";
import type { Execution } from "../execution.ts";
import { sourceOfWrite } from "../results/provenance.ts";
import { standInForWrite } from "../stand-ins-for-writes.ts";

export const WRITE_CALLS = [WAIT_CALL, "writes.get"];

const PREPARED_PREFIX = "wr_prepared_";

declare module "../execution.ts" {
  interface Runner {
    /** In a test that has several executions: the writes that all of them have prepared. */
    prepared?: PreparedWrite[];
  }
}

/** Gives a test's prepared write an id, by which its code can name it as it would a real one. */
export function withPreparedId({ prepared, writes }: Execution, write: PreparedWrite) {
  if (prepared && !prepared.includes(write)) prepared.push(write);
  return { ...write, writeId: PREPARED_PREFIX + ((prepared ?? writes).indexOf(write) + 1) };
}

export function findPrepared(execution: Execution, writeId: string): PreparedWrite | undefined {
  const writes = execution.prepared ?? execution.writes;
  const write = writeId.startsWith(PREPARED_PREFIX)
    ? writes[Number(writeId.slice(PREPARED_PREFIX.length)) - 1]
    : undefined;
  return write?.status === "prepared" ? write : undefined;
}

const scopeOf = ({ snapshot, caller }: Execution) => ({ orgId: snapshot.orgId, callerKey: callerKeyOf(caller.actor) });

/** Loads the receipt of one of the caller's writes, as it is now. */
export function loadReceipt(execution: Execution, writeId: string, site: Site): Promise<Receipt> {
  const { services, caller } = execution;
  return execution.enqueue("receipt", site, async () => {
    const snapshot = await services.snapshots.current(execution.snapshot.orgId);
    const isActive = await hasActiveToken(services.store.db, caller.actor);
    const refusal = isActive ? whyCallerIsBarred(snapshot, caller) : tokenEndedError();
    if (refusal) throw refusal;
    const write = await getWrite(services.store.db, scopeOf(execution), writeId);
    // A write that this execution made is among its sources already.
    if (!execution.history.writeIds.has(writeId)) execution.history.addSource(sourceOfWrite(write));
    return receiptOf(write, snapshot, services);
  });
}

/** Suspends the run until one of these writes has ended. An unknown outcome is no end, since a person can settle it. */
export function waitForWrites(execution: Execution, writeIds: string[], site: Site): Promise<never> {
  if (rulesFor(execution.caller).isRealWork) return execution.waitFor(writeIds, site);
  throw new CountersignError("invalid_state", `A test cannot wait for ${writeIds.join(", ")}, which is a real write.`);
}

/** Why a write ended unsent, in the words of whoever refused it, of its system, or of Countersign. */
export const whyNotSent = ({ decision, settlement, error, reason }: Receipt): string | undefined =>
  (decision?.verdict !== "approved" && decision?.reason) || settlement?.reason || error?.message || reason;

export function notSentError(receipt: Receipt): CountersignError {
  const { writeId, operation, status, error } = receipt;
  const reason = whyNotSent(receipt);
  const ending = status === "failed" || status === "expired" ? status : `was ${status}`;
  const message = `The write ${writeId} (${operation}) ${ending}${reason ? `: ${reason}` : ", so it has no output."}`;
  return new CountersignError("write_not_sent", message, { status, writeId, reason, error });
}

/** Begins the sentence about a write that was sent, and has no output all the same. */
export const describeMissingAnswer = ({ writeId, operation, settlement }: Receipt): string =>
  `The write ${writeId} (${operation}) took effect, but ${settlement ? "a person settled it and the system's answer never arrived" : "the system's answer is not kept"}`;

export async function answerWriteCall(execution: Execution, name: string, { writeId }: JsonObject, site: Site) {
  if (typeof writeId !== "string" || writeId.length > 100) throw invalidField("writeId", "must be the id of a write");
  const prepared = findPrepared(execution, writeId);
  if (prepared) return name === WAIT_CALL ? standInForWrite(execution, prepared) : withPreparedId(execution, prepared);
  const receipt = await loadReceipt(execution, writeId, site);
  if (name !== WAIT_CALL) return receipt;
  if (!hasEnded(receipt.status)) return waitForWrites(execution, [writeId], site);
  if (receipt.status !== "sent") throw notSentError(receipt);
  if (!("output" in receipt))
    execution.sandbox.explainNull(`${describeMissingAnswer(receipt)}, so its outcome is null.`);
  return receipt.output;
}

/** Turns the references in a call's input into the gate's form. Each must name a write that a call of this run returned. */
export function resolveReferences(execution: Execution, { references = [] }: Site): Promise<WriteReference[]> {
  const { services, history, runId } = execution;
  // A script's stages and a hosted agent's steps are executions of their own, whose calls only the log remembers.
  const isOfThisRun = async (writeId: string) =>
    history.writeIds.has(writeId) ||
    (await listEntries(services.store.db, execution.snapshot.orgId, { writeId, runId, limit: 1 })).items.length > 0;
  return Array.fromAsync(references, async ({ at, path, writeId }) => {
    const prepared = findPrepared(execution, writeId);
    if (prepared)
      return {
        at,
        path,
        source: { operation: prepared.operation, standIn: await standInForWrite(execution, prepared) },
      };
    if (await isOfThisRun(writeId)) return { at, path, source: { writeId } };
    throw invalidField(
      at.join("."),
      `refers to ${writeId}, which no call of this run returned. Get another run's output with await writes.outcome(writeId)`,
    );
  });
}
