// An operation's input schema as its caller sees it.

import type { Connection } from "../catalog/connections.ts";
import type { Endpoint } from "../catalog/endpoints.ts";
import type { Terms } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Definition } from "../kinds/definition.ts";
import { withFilesShown } from "../kinds/files/schema.ts";
import { connectorOf } from "../kinds/registry.ts";
import { jsonSchemaOf } from "../platform/input.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { encodableBodyOf, withBodyAsGuide } from "./body-check.ts";
import { idempotencyKeySchema, NEXT_PAGE } from "./control-inputs.ts";

const schemasByEndpoint = new WeakMap<Endpoint, WeakMap<Definition, JsonObject>>();

/** The schema without what the endpoint or a default supplies. It is the same object each time, so it is compiled only once. */
export function inputSchemaAt(connection: Connection, endpoint: Endpoint, definition: Definition): JsonObject {
  const cache = schemasByEndpoint.get(endpoint) ?? new WeakMap<Definition, JsonObject>();
  const schema =
    cache.get(definition) ?? connectorOf(connection).inputSchemaFor?.(definition, endpoint) ?? definition.inputSchema;
  schemasByEndpoint.set(endpoint, cache.set(definition, schema));
  return schema;
}

const PAGING = { [NEXT_PAGE]: { type: "string", description: "Only from the nextInput of an earlier answer" } };
const IDEMPOTENCY = { operationId: jsonSchemaOf(idempotencyKeySchema, "input") };

/** The input schema that a caller with these terms must meet. A relaxed body's described schema is only a guide. */
export function callerSchemaOf(
  connection: Connection | undefined,
  operation: Operation,
  terms: Terms = {},
): JsonObject {
  const schema = schemaUnderTerms(terms, withOwnFields(connection, operation));
  const encodable =
    connection && operation.bodyCheck === "relaxed" && encodableBodyOf(connection, operation.definition);
  return encodable ? withBodyAsGuide(schema, encodable) : schema;
}

/** The input schema for the Live environment, with Countersign's own fields (`operationId`, `_nextPage`) added. */
function withOwnFields(connection: Connection | undefined, operation: Operation): JsonObject {
  const { definition } = operation;
  const schema = connection && definition ? withFilesShown(inputSchemaAt(connection, connection.live, definition)) : {};
  const connector = connection && connectorOf(connection);
  const added = operation.class === "read" ? connector?.hasPaging && PAGING : IDEMPOTENCY;
  const needsKey = operation.money && connector?.guards && !definition?.classPerCall;
  return {
    ...schema,
    properties: { ...asObject(schema.properties), ...added },
    ...(needsKey && { required: [...asArray(schema.required), "operationId"] }),
  };
}

/**
 * Applies a grant's terms to a schema: fixed arguments are removed, and the description quotes the narrowing schema.
 */
export function schemaUnderTerms(
  { fixed = {}, narrow }: Terms,
  schema: JsonObject,
  defs = asObject(schema.$defs),
): JsonObject {
  const narrowed = narrow && { description: `The input must also meet this schema: ${JSON.stringify(narrow)}` };
  if (Object.keys(fixed).length === 0) return { ...schema, ...narrowed };
  const { $ref, ...own } = schema;
  const resolved = { ...asObject(defs[String($ref).replace("#/$defs/", "")]), ...own };
  const isFixed = (key: unknown) => Object.hasOwn(fixed, String(key)) && !isObject(fixed[String(key)]);
  const remaining = Object.entries(asObject(resolved.properties)).filter(([key]) => !isFixed(key));
  return {
    ...resolved,
    ...narrowed,
    properties: Object.fromEntries(
      remaining.map(([key, inner]) => [
        key,
        isObject(fixed[key]) ? schemaUnderTerms({ fixed: fixed[key] }, asObject(inner), defs) : inner,
      ]),
    ),
    required: asArray(resolved.required).filter((key) => !isFixed(key)),
  };
}
