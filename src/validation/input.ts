import { Ajv2020, type ErrorObject, type ValidateFunction } from "ajv/dist/2020.js";
import { withIntegersTyped } from "../kinds/json-schema.ts";
import { CountersignError, type InputIssue, invalidInput, messageOf, type Refusal } from "../platform/errors.ts";
import { pathOfKeys } from "../platform/field-paths.ts";
import type { JsonObject } from "../platform/json.ts";
import {
  comparableDouble,
  DECIMAL_PATTERN,
  holdsLongNumber,
  isLargeInteger,
  type LongNumber,
  mapLongNumbers,
} from "../platform/numbers.ts";
import { validateWithTimeout } from "./patterns.ts";

const validators = new WeakMap<JsonObject, ValidateFunction>();

function compileValidator(schema: JsonObject): ValidateFunction {
  let validate = validators.get(schema);
  if (validate) return validate;
  // An Ajv instance keeps everything that it has compiled. With one instance per schema, both are freed together.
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

/** The error of an `if` only says that one of its branches failed, and that branch has errors of its own. */
export const causesAmong = (errors: ErrorObject[] | null | undefined): ErrorObject[] =>
  (errors ?? []).filter(({ keyword }) => keyword !== "if");

/** Converts one of Ajv's errors to a path and a message for the caller. */
export function toInputIssue({ instancePath, keyword, params, message = "is not valid" }: ErrorObject): InputIssue {
  const keys = instancePath
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const at = (...last: string[]) => pathOfKeys([...keys, ...last]);
  if (keyword === "required") return { path: at(params.missingProperty), message: "is required" };
  if (keyword === "additionalProperties")
    return { path: at(params.additionalProperty), message: "is not an input of this operation" };
  if (keyword === "false schema") return { path: at(), message: "must be left out" };
  if (params.pattern === DECIMAL_PATTERN)
    return { path: at(), message: "must be a number such as 1234.50, with no comma" };
  if (keyword === "const") return { path: at(), message: `must be ${JSON.stringify(params.allowedValue)}` };
  if (keyword === "enum")
    return { path: at(), message: `must be one of ${JSON.stringify(params.allowedValues.slice(0, 20))}` };
  return { path: at(), message };
}

/** Ajv knows only doubles. The large integers in a schema were rounded when it was read, so the input's are rounded too. */
const roundForAjv = (long: LongNumber) => (isLargeInteger(long.digits) ? Number(long) : comparableDouble(long));

/** Throws `invalid_input`, naming the fields, unless the input meets the schema. */
export function checkInput(schema: JsonObject, input: JsonObject): void {
  const validate = compileValidator(schema);
  const typed = withIntegersTyped(input, schema);
  if (!validateWithTimeout(validate, holdsLongNumber(typed) ? mapLongNumbers(typed, roundForAjv) : typed))
    throw invalidInput(causesAmong(validate.errors).slice(0, 10).map(toInputIssue));
}

/** Returns what `checkInput` would throw. */
export function whyInputIsInvalid(schema: JsonObject, input: JsonObject): Refusal {
  try {
    checkInput(schema, input);
    return undefined;
  } catch (error) {
    if (error instanceof CountersignError) return error;
    throw error;
  }
}
