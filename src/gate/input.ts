import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { z } from "zod";
import type { Operation } from "../catalog/operations.ts";
import type { Definition } from "../connectors/connector.ts";
import { mapLargeIntegers } from "../connectors/json-schema.ts";
import { CountersignError, type InputIssue, invalidInput, messageOf } from "../platform/errors.ts";
import { text } from "../platform/input.ts";
import { asObject, type JsonObject } from "../platform/json.ts";

const operationIdSchema = text(200)
  .min(1)
  .describe(
    "Your own id for this write. Repeating the call with the same id and input returns the same write, not a second one.",
  );

const validators = new WeakMap<Definition, ValidateFunction>();

function validatorOf(definition: Definition): ValidateFunction {
  let validate = validators.get(definition);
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
    validate = ajv.compile(definition.inputSchema);
  } catch (error) {
    throw new CountersignError(
      "invalid_description",
      `This operation's input schema is faulty (${messageOf(error)}). An Admin can redefine it.`,
    );
  }
  validators.set(definition, validate);
  return validate;
}

function issueOf({ instancePath, keyword, params, message = "is not valid" }: ErrorObject): InputIssue {
  const at = (...last: string[]) => [...instancePath.split("/").slice(1), ...last].join(".");
  if (keyword === "required") return { path: at(params.missingProperty), message: "is required" };
  if (keyword === "additionalProperties")
    return { path: at(params.additionalProperty), message: "is not an input of this operation" };
  if (keyword === "enum")
    return { path: at(), message: `must be one of ${JSON.stringify(params.allowedValues.slice(0, 20))}` };
  return { path: at(), message };
}

export function checkInput(definition: Definition, input: JsonObject): void {
  const validate = validatorOf(definition);
  if (!validate(mapLargeIntegers(input, definition.inputSchema, Number)))
    throw invalidInput((validate.errors ?? []).slice(0, 10).map(issueOf));
}

/** Parts the caller's own id for a write from the input that goes to the system. */
export function splitOperationId({ operationId, ...input }: JsonObject): {
  operationId: string | null;
  input: JsonObject;
} {
  const { data, error } = operationIdSchema.nullish().safeParse(operationId);
  if (error) throw invalidInput([{ path: "operationId", message: "must be text of 1 to 200 characters" }]);
  return { operationId: data ?? null, input };
}

const { $schema: _dialect, ...operationIdProperty } = z.toJSONSchema(operationIdSchema);

/** The input as a caller gives it. */
export function callerSchemaOf({ definition, class: operationClass }: Operation): JsonObject {
  const schema = definition?.inputSchema ?? {};
  if (operationClass === "read") return schema;
  return { ...schema, properties: { ...asObject(schema.properties), operationId: operationIdProperty } };
}
