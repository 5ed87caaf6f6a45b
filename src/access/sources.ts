// A kept result is given out again only while its caller could still call everything that the result was made from.
import { digestOfTerms, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";
import { whyCallIsStopped } from "./enabled.ts";
import { allowsTerms, findOffers, notOfferedError } from "./offered.ts";
import { isBoundByGrants } from "./purposes.ts";

/**
 * An operation or function whose answer went into a result, and the way by which its caller held it. `stage` is set if the
 * caller gets the answer whatever stage it is at, as with a script's output. Otherwise the caller's current stage counts.
 */
export interface Source extends Pick<Grant, "connectionId" | "operation">, Pick<Caller, "stage" | "functions"> {
  /** The digests of the terms under which the call may have been made. A grant without terms gives an empty text. */
  terms: string[];
}

/** The terms of each grant by which the caller holds an operation or function. */
export const termsHeld = (snapshot: Snapshot, caller: Caller, wanted: Grant): string[] =>
  findOffers(snapshot, { caller, tokenIsActive: true }, wanted, "").offers.map(
    ({ grant }) => digestOfTerms(grant) ?? "",
  );

/** Asks "Enabled?" and "Offered?" again about a call that was made earlier. */
export function whySourceIsLost(snapshot: Snapshot, current: Caller, source: Source): Refusal {
  const caller = { ...current, stage: source.stage ?? current.stage, functions: source.functions };
  const reference = referenceOf(snapshot, source);
  const subject = {
    reference,
    operationName: source.operation,
    connection: snapshot.connectionsById.get(source.connectionId),
    operation: snapshot.enabled.get(grantKey(source)),
  };
  const notEnabled = isFunction(source) ? undefined : whyCallIsStopped(snapshot, caller, subject);
  const { offers, refusal } = findOffers(snapshot, { caller, tokenIsActive: true }, source, reference);
  if (notEnabled || refusal || !isBoundByGrants(caller)) return notEnabled ?? refusal;
  return source.terms.every((digest) => allowsTerms(offers, digest))
    ? undefined
    : notOfferedError(`Your limits on ${reference} have changed since. Call it again.`);
}
