// A secret is never in the files. Variables are read only where a secret belongs, and their values are never printed.
import { type ConfiguredEndpoint, VARIABLE } from "../../configuration/schema.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";

type Replace = (value: unknown, path: string, mustBeVariable: boolean) => unknown;

function replaceFields(object: JsonObject | null, keys: string[], path: string, replace: Replace): JsonObject | null {
  const present = keys.filter((key) => object?.[key] !== undefined);
  const replaced = present.map((key) => [key, replace(object?.[key], `${path}.${key}`, key !== "username")]);
  return object && { ...object, ...Object.fromEntries(replaced) };
}

/** Returns the endpoint's fields, with each value that may be a secret replaced by the result of `replace`. */
function mapSecrets(endpoint: ConfiguredEndpoint, replace: Replace) {
  const { address, credential, tls, proxy, fixedParameters, settings } = endpoint;
  const plain = replaceFields(
    credential,
    ["token", "username", "password", "value", "clientSecret"],
    "credential",
    replace,
  );
  const headers = asArray(credential?.headers).map((header, index) =>
    replaceFields(asObject(header), ["value"], `credential.headers.${index}`, replace),
  );
  const isOpenProxy = proxy === null || (!proxy.includes("@") && !VARIABLE.test(proxy));
  return {
    address,
    credential: headers.length > 0 ? { ...plain, headers } : plain,
    tls: replaceFields(tls, ["key"], "tls", replace),
    proxy: isOpenProxy ? proxy && (URL.parse(proxy)?.origin ?? proxy) : replace(proxy, "proxy", true),
    fixedParameters,
    settings,
  };
}

const variableOf = (value: unknown): string | undefined =>
  typeof value === "string" ? VARIABLE.exec(value)?.[1] : undefined;

/** Returns the endpoint with each variable replaced by its value from the environment. */
export const resolveVariables = (endpoint: ConfiguredEndpoint) =>
  mapSecrets(endpoint, (value) => (variableOf(value) ? process.env[variableOf(value) ?? ""] : value));

/** Returns the endpoint with its secrets masked, for comparing with the server's, whose secrets cannot be read. */
export const maskSecrets = (endpoint: ConfiguredEndpoint) => mapSecrets(endpoint, () => "(secret)");

/** Lists the fields that may hold a secret, and the variable that each names. */
export function listSecrets(endpoint: ConfiguredEndpoint) {
  const found: { path: string; variable: string | undefined; mustBeVariable: boolean }[] = [];
  mapSecrets(endpoint, (value, path, mustBeVariable) =>
    found.push({ path, variable: variableOf(value), mustBeVariable }),
  );
  return found;
}
