// A grant's terms can fix arguments (`fixed`) and restrict the input with a JSON Schema (`narrow`). A caller that gives a
// fixed argument another value is refused, never corrected.

import { CountersignError, type Refusal } from "../platform/errors.ts";
import { pathOfKeys } from "../platform/field-paths.ts";
import { asObject, digestOf, isObject, type JsonObject, mapValues } from "../platform/json.ts";
import {
  allowingPlaceholders,
  compileNarrowing,
  findCaseMismatch,
  findEvasion,
  whyInputIsInvalid,
} from "../validation/index.ts";
import { notOfferedError, type Offer } from "./offered.ts";

/** What the terms need to know about an operation. A function has neither. */
interface InputRules {
  /** Adds the operation's own defaults to an input. `sent` is that input without the values that its request leaves out. */
  complete(input: JsonObject): {
    input: JsonObject;
    sent: JsonObject;
    /** The caller chooses every byte of a file, so the terms must also hold for the other way to read it as text. */
    readOtherwise?(): JsonObject;
  };
  /** The operation's input schema, if its body check is relaxed. */
  described?: JsonObject | undefined;
  /** Some values are not known yet. The terms are applied again when they are. */
  hasPlaceholders?: boolean;
}

/**
 * Picks the first offer whose terms the input meets, and fills in its fixed arguments and then the defaults. Throws if
 * there is no such offer.
 */
export function chooseOffer(
  offers: Offer[],
  reference: string,
  given: JsonObject,
  rules: InputRules = { complete: (input) => ({ input, sent: input }) },
): { offer?: Offer; input: JsonObject } {
  let refusal: Refusal;
  for (const offer of offers) {
    try {
      return { offer, input: applyTerms(offer, reference, given, rules) };
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      refusal = error;
    }
  }
  if (refusal) throw refusal;
  // The list was empty: the caller's purpose needs no grant.
  return { input: rules.complete(given).input };
}

function applyTerms(
  { holder, grant }: Offer,
  reference: string,
  given: JsonObject,
  { complete, described, hasPlaceholders }: InputRules,
): JsonObject {
  const refuse = (why: string) =>
    notOfferedError(
      `${reference} is not offered to ${holder} with this input: ${why}. An Admin can change that grant.`,
    );
  const otherCase = findCaseMismatch(grant, given);
  if (otherCase) throw refuse(otherCase);
  const { input, sent, readOtherwise } = complete(
    grant.fixed ? asObject(fillFixed(given, grant.fixed, [], refuse)) : given,
  );
  const narrow = grant.narrow && hasPlaceholders ? allowingPlaceholders(grant.narrow) : grant.narrow;
  if (narrow)
    for (const reading of new Set([sent, readOtherwise?.() ?? sent])) {
      const issues = compileNarrowing(narrow)(reading);
      if (issues.length > 0) throw refuse(issues.map(({ path, message }) => `${path} ${message}`.trim()).join("; "));
    }
  const evasion = described && whyInputIsInvalid(described, input) && findEvasion(grant, described, sent);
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
