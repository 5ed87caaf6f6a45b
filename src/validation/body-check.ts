// A description can be wrong about the body that its own system takes. Where a person has relaxed an operation's body
// check, any body that can be encoded passes. The parameters are checked as before.
import type { Connection } from "../catalog/connections.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Definition } from "../kinds/definition.ts";
import { HOW_TO_GET_A_HANDLE } from "../kinds/files/handles.ts";
import { takesOnlyFileAt } from "../kinds/files/input.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { keysOfPath } from "../platform/field-paths.ts";
import { asArray, asObject, type JsonObject, valueAtKeys } from "../platform/json.ts";
import { whyInputIsInvalid } from "./input.ts";

const GUIDE_ONLY = "Not checked against the description, which is only a guide here. The body is sent as given.";

/** Returns the schema that a body must meet once the check is relaxed, or undefined if there is nothing to relax. */
export const encodableBodyOf = (connection: Connection, definition: Definition | null): JsonObject | undefined =>
  definition ? connectorOf(connection).encodableBody?.(definition) : undefined;

/** Returns the input schema with another schema for its body, which becomes optional. */
export const withBody = (schema: JsonObject, body: JsonObject): JsonObject => ({
  ...schema,
  properties: { ...asObject(schema.properties), body },
  required: asArray(schema.required).filter((key) => key !== "body"),
});

/** Returns a caller's schema that accepts every encodable body, and still shows the described one. */
export function withBodyAsGuide(schema: JsonObject, encodable: JsonObject): JsonObject {
  const { body } = asObject(schema.properties);
  const anyBody = encodable.type ? { type: encodable.type } : {};
  return body === undefined ? schema : withBody(schema, { description: GUIDE_ONLY, anyOf: [body, anyBody] });
}

const relaxedSchemas = new WeakMap<JsonObject, JsonObject>();

/** It is the same object each time, so it is compiled only once. */
function relaxedSchemaOf(schema: JsonObject, encodable: JsonObject): JsonObject {
  // Some servers let a body's `_method` replace the request's method, which would make this another operation.
  const properties = { ...asObject(encodable.properties), _method: false };
  const relaxed = relaxedSchemas.get(schema) ?? withBody(schema, { ...encodable, properties });
  relaxedSchemas.set(schema, relaxed);
  return relaxed;
}

const keysOfIssues = (refusal: Refusal) =>
  asArray(refusal?.data.issues).map((issue) => keysOfPath(String(asObject(issue).path)));

const isAboutBody = (refusal: Refusal) => keysOfIssues(refusal).some(([first]) => first === "body");

const lacksFile = (refusal: Refusal, schema: JsonObject, input: JsonObject) =>
  keysOfIssues(refusal).some((keys) => valueAtKeys(input, keys) == null && takesOnlyFileAt(schema, keys));

interface Checked {
  connection: Connection;
  operation: Pick<Operation, "definition" | "bodyCheck">;
  /** The operation's input schema at the endpoint that is called. */
  schema: JsonObject;
  /** The operation's page in the console. */
  pageUrl(): string;
}

/** Throws unless the operation takes this input. `isBodyUnchecked` means that only its relaxed check does. */
export function checkOperationInput(
  { connection, operation, schema, pageUrl }: Checked,
  input: JsonObject,
): { isBodyUnchecked: boolean } {
  const strict = whyInputIsInvalid(schema, input);
  if (!strict) return { isBodyUnchecked: false };
  const encodable = encodableBodyOf(connection, operation.definition);
  if ((!encodable || operation.bodyCheck !== "relaxed") && lacksFile(strict, schema, input))
    throw new CountersignError(strict.code, `${strict.message} It takes a file. ${HOW_TO_GET_A_HANDLE}.`, strict.data);
  if (!encodable) throw strict;
  const relaxed = whyInputIsInvalid(relaxedSchemaOf(schema, encodable), input);
  if (operation.bodyCheck === "relaxed") {
    if (relaxed) throw relaxed;
    return { isBodyUnchecked: true };
  }
  if (relaxed && (isAboutBody(relaxed) || !isAboutBody(strict))) throw strict;
  const message = `${strict.message} If the description is wrong about the body, an Admin can relax this operation's body check: ${pageUrl()}`;
  throw new CountersignError(strict.code, message, { ...strict.data, pageUrl: pageUrl() });
}
