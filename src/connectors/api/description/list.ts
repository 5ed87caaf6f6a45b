import { messageOf } from "../../../platform/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import type { Candidate, Destination, Listing, OperationClass } from "../../connector.ts";
import { operationName } from "./names.ts";
import { type Reading, readOperation } from "./operation.ts";
import { follow } from "./references.ts";
import { schemaReader } from "./schemas.ts";
import { basePathOf } from "./servers.ts";

export const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"] as const;

const MAX_SUMMARY = 200;
const MAX_DESCRIPTION = 2000;

export const startingClass = (method: string): OperationClass =>
  method === "GET" || method === "HEAD" ? "read" : "high";

const prose = (value: unknown, max: number) =>
  typeof value === "string"
    ? value
        .replace(/[\0\r]/g, "")
        .trim()
        .slice(0, max)
        .toWellFormed()
    : "";

export const readingOf = (description: JsonObject, destination: Destination, { jsonDepth }: Limits): Reading => ({
  description,
  destination,
  inputs: schemaReader(description, "readOnly", jsonDepth),
  outputs: schemaReader(description, "writeOnly", jsonDepth),
});

function candidatesAt(reading: Reading, path: string, item: JsonObject, basePath: string): Candidate[] {
  return METHODS.flatMap((method): Candidate[] => {
    const operation = item[method.toLowerCase()];
    if (!isObject(operation)) return [];
    const about = {
      name: operationName(prose(operation.operationId, MAX_SUMMARY), method, path),
      route: prose(`${method} ${path}`, MAX_DESCRIPTION),
      summary: prose(operation.summary, MAX_SUMMARY),
      description: prose(operation.description, MAX_DESCRIPTION),
      class: startingClass(method),
    };
    try {
      const definition = readOperation(reading, {
        method,
        path,
        basePath: basePathOf(operation.servers ?? item.servers, reading.destination.address) ?? basePath,
        parameters: [...asArray(item.parameters), ...asArray(operation.parameters)],
        requestBody: operation.requestBody,
        responses: operation.responses,
      });
      return [{ ...about, definition, unsupported: null }];
    } catch (error) {
      return [{ ...about, definition: null, unsupported: prose(messageOf(error), MAX_DESCRIPTION) }];
    }
  });
}

export function listOperations(
  description: JsonObject,
  destination: Destination,
  limits: Limits,
): Omit<Listing, "url" | "served"> {
  const reading = readingOf(description, destination, limits);
  const basePath = basePathOf(description.servers, destination.address) ?? "";
  const warnings: string[] = [];
  const candidates = Object.entries(asObject(description.paths)).flatMap(([path, item]) => {
    try {
      return path.startsWith("x-") ? [] : candidatesAt(reading, path, asObject(follow(description, item)), basePath);
    } catch (error) {
      warnings.push(`${path} was left out. ${messageOf(error)}`);
      return [];
    }
  });
  if (candidates.length === 0) warnings.push("The description lists no operations.");
  const title = prose(asObject(description.info).title, MAX_SUMMARY);
  return { title, basePath, complete: warnings.length === 0, candidates, warnings };
}
