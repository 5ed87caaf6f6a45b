// The one path that every call takes, from every entrance. Whatever becomes of a call, it is in the log before it is answered.

import { termsOf } from "../catalog/grants.ts";
import { countMissingMethod } from "../catalog/missing-methods.ts";
import { pausedFor } from "../identity/pause.ts";
import { standingOfToken } from "../identity/tokens.ts";
import type { Answers } from "../log/entries.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import { noteRepeatInRun } from "../writes/order.ts";
import { getWrite } from "../writes/queries.ts";
import { type Receipt, receiptOf } from "../writes/receipt.ts";
import type { Caller } from "../writes/write.ts";
import { checkAccount, isCheckDue } from "./account-check.ts";
import { dispatch } from "./dispatch.ts";
import { entryMaker } from "./entry.ts";
import type { Gate } from "./gate.ts";
import { guarded } from "./guard.ts";
import { findRepeated, hold, requireIdForMoney } from "./hold.ts";
import { splitOperationId } from "./input.ts";
import { NEXT_PAGE } from "./next-page.ts";
import { offersOf } from "./offered.ts";
import { type PreparedWrite, prepare, preparedWrite } from "./prepared.ts";
import {
  accessLevelAllows,
  accountIsConfirmed,
  connectionIsOn,
  findSubject,
  grantFor,
  notEnabled,
  operationIsEnabled,
  type Refusal,
  type Subject,
  tokenHasEnded,
  tokenMayTry,
} from "./questions.ts";
import { asFailure } from "./reach.ts";
import { Logged, type ReadResult, read, runsAtOnce } from "./read.ts";
import { routingOf } from "./route-rule.ts";
import { chooseOffer, countAgainstGrant } from "./terms.ts";

export interface Call {
  orgId: string;
  caller: Caller;
  /** Such as `finance.getInvoice`. */
  reference: string;
  input: JsonObject;
  runId?: string;
  /** The operation of an earlier write of the run that was refused at its call. */
  refusedBefore?: string | undefined;
  /** The organization's revision, if the entrance has just read it. */
  revision?: number | undefined;
  /** The version of the operation that a person saw. */
  version?: number | undefined;
}

export const changedSinceSeen = (reference: string) =>
  new CountersignError(
    "target_changed",
    `${reference} has changed since you looked at it. Reload it and check it again.`,
  );

const isEnabled = ({ environment }: Caller, subject: Subject): Refusal =>
  connectionIsOn(subject.connection) ??
  operationIsEnabled(subject) ??
  // A general request is asked once its route is known.
  (subject.operation?.definition?.classPerCall ? undefined : accessLevelAllows(subject)) ??
  (subject.connection && accountIsConfirmed(subject.connection, environment));

export function passGate(
  gate: Gate,
  call: Call & { caller: { purpose: "call" | "preview" | "proof" | "probe" } },
): Promise<ReadResult | Receipt>;
export function passGate(gate: Gate, call: Call): Promise<ReadResult | Receipt | PreparedWrite>;
export async function passGate(gate: Gate, call: Call) {
  const started = performance.now();
  const { orgId, caller, reference, runId, refusedBefore, version } = call;
  const [connectionName = "", operationName = ""] = reference.split(".");
  // A run outlasts the moment at which its token was checked.
  const token =
    runId && caller.actor.tokenId ? await standingOfToken(gate.store.db, caller.actor.tokenId, orgId) : undefined;
  const tokenEnded = token?.isActive === false ? tokenHasEnded() : undefined;
  let snapshot = await gate.snapshots.current(orgId, token?.revision ?? call.revision);
  const unchecked = snapshot.connectionsByName.get(connectionName);
  if (isCheckDue(unchecked) && caller.environment !== "test") {
    await checkAccount(gate, unchecked).catch(asFailure);
    snapshot = await gate.snapshots.current(orgId);
  }
  const connection = snapshot.connectionsByName.get(connectionName);
  const subject = await findSubject(gate.store.db, snapshot, caller, { connection, reference, operationName });

  const notOn = pausedFor(caller.actor, snapshot) ?? isEnabled(caller, subject);
  const offers = tokenEnded ?? offersOf(snapshot, caller, grantFor(subject), reference);
  const offered = offers instanceof CountersignError ? "no" : caller.purpose === "call" ? "yes" : "skipped";
  const answers: Answers = { enabled: notOn ? "no" : "yes", offered, approved: null };
  const noted: JsonObject = {};
  const entry = entryMaker(call, answers, started, noted);

  try {
    const reads = subject.operation?.class === "read";
    const { [NEXT_PAGE]: page, ...readInput } = call.input;
    const { operationId, input: given } = reads
      ? { operationId: null, input: readInput }
      : splitOperationId(call.input);
    const asked = { caller, subject, input: given, operationId, runId: runId ?? null, refusedBefore };
    // A caller that repeats its own write must learn what became of it, even if it could not make that write today.
    const repeated = !tokenEnded && caller.purpose !== "test" && (await findRepeated(gate, asked));
    if (repeated) {
      await noteRepeatInRun(gate.store.db, runId, repeated);
      await gate.log(entry("repeated", { operationId }, repeated.id));
      return receiptOf(repeated, snapshot, gate);
    }
    const refusal = (subject.operation?.state === "blocked" ? undefined : tokenMayTry(caller, subject)) ?? notOn;
    if (refusal) throw refusal;
    if (offers instanceof CountersignError) throw offers;
    if (version !== undefined && version !== subject.operation?.version) throw changedSinceSeen(reference);
    const { offer, input } = chooseOffer(offers, reference, given);
    const prepared = prepare(subject, caller.environment, input);
    const { refusal: offRoute, note } = routingOf(snapshot, gate.publicUrl, prepared);
    const notAllowed = accessLevelAllows(prepared) ?? offRoute;
    if (notAllowed) throw notAllowed;
    const atOnce = runsAtOnce(prepared, caller);
    // Probes are chosen ahead, and the class may have been raised since.
    if (!atOnce && caller.purpose === "probe") throw notEnabled(`A probe of ${reference}`, "It is not a read.");
    if (!atOnce && caller.purpose !== "preview") requireIdForMoney(prepared, operationId);
    await countAgainstGrant(gate, orgId, offer, reference);
    Object.assign(noted, note);
    if ("missingFrom" in noted && caller.purpose === "call")
      await countMissingMethod(gate.store.db, prepared.operation.id);

    if (atOnce) {
      answers.approved = "not_required";
      return await read(gate, caller, prepared, reads ? page : undefined, entry);
    }
    const id = newId("wr");
    const exact = await guarded(gate, caller, prepared, id);
    if (caller.purpose === "test") {
      await gate.log(entry("prepared"));
      return preparedWrite(reference, exact);
    }
    const terms = offer && termsOf(offer.grant);
    const write = await hold(gate, orgId, { ...asked, id, caller: { ...caller, terms } }, exact, entry);
    const goesAtOnce = write.id === id && write.decision?.by === "policy" && !write.decision.sendAt;
    if (!goesAtOnce) return receiptOf(write, snapshot, gate);
    await dispatch(gate, [write]);
    return receiptOf(await getWrite(gate.store.db, write, id), snapshot, gate);
  } catch (error) {
    if (error instanceof CountersignError && !(error instanceof Logged)) {
      if (error.data.question === "offered") answers.offered = "no";
      if (error.data.question === "enabled") answers.enabled = "no";
      await gate.log(entry("refused", { code: error.code, message: error.message }));
    }
    throw error;
  }
}
