// The one function that says whether a call may go ahead. It is asked when the call is made, and asked again about a
// waiting write: after every change of configuration, at approval, at sending, and when a person asks for approval again.

import { changedSinceSeen, type TargetFingerprint, whyTargetChanged } from "../catalog/fingerprint.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Subject } from "../catalog/subject.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Answers } from "../log/entry-schema.ts";
import { CountersignError, invalidInput, type Refusal } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { GivenInput } from "../validation/index.ts";
import { answersAfter, answersFor } from "./answers.ts";
import type { Caller } from "./caller.ts";
import { notEnabledError, whyCallIsStopped, whyOperationIsOff, whyPersonIsNeeded, whyReadOnly } from "./enabled.ts";
import { allowsTerms, findOffers, grantFor, notOfferedError, type Offer } from "./offered.ts";
import { type Prepared, prepare } from "./prepare.ts";
import { rulesFor } from "./purposes.ts";
import { applyRouteRule, type RouteNote } from "./route-rule.ts";
import { chooseOffer } from "./terms.ts";

interface Asking {
  caller: Caller;
  subject: Subject;
  /** False if the caller's token has been revoked or has expired. Tokens are not in the snapshot. */
  tokenIsActive: boolean;
  /** For the links in refusals. */
  publicUrl: string;
}

/** A call that is being made now. `seenVersion` is the version of the operation that a person was looking at. */
export type NewCall = Asking & GivenInput & { about: "call"; seenVersion?: number | undefined };

/** A write that ended unsent, whose request is to be built again from its input. */
type RequeuedWrite = Asking & { about: "requeue"; input: JsonObject };

/** A waiting write. `request` is needed only if the connection is tied to a provider. */
type HeldWrite = Asking & { about: "held"; target: TargetFingerprint; request: PreparedRequest | undefined };

export interface Allowed extends Prepared {
  refusal?: undefined;
  /** The grant that the call uses, if its purpose needs one. */
  offer: Offer | undefined;
  /** True for a write, which must be approved before it is sent. */
  waits: boolean;
  routeNote: RouteNote | undefined;
}

/** `answers` has the answers to the three questions, for the log. */
export type Decision = (Allowed | { refusal: CountersignError }) & { answers: Answers };

export function authorize(snapshot: Snapshot, question: NewCall | RequeuedWrite): Decision;
export function authorize(snapshot: Snapshot, question: HeldWrite): { refusal?: Refusal };
export function authorize(
  snapshot: Snapshot,
  question: NewCall | RequeuedWrite | HeldWrite,
): { answers: Answers; refusal?: Refusal } {
  const { caller, subject } = question;
  const isNew = question.about === "call";

  // Both questions are always asked, because the log shows both answers.
  const notEnabled = isNew ? whyCallIsStopped(snapshot, caller, subject) : whyOperationIsOff(snapshot, subject);
  const offered = findOffers(snapshot, question, grantFor(subject), subject.reference);
  const answers = answersFor(caller, { enabled: !notEnabled, offered: !offered.refusal });
  const refusal =
    (isNew ? (question.error ?? whyPersonIsNeeded(caller, subject)) : undefined) ?? notEnabled ?? offered.refusal;
  if (refusal) return { answers, refusal };

  try {
    if (question.about === "held") return { answers, refusal: whyHeldWriteIsStale(snapshot, question, offered.offers) };
    const allowed = checkInputAndRequest(snapshot, question, offered.offers);
    return { ...allowed, answers: { ...answers, approved: allowed.waits ? null : "not_required" } };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { answers: answersAfter(error, answers), refusal: error };
  }
}

/** Applies the grant's terms, builds the exact request, and checks that request. Throws the refusal. */
function checkInputAndRequest(snapshot: Snapshot, question: NewCall | RequeuedWrite, offers: Offer[]): Allowed {
  const { caller, subject } = question;
  const { reference } = subject;
  const call = question.about === "call" ? question : undefined;
  if (call?.seenVersion !== undefined && call.seenVersion !== subject.operation?.version)
    throw changedSinceSeen(reference);

  const { offer, input } = chooseOffer(offers, reference, question.input);
  const prepared = prepare(subject, caller, input);
  const route = applyRouteRule(snapshot, question.publicUrl, prepared);
  const refusal = whyReadOnly(prepared) ?? route.refusal;
  if (refusal) throw refusal;

  const { needsEnabled, onWrite, moneyNeedsKey } = rulesFor(caller);
  const { proveAndRollBack, guards } = connectorOf(prepared.connection);
  // A write's proof need not wait if the connector rolls it back.
  const waits = prepared.operation.class !== "read" && (needsEnabled || !proveAndRollBack);
  // Probes are chosen in advance, and the operation's class may have been raised since.
  if (waits && onWrite === "refuse") throw notEnabledError(`A probe of ${reference}`, "It is not a read.");
  if (waits && call?.idempotencyKey === null && prepared.operation.money && guards && moneyNeedsKey)
    throw invalidInput([{ path: "operationId", message: "is required for money, so that a repeat cannot act twice" }]);
  return { ...prepared, offer, waits, routeNote: route.note };
}

/** A held write keeps the request that was shown. It is refused if anything that the request was built from has changed. */
function whyHeldWriteIsStale(snapshot: Snapshot, write: HeldWrite, offers: Offer[]): Refusal {
  const { caller, subject, target, request } = write;
  const { connection, operation, reference } = subject;
  if (!connection || !operation) return notEnabledError(reference);
  if (rulesFor(caller).needsGrant && !allowsTerms(offers, caller.terms))
    return notOfferedError(`The terms on which ${reference} is offered changed after this was asked for.`);
  return (
    whyReadOnly(subject) ??
    whyTargetChanged(target, connection[caller.environment ?? "live"], operation) ??
    (request && applyRouteRule(snapshot, write.publicUrl, { connection, operation, request }).refusal)
  );
}
