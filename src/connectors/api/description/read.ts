import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";

const invalid = (message: string) => new CountersignError("invalid_description", message);

async function parse(text: string, limits: Limits): Promise<unknown> {
  const start = text.trimStart();
  if (start === "") throw invalid("The description is empty.");
  if (start.startsWith("<"))
    throw invalid("This is a web page, not a description. Give the URL of the JSON or YAML file itself.");
  const format = start.startsWith("{") ? "JSON" : "YAML";
  try {
    if (format === "JSON") return parseJson(start, limits.jsonDepth);
    const yaml = await import("yaml");
    return yaml.parse(text, { merge: true, uniqueKeys: false, logLevel: "error" });
  } catch (error) {
    throw invalid(`The description is not valid ${format}: ${messageOf(error).split("\n")[0]}`);
  }
}

/** Reads JSON or YAML into an OpenAPI 3 description. Swagger 2.0 is upgraded. */
export async function readDescription(text: string, limits: Limits): Promise<JsonObject> {
  const description = await parse(text, limits);
  if (isObject(description) && /^3(\.|$)/.test(String(description.openapi))) return description;
  // Unquoted in YAML, 2.0 is the number 2.
  if (!isObject(description) || !/^2(\.0)?$/.test(String(description.swagger))) {
    throw invalid('This is not an OpenAPI description: it has neither "openapi: 3.x" nor "swagger: 2.0" at its top.');
  }
  const { upgradeFromTwoToThree } = await import("@scalar/openapi-upgrader/2.0-to-3.0");
  try {
    return upgradeFromTwoToThree({ ...description, swagger: "2.0" });
  } catch (error) {
    throw invalid(`The Swagger 2.0 description could not be read: ${messageOf(error)}`);
  }
}
