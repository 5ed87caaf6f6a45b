// A secret is never in the files. Variables are read only where a secret belongs, and their values are never printed.
import { type ConfiguredEndpoint, VARIABLE } from "../../actions/configuration/schema.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";

type Replace = (value: unknown, path: string, mustBeVariable: boolean) => unknown;

function replaceIn(object: JsonObject | null, keys: string[], path: string, replace: Replace): JsonObject | null {
  const present = keys.filter((key) => object?.[key] !== undefined);
  const replaced = present.map((key) => [key, replace(object?.[key], `${path}.${key}`, key !== "username")]);
  return object && { ...object, ...Object.fromEntries(replaced) };
}

/** The endpoint's own fields, with whatever `replace` gives at each place where a secret may be. */
function withSecrets(endpoint: ConfiguredEndpoint, replace: Replace) {
  const { address, credential, tls, proxy, fixedParameters, settings } = endpoint;
  const plain = replaceIn(
    credential,
    ["token", "username", "password", "value", "clientSecret"],
    "credential",
    replace,
  );
  const headers = asArray(credential?.headers).map((header, index) =>
    replaceIn(asObject(header), ["value"], `credential.headers.${index}`, replace),
  );
  const isOpenProxy = proxy === null || (!proxy.includes("@") && !VARIABLE.test(proxy));
  return {
    address,
    credential: headers.length > 0 ? { ...plain, headers } : plain,
    tls: replaceIn(tls, ["key"], "tls", replace),
    proxy: isOpenProxy ? proxy && (URL.parse(proxy)?.origin ?? proxy) : replace(proxy, "proxy", true),
    fixedParameters,
    settings,
  };
}

const variableOf = (value: unknown): string | undefined =>
  typeof value === "string" ? VARIABLE.exec(value)?.[1] : undefined;

export const resolved = (endpoint: ConfiguredEndpoint) =>
  withSecrets(endpoint, (value) => (variableOf(value) ? process.env[variableOf(value) ?? ""] : value));

/** For comparing with the server's, whose secrets cannot be known. */
export const masked = (endpoint: ConfiguredEndpoint) => withSecrets(endpoint, () => "(secret)");

export function secretsIn(endpoint: ConfiguredEndpoint) {
  const found: { path: string; variable: string | undefined; mustBeVariable: boolean }[] = [];
  withSecrets(endpoint, (value, path, mustBeVariable) =>
    found.push({ path, variable: variableOf(value), mustBeVariable }),
  );
  return found;
}
