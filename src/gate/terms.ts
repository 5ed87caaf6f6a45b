// A grant may fix arguments and narrow the input. A caller that gives a fixed argument another value is refused, never
// corrected.

import { type Grant, grantKey } from "../catalog/grants.ts";
import { CountersignError } from "../platform/errors.ts";
import { asArray, asObject, digestOf, isObject, type JsonObject, mapValues } from "../platform/json.ts";
import type { Gate } from "./gate.ts";
import { narrowingOf } from "./narrowing.ts";
import { notOffered, type Offer } from "./offered.ts";
import { whyOtherCase } from "./other-case.ts";
import { bookTurn } from "./rate-limit.ts";

function withFixed(given: unknown, fixed: unknown, path: string[], refuse: (why: string) => Error): unknown {
  if (isObject(fixed) && (given === undefined || isObject(given))) {
    const own = asObject(given);
    return { ...own, ...mapValues(fixed, (value, key) => withFixed(own[key], value, [...path, key], refuse)) };
  }
  if (given !== undefined && digestOf(given) !== digestOf(fixed))
    throw refuse(`${path.join(".")} is fixed, so leave it out`);
  return fixed;
}

function underTerms({ holder, grant }: Offer, reference: string, given: JsonObject): JsonObject {
  const { fixed, narrow } = grant;
  const refuse = (why: string) =>
    notOffered(`${reference} is not offered to ${holder} with this input: ${why}. An Admin can change that grant.`);
  const otherCase = whyOtherCase(grant, given);
  if (otherCase) throw refuse(otherCase);
  const input = fixed ? asObject(withFixed(given, fixed, [], refuse)) : given;
  const issues = narrow ? narrowingOf(narrow)(input) : [];
  if (issues.length === 0) return input;
  throw refuse(issues.map(({ path, message }) => `${path} ${message}`.trim()).join("; "));
}

/** The first grant whose terms this input meets, and the input as it then is. With no grants there are no terms. */
export function chooseOffer(
  offers: Offer[],
  reference: string,
  given: JsonObject,
): { offer?: Offer; input: JsonObject } {
  let refusal: unknown;
  for (const offer of offers) {
    try {
      return { offer, input: underTerms(offer, reference, given) };
    } catch (error) {
      if (!(error instanceof CountersignError)) throw error;
      refusal = error;
    }
  }
  if (refusal) throw refusal;
  return { input: given };
}

export async function countAgainstGrant(
  gate: Gate,
  orgId: string,
  offer: Offer | undefined,
  reference: string,
): Promise<void> {
  if (!offer?.grant.rateLimit) return;
  const key = `${orgId} ${offer.holder} ${grantKey(offer.grant)}`;
  await bookTurn(gate, key, offer.grant.rateLimit, 0, `The grant of ${reference} to ${offer.holder}`);
}

/** An input schema as its holder meets it: fixed arguments are not asked for, and the narrowing is told. */
export function schemaUnder(
  { fixed = {}, narrow }: Pick<Grant, "fixed" | "narrow">,
  schema: JsonObject,
  defs = asObject(schema.$defs),
): JsonObject {
  const narrowed = narrow && { description: `The input must also meet this schema: ${JSON.stringify(narrow)}` };
  if (Object.keys(fixed).length === 0) return { ...schema, ...narrowed };
  const { $ref, ...own } = schema;
  const whole = { ...asObject(defs[String($ref).replace("#/$defs/", "")]), ...own };
  const isSet = (key: unknown) => Object.hasOwn(fixed, String(key)) && !isObject(fixed[String(key)]);
  const left = Object.entries(asObject(whole.properties)).filter(([key]) => !isSet(key));
  return {
    ...whole,
    ...narrowed,
    properties: Object.fromEntries(
      left.map(([key, inner]) => [
        key,
        isObject(fixed[key]) ? schemaUnder({ fixed: fixed[key] }, asObject(inner), defs) : inner,
      ]),
    ),
    required: asArray(whole.required).filter((key) => !isSet(key)),
  };
}
