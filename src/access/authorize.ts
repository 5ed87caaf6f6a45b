// The one function that says whether a call may go ahead. The gate asks it about a new call, and writes/recheck.ts asks it
// again and again about a waiting write, until that write is sent.

import { changedSinceSeen, type TargetFingerprint, whyTargetChanged } from "../catalog/fingerprint.ts";
import { operationUrl } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Subject } from "../catalog/subject.ts";
import type { OwnFiles } from "../kinds/files/handles.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Answers } from "../log/entry-schema.ts";
import { CountersignError, invalidField, type Refusal } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { GivenInput } from "../validation/index.ts";
import { answersAfter, answersFor } from "./answers.ts";
import type { Caller } from "./caller.ts";
import { notEnabledError, whyCallIsStopped, whyOperationIsOff, whyReadOnly } from "./enabled.ts";
import { allowsTerms, findOffers, grantFor, notOfferedError, type Offer } from "./offered.ts";
import { completeInput, describedIfRelaxed, type Prepared, prepare } from "./prepare.ts";
import { rulesFor } from "./purposes.ts";
import { type ReferenceState, whyReferenceIsRefused } from "./references.ts";
import { applyRouteRule, type RouteNote } from "./route-rule.ts";
import { chooseOffer } from "./terms.ts";
import { whyPersonIsNeeded } from "./tokens.ts";

/** What the caller of `authorize` has loaded, besides the snapshot. */
interface Facts {
  caller: Caller;
  subject: Subject;
  /** False if the caller's token has been revoked or has expired. Tokens are not in the snapshot. */
  tokenIsActive: boolean;
  /** For the links in refusals. */
  publicUrl: string;
  /** Set if the input refers to the output of an earlier write. */
  references?: ReferenceState | null | undefined;
  /** The caller's own stored files that the input names. Any other handle is refused. */
  files?: OwnFiles | undefined;
}

const NO_FILES: OwnFiles = new Map();

/** A call that is being made now. `seenVersion` is the version of the operation that a person was looking at. */
export type NewCall = Facts & GivenInput & { stage: "new"; seenVersion?: number | undefined };

/** A stored write whose request is built anew from its input: a person asks for approval again, or it is filled in. */
type RequeuedWrite = Facts & { stage: "requeued"; input: JsonObject };

/** `request` is needed only for the route rule, so only if the connection is tied to a built-in. */
type WaitingWrite = Facts & { stage: "waiting"; target: TargetFingerprint; request: PreparedRequest | undefined };

export interface Allowed extends Prepared {
  refusal?: undefined;
  /** The grant that the call uses, if its purpose needs one. */
  offer: Offer | undefined;
  /** `read` is sent at once. So is `rollback`, a proof that the connector undoes. `hold` must be approved first. */
  mode: "read" | "rollback" | "hold";
  routeNote: RouteNote | undefined;
}

/** `answers` is for the log. */
export type Decision = (Allowed | { refusal: CountersignError }) & { answers: Answers };

export function authorize(snapshot: Snapshot, facts: NewCall | RequeuedWrite): Decision;
export function authorize(snapshot: Snapshot, facts: WaitingWrite): { refusal?: Refusal };
export function authorize(
  snapshot: Snapshot,
  facts: NewCall | RequeuedWrite | WaitingWrite,
): { refusal?: Refusal; answers: Answers } {
  const { caller, subject } = facts;
  const isNew = facts.stage === "new";

  // "Enabled?" and "Offered?" are both asked before either refuses, because the log shows both answers.
  const notEnabled = isNew ? whyCallIsStopped(snapshot, caller, subject) : whyOperationIsOff(snapshot, subject);
  const { offers, refusal: notOffered } = findOffers(snapshot, facts, grantFor(subject), subject.reference);
  const answers = answersFor(caller, { enabled: !notEnabled, offered: !notOffered });
  // A malformed idempotency key, or a trial that only a person may make, is reported ahead of those two.
  const badCall = isNew ? (facts.inputError ?? whyPersonIsNeeded(caller, subject)) : undefined;
  const refusal =
    badCall ?? notEnabled ?? notOffered ?? (facts.references ? whyReferenceIsRefused(caller, subject) : undefined);
  if (refusal) return { answers, refusal };

  try {
    if (facts.stage === "waiting") return { answers, refusal: whyWriteIsStale(snapshot, facts, offers) };
    const allowed = checkInputAndRequest(snapshot, facts, offers);
    return { ...allowed, answers: { ...answers, approved: allowed.mode === "hold" ? null : "not_required" } };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { answers: answersAfter(error, answers), refusal: error };
  }
}

/** Throws unless a call that uses this grant could have this input. It asks nothing about the connection's state. */
export function checkPlannedInput(snapshot: Snapshot, offer: Offer, subject: Subject, input: JsonObject): void {
  const caller = { actor: { kind: "agent", name: offer.holder }, purpose: "call" } as const;
  const facts = { stage: "requeued", caller, subject, input, tokenIsActive: true, publicUrl: "" } as const;
  checkInputAndRequest(snapshot, facts, [offer]);
}

/** Applies the grant's terms, builds the request, and checks it. Throws the refusal. */
function checkInputAndRequest(snapshot: Snapshot, facts: NewCall | RequeuedWrite, offers: Offer[]): Allowed {
  const { caller, subject } = facts;
  const { reference } = subject;
  const call = facts.stage === "new" ? facts : undefined;
  if (call?.seenVersion !== undefined && call.seenVersion !== subject.operation?.version)
    throw changedSinceSeen(reference);

  const hasPlaceholders = facts.references === "open";
  const { offer, input } = chooseOffer(offers, reference, facts.input, {
    complete: (given) => completeInput(subject, caller, given, facts.files ?? NO_FILES),
    described: hasPlaceholders ? undefined : describedIfRelaxed(subject, caller),
    hasPlaceholders,
  });
  const pageUrl = () =>
    operationUrl(facts.publicUrl, snapshot.name, subject.connection?.name ?? "", subject.operationName);
  const prepared = prepare(subject, caller, input, { pageUrl, hasPlaceholders });
  const route = applyRouteRule(snapshot, facts.publicUrl, prepared);
  const refusal = whyReadOnly(prepared) ?? route.refusal;
  if (refusal) throw refusal;

  const { isProof, onWrite, moneyNeedsKey } = rulesFor(caller);
  const { proveAndRollBack, guards } = connectorOf(prepared.connection);
  const mode = isProof && proveAndRollBack ? "rollback" : prepared.operation.class === "read" ? "read" : "hold";
  // Probes are chosen in advance, and the operation's class may have been raised since.
  if (mode === "hold" && onWrite === "refuse") throw notEnabledError(`A probe of ${reference}`, "It is not a read.");
  if (mode === "hold" && prepared.operation.money && guards && moneyNeedsKey && call?.idempotencyKey === null)
    throw invalidField("operationId", "is required for money, so that a repeat cannot act twice");
  return { ...prepared, offer, mode, routeNote: route.note };
}

/**
 * A waiting write keeps the request that its approver sees, so it is refused if the terms, address, account or operation
 * version behind that request have changed. Revoking an operation raises its version, which also cancels a waiting proof.
 */
function whyWriteIsStale(snapshot: Snapshot, write: WaitingWrite, offers: Offer[]): Refusal {
  const { caller, subject, target, request } = write;
  const { connection, operation, reference } = subject;
  if (!connection || !operation) return notEnabledError(reference);
  if (rulesFor(caller).needsGrant && !allowsTerms(offers, caller.terms))
    return notOfferedError(`An Admin changed the limits on ${reference} while this write was waiting.`);
  return (
    whyReadOnly(subject) ??
    whyTargetChanged(target, connection[caller.environment ?? "live"], operation) ??
    (request && applyRouteRule(snapshot, write.publicUrl, { connection, operation, request }).refusal)
  );
}
