import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import type { Connection } from "../catalog/connections.ts";
import type { Endpoint } from "../catalog/endpoints.ts";
import type { Operation } from "../catalog/operations.ts";
import { integrationOf } from "../catalog/providers.ts";
import type { Definition } from "../kinds/connector.ts";
import { withIntegersTyped } from "../kinds/json-schema.ts";
import { connectors } from "../kinds/registry.ts";
import { CountersignError, type InputIssue, invalidInput, messageOf } from "../platform/errors.ts";
import { jsonSchemaOf, text } from "../platform/input.ts";
import { asArray, asObject, type JsonObject } from "../platform/json.ts";
import {
  DECIMAL_PATTERN,
  doubleFor,
  holdsLongNumber,
  isLargeInteger,
  type LongNumber,
  mapLongNumbers,
  withoutLongNumbers,
} from "../platform/numbers.ts";
import { NEXT_PAGE, nextPageProperty } from "./next-page.ts";
import { passesInTime } from "./patterns.ts";
import type { Place } from "./target.ts";

const operationIdSchema = text(200)
  .min(1)
  .describe(
    "Your own id for this write. Repeating the call with the same id and input returns the same write, not a second one.",
  );

const validators = new WeakMap<JsonObject, ValidateFunction>();
const schemas = new WeakMap<Endpoint, WeakMap<Definition, JsonObject>>();

/** What is left for the caller to give. It is the same object each time, so its validator is compiled once. */
export function inputSchemaOf({ connection, endpoint }: Place, definition: Definition): JsonObject {
  if (endpoint.fixedParameters.length === 0) return definition.inputSchema;
  const known = schemas.get(endpoint) ?? new WeakMap<Definition, JsonObject>();
  const schema =
    known.get(definition) ??
    connectors[connection.kind].inputSchemaFor?.(definition, endpoint) ??
    definition.inputSchema;
  schemas.set(endpoint, known.set(definition, schema));
  return schema;
}

function validatorOf(schema: JsonObject): ValidateFunction {
  let validate = validators.get(schema);
  if (validate) return validate;
  // An instance keeps all that it has compiled, so each definition has its own and takes it along when it goes.
  const ajv = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    allErrors: true,
    ownProperties: true,
    logger: false,
  });
  try {
    validate = ajv.compile(schema);
  } catch (error) {
    throw new CountersignError(
      "invalid_description",
      `This operation's input schema is faulty (${messageOf(error)}). An Admin can redefine it.`,
    );
  }
  validators.set(schema, validate);
  return validate;
}

export function issueOf({ instancePath, keyword, params, message = "is not valid" }: ErrorObject): InputIssue {
  const at = (...last: string[]) => [...instancePath.split("/").slice(1), ...last].join(".");
  if (keyword === "required") return { path: at(params.missingProperty), message: "is required" };
  if (keyword === "additionalProperties")
    return { path: at(params.additionalProperty), message: "is not an input of this operation" };
  if (params.pattern === DECIMAL_PATTERN)
    return { path: at(), message: "must be a number such as 1234.50, with no comma" };
  if (keyword === "const") return { path: at(), message: `must be ${JSON.stringify(params.allowedValue)}` };
  if (keyword === "enum")
    return { path: at(), message: `must be one of ${JSON.stringify(params.allowedValues.slice(0, 20))}` };
  return { path: at(), message };
}

/** Ajv knows only doubles. A description's own large integers were rounded when it was read, so these are rounded alike. */
const checkedAs = (long: LongNumber) => (isLargeInteger(long.digits) ? Number(long) : doubleFor(long));

export function checkInput(schema: JsonObject, input: JsonObject): void {
  const validate = validatorOf(schema);
  const typed = withIntegersTyped(input, schema);
  if (!passesInTime(validate, holdsLongNumber(typed) ? mapLongNumbers(typed, checkedAs) : typed))
    throw invalidInput((validate.errors ?? []).slice(0, 10).map(issueOf));
}

/** Parts the caller's own id for a write from the input that goes to the system. */
export function splitOperationId({ operationId, ...input }: JsonObject): {
  operationId: string | null;
  input: JsonObject;
} {
  const { data, error } = operationIdSchema.nullish().safeParse(withoutLongNumbers(operationId));
  if (error) throw invalidInput([{ path: "operationId", message: "must be text of 1 to 200 characters" }]);
  return { operationId: data ?? null, input };
}

const operationIdProperty = jsonSchemaOf(operationIdSchema, "input");

/** The input as a caller gives it. */
export function callerSchemaOf(
  connection: Connection | undefined,
  { definition, class: operationClass, money }: Operation,
): JsonObject {
  const schema = connection && definition ? inputSchemaOf({ connection, endpoint: connection.live }, definition) : {};
  const extra =
    operationClass === "read"
      ? connection?.kind === "api" && { [NEXT_PAGE]: nextPageProperty }
      : { operationId: operationIdProperty };
  const needsId = money && connection && integrationOf(connection) && !definition?.classPerCall;
  return {
    ...schema,
    properties: { ...asObject(schema.properties), ...extra },
    ...(needsId && { required: [...asArray(schema.required), "operationId"] }),
  };
}
