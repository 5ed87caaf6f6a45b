// The one path that every call of an operation takes. However a call ends, it is logged before it is answered.
// In a run, the entry is committed before the run answers: see `Call.log`.

import { type Allowed, authorize, type Decision, type NewCall, type Purpose, rulesFor } from "../access/index.ts";
import { countMissingMethod } from "../catalog/missing-methods.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { findSubject } from "../catalog/subject.ts";
import { loadGivenFiles } from "../files/given.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { readTokenStatus } from "../identity/tokens.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Store } from "../platform/store/store.ts";
import { asFailure, checkAccount, isAccountCheckDue } from "../upstream/index.ts";
import { splitInput } from "../validation/index.ts";
import type { Receipt, WriteServices } from "../writes/index.ts";
import { entryMaker } from "./entry.ts";
import { countAgainstGrant } from "./grant-limit.ts";
import { read } from "./read.ts";
import { withReferences } from "./references.ts";
import type { Call, CallContext, CallOutcome, PreparedWrite, ReadResult } from "./types.ts";
import { answerRepeat, write } from "./write.ts";

/** Makes a call. A refusal or a failure is returned as an outcome, not thrown. */
export async function makeCall(services: WriteServices, call: Call): Promise<CallOutcome> {
  const started = performance.now();
  const { snapshot, facts } = await gatherFacts(services, call);
  const decision = authorize(snapshot, facts);
  const entryFor = entryMaker(call, decision, started);
  const context = { call, snapshot, facts, entryFor, authorizeAgain: () => authorizeAgain(services, call) };

  const outcome = await carryOut(services, context, decision).catch(asRefusal);
  // A stored write's entry is already in the log, because it shares the write's transaction.
  if (outcome.status !== "stored") await (call.log ?? services.log)(entryFor(outcome));
  if (outcome.status === "succeeded") await outcome.recordEvidence();
  return outcome;
}

async function carryOut(services: WriteServices, context: CallContext, decision: Decision): Promise<CallOutcome> {
  // A caller that repeats its own write must learn what became of it, even if it could not make that write today.
  const repeated = await answerRepeat(services, context);
  if (repeated) return repeated;
  if (decision.refusal) return { status: "refused", error: decision.refusal };
  await countCall(services.store, context.call, decision);
  return decision.mode === "hold" ? write(services, context, decision) : read(services, context, decision);
}

async function authorizeAgain(services: WriteServices, call: Call): Promise<Refusal> {
  const { snapshot, facts } = await gatherFacts(services, call, false);
  return authorize(snapshot, facts).refusal;
}

/** Loads everything that `authorize` needs, since it does no I/O itself. */
async function gatherFacts(
  services: WriteServices,
  call: Call,
  hasJustArrived = !call.runId,
): Promise<{ snapshot: Snapshot; facts: NewCall }> {
  const { store, snapshots, publicUrl } = services;
  const { orgId, caller, reference, seenVersion } = call;
  const [connectionName = "", operationName = ""] = reference.split(".");
  // An entrance has just checked the token of a direct call. A run may have begun long ago, so its token is checked again.
  const token =
    !hasJustArrived && caller.actor.tokenId ? await readTokenStatus(store.db, caller.actor.tokenId, orgId) : undefined;
  let snapshot = await snapshots.current(orgId, token?.revision ?? (hasJustArrived ? call.revision : undefined));

  // After a new address or credential, the account check runs first on Live. It stores its result, even a failure, so the
  // snapshot is loaded again for `authorize` to see it.
  const unchecked = snapshot.connectionsByName.get(connectionName);
  if (isAccountCheckDue(unchecked) && (caller.environment ?? "live") === "live") {
    await checkAccount(services, unchecked).catch(asFailure);
    snapshot = await snapshots.current(orgId);
  }

  const named = { connection: snapshot.connectionsByName.get(connectionName), reference, operationName };
  const subject = await findSubject(store.db, snapshot, named, rulesFor(caller));
  const split = splitInput(call.input, { isRead: subject.operation?.class === "read" });
  const given = call.references?.length ? withReferences(split, call.references, services.limits) : split;
  const withFiles = await loadGivenFiles(
    store.db,
    services,
    { orgId, callerKey: callerKeyOf(caller.actor) },
    given.input,
  ).then(
    (files) => ({ files }),
    (error) => ({ inputError: asFailure(error).error }),
  );
  const tokenIsActive = token?.isActive ?? true;
  return {
    snapshot,
    facts: { stage: "new", caller, subject, tokenIsActive, publicUrl, seenVersion, ...given, ...withFiles },
  };
}

/** Counts the call against its grant's rate limit, which may refuse it, and towards the list of missing built-in methods. */
async function countCall(store: Store, call: Call, { offer, operation, routeNote }: Allowed): Promise<void> {
  await countAgainstGrant(store, call, offer);
  if (routeNote && "missingFrom" in routeNote && rulesFor(call.caller).isRealWork)
    await countMissingMethod(store.db, operation.id);
}

/** A rate limit, a guard or a change during the call can still refuse it after `authorize` has said yes. */
const asRefusal = (error: unknown): CallOutcome => ({ status: "refused", error: asFailure(error).error });

/** Like `makeCall`, but it returns the caller's answer and throws a refusal or a failure. */
export function callOrThrow(
  services: WriteServices,
  call: Call & { caller: { purpose: Exclude<Purpose, "test"> } },
): Promise<ReadResult | Receipt>;
export function callOrThrow(services: WriteServices, call: Call): Promise<ReadResult | Receipt | PreparedWrite>;
export async function callOrThrow(services: WriteServices, call: Call) {
  const outcome = await makeCall(services, call);
  if ("error" in outcome) throw outcome.error;
  return outcome.result;
}
