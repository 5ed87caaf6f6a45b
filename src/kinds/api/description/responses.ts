// Reads what an operation's responses declare: the Accept header to send, the output's fields, and the headers.
import { asArray, asObject, type JsonObject } from "../../../platform/json.ts";
import type { DeclaredField } from "../../definition.ts";
import { ACCEPT_ANYTHING, asksForJson, isAccept, isOwnType, isParticular, isVersioned } from "../accept.ts";
import { HEADER_VALUE, isJsonMediaType } from "../call.ts";
import { declaredHeaders } from "../response-headers.ts";
import { declaredFields } from "./output-fields.ts";
import { parameterKey, type Reading } from "./reading.ts";
import { type Description, followOrSkip, Unsupported } from "./references.ts";

/** Returns the responses for success. If none is listed, `default` may describe success as well as failure. */
function successes(description: Description, responses: unknown): { listed: JsonObject[]; fallback: JsonObject[] } {
  const matching = (status: RegExp) =>
    Object.entries(asObject(responses))
      .filter(([key]) => status.test(key))
      .map(([, node]) => asObject(followOrSkip(description, node, "response")));
  const listed = matching(/^2/);
  return { listed, fallback: listed.length === 0 ? matching(/^default$/) : [] };
}

const isExactType = (type: string) => /^[\w.+-]+\/[\w.+-]+\s*(;|$)/.test(type) && HEADER_VALUE.test(type);

const typesOf = (response: JsonObject | undefined) => Object.keys(asObject(response?.content)).filter(isExactType);

/** Returns the values that an Accept parameter names, the most binding first. */
function valuesOfParameter(description: Description, parameters: JsonObject[]): string[] {
  const parameter = parameters.findLast((each) => parameterKey(each.in, each.name) === "header accept");
  if (!parameter) return [];
  const schema = asObject(followOrSkip(description, parameter.schema, "response"));
  const stated = [schema.const, schema.default].filter(isAccept);
  if (stated.length > 0) return stated;
  const examples = [parameter.examples, schema.examples].flatMap((listed) => Object.values(listed ?? {}));
  return [
    ...[parameter.example, parameter["x-example"], schema.example],
    ...examples.map((example) => asObject(example).value ?? example),
    ...asArray(schema.enum),
  ].filter(isAccept);
}

/** Prefers JSON. `stated` is from an Accept parameter, and `offered` from the first response for success. */
function chooseAccept(stated: string[], offered: string[], elsewhere: string[]): string {
  const isPreferred = (type: string) => type === "application/json" || (isJsonMediaType(type) && isVersioned(type));
  const json =
    stated.find((value) => asksForJson(value) && isParticular(value)) ??
    offered.find(isPreferred) ??
    offered.find(isJsonMediaType);
  if (json) return json;
  const particular = stated.some(asksForJson) ? undefined : stated.find(isParticular);
  if (particular) return particular;
  // Some systems describe a file instead of sending it if JSON is asked for first.
  if (offered.length > 0) return `${offered.join(", ")}, */*;q=0.5`;
  if (elsewhere.find(isPreferred) === "application/json") return ACCEPT_ANYTHING;
  const own = elsewhere.filter(isOwnType);
  return own.find(isPreferred) ?? own.find(isJsonMediaType) ?? own.find(isVersioned) ?? ACCEPT_ANYTHING;
}

function readFields({ description, outputs, responseFields }: Reading, media: unknown): DeclaredField[] {
  const written = asObject(followOrSkip(description, media, "response")).schema;
  const key = JSON.stringify(written);
  const known = responseFields.get(key);
  if (known) return known;
  try {
    const { schema, defs } = outputs.read(written);
    const fields = declaredFields(schema, defs);
    responseFields.set(key, fields);
    return fields;
  } catch (error) {
    // The real response decides the output's shape, so a faulty response schema does not make the operation unusable.
    if (error instanceof Unsupported) return [];
    throw error;
  }
}

export interface ResponseParts {
  parameters: JsonObject[];
  responses?: unknown;
  /** Swagger's media types, which hold even for a response that has no schema. */
  produces?: string[];
}

export function readResponses(reading: Reading, { parameters, responses, produces = [] }: ResponseParts) {
  const { description } = reading;
  const { listed, fallback } = successes(description, responses);
  const all = [...listed, ...fallback];
  const offered = typesOf(listed[0]);
  const elsewhere = [...all.flatMap(typesOf), ...produces.filter(isExactType)];
  const accept = chooseAccept(valuesOfParameter(description, parameters), offered, elsewhere);
  const described = offered.includes(accept) ? accept : offered.find(isJsonMediaType);
  return {
    accept,
    fields: described && isJsonMediaType(described) ? readFields(reading, asObject(listed[0]?.content)[described]) : [],
    headers: declaredHeaders(all.flatMap(({ headers }) => Object.keys(asObject(headers)))),
  };
}
