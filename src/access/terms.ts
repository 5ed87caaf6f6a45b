// A grant's terms can fix arguments (`fixed`) and restrict the input with a JSON Schema (`narrow`). A caller that gives a
// fixed argument another value is refused, never corrected.

import { CountersignError, type Refusal } from "../platform/errors.ts";
import { pathOfKeys } from "../platform/field-paths.ts";
import { asObject, digestOf, isObject, type JsonObject, mapValues } from "../platform/json.ts";
import { compileNarrowing, findCaseMismatch, findEvasion, whyInputIsInvalid } from "../validation/index.ts";
import { notOfferedError, type Offer } from "./offered.ts";

/**
 * Picks the first offer whose terms the input meets, and fills in its fixed arguments. Throws if there is no such offer.
 * `described` is the operation's input schema, if its body check is relaxed.
 */
export function chooseOffer(
  offers: Offer[],
  reference: string,
  given: JsonObject,
  described?: JsonObject,
): { offer?: Offer; input: JsonObject } {
  let refusal: Refusal;
  for (const offer of offers) {
    try {
      return { offer, input: applyTerms(offer, reference, given, described) };
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      refusal = error;
    }
  }
  if (refusal) throw refusal;
  // The list was empty: the caller's purpose needs no grant.
  return { input: given };
}

function applyTerms(
  { holder, grant }: Offer,
  reference: string,
  given: JsonObject,
  described?: JsonObject,
): JsonObject {
  const refuse = (why: string) =>
    notOfferedError(
      `${reference} is not offered to ${holder} with this input: ${why}. An Admin can change that grant.`,
    );
  const otherCase = findCaseMismatch(grant, given);
  if (otherCase) throw refuse(otherCase);
  const input = grant.fixed ? asObject(fillFixed(given, grant.fixed, [], refuse)) : given;
  const issues = grant.narrow ? compileNarrowing(grant.narrow)(input) : [];
  if (issues.length > 0) throw refuse(issues.map(({ path, message }) => `${path} ${message}`.trim()).join("; "));
  const evasion = described && whyInputIsInvalid(described, input) && findEvasion(grant, described, input);
  if (evasion) throw refuse(evasion);
  return input;
}

function fillFixed(given: unknown, fixed: unknown, path: string[], refuse: (why: string) => Error): unknown {
  if (isObject(fixed) && (given === undefined || isObject(given))) {
    const own = asObject(given);
    return { ...own, ...mapValues(fixed, (value, key) => fillFixed(own[key], value, [...path, key], refuse)) };
  }
  if (given !== undefined && digestOf(given) !== digestOf(fixed))
    throw refuse(`${pathOfKeys(path)} is fixed, so leave it out`);
  return fixed;
}
