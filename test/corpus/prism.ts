// Builds requests for a sample of operations, and has Prism check each against the original description.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import prism from "@stoplight/prism-http";
import { load } from "js-yaml";
import pino from "pino";
import { readRoute } from "../../src/kinds/api/description/list.ts";
import { prepare } from "../../src/kinds/api/prepare.ts";
import { isObject } from "../../src/platform/json.ts";
import { checkInput } from "../../src/validation/input.ts";
import { sampleOf } from "./sample.ts";

const SAMPLED = 40;
const DESTINATION = { address: "https://system.test", credential: null, fixedParameters: [] };
const SETTINGS = {
  validateRequest: true,
  validateResponse: false,
  checkSecurity: false,
  errors: true,
  mock: { dynamic: false },
};

/** Prism takes minutes over all of a large description, so it is given one operation and what its request refers to. */
function excerpt(description, path, method) {
  const { openapi, swagger, info, consumes } = description;
  const item = description.paths[path];
  const operation = { ...item[method], responses: { 204: { description: "Valid" } }, callbacks: undefined };
  const part = {
    openapi,
    swagger,
    info,
    consumes,
    paths: { [path]: { parameters: item.parameters, [method]: operation } },
  };
  const referencesIn = (node) =>
    [...JSON.stringify(node ?? null).matchAll(/"\$ref":"#\/([^"]+)"/g)].map(([, pointer]) => pointer);
  const pointers = new Set(referencesIn(part));
  for (const pointer of pointers) {
    const keys = decodeURIComponent(pointer)
      .split("/")
      .map((key) => key.replaceAll("~1", "/"));
    const target = keys.reduce((node, key) => node?.[key], description);
    keys.slice(0, -1).reduce((node, key) => Object.assign(node, { [key]: node[key] ?? {} })[key], part)[keys.at(-1)] =
      structuredClone(target);
    for (const next of referencesIn(target)) pointers.add(next);
  }
  return JSON.parse(JSON.stringify(part));
}

export const operationsAt = (description, path, method) =>
  prism.getHttpOperationsFromSpec(excerpt(description, path, method.toLowerCase()));

export async function complaintsOf(operations, { method, url, headers, body }, basePath) {
  const { pathname, searchParams } = new URL(url);
  const query = Object.fromEntries(
    [...searchParams.keys()].map((name) => {
      const values = searchParams.getAll(name);
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
  const request = {
    method: method.toLowerCase(),
    url: { path: pathname.slice(basePath.length), query },
    headers: { ...headers, accept: "*/*", "content-length": String(body?.length ?? 0) },
    body: /json/.test(headers["content-type"]) ? JSON.parse(body) : body || undefined,
  };
  const { left, right } = await prism
    .createInstance(SETTINGS, { logger: pino({ enabled: false, customLevels: { success: 12 } }) })
    .request(request, operations)();
  const found = left ? (left.additional?.validation ?? [left]) : right.validations.input;
  return found.filter(({ severity }) => !severity || severity === "Error").map(({ message }) => message);
}

/** Complaints that come from what Prism cannot do, and say nothing of the request. They are counted apart. */
function isPrismsLimit(complaint, { headers, body = "" }, input) {
  // It does not know that an object in the query is exploded by default, and so looks for its name.
  const [, missed] = /^Request query must have required property '(.+)'/.exec(complaint) ?? [];
  if (missed) return Object.entries(input).some(([name, value]) => name.toLowerCase() === missed && isObject(value));
  // Overlapping alternatives: a JSON body is the sample itself.
  if (/json/.test(headers["content-type"])) return complaint.endsWith("must match exactly one schema in oneOf");
  if (!/urlencoded/.test(headers["content-type"])) return false;
  const names = [...new URLSearchParams(body).keys()];
  // In a form it reads a list of objects only as JSON, whatever the field's style.
  if (complaint === "Invalid content type") return names.some((name) => name.includes("[0]["));
  // It makes up an empty object for each nested one that was left out, and then misses its fields.
  const [, path] = /^Request body property (\S+) must have required property/.exec(complaint) ?? [];
  return path !== undefined && !names.some((name) => name.startsWith(`${path.replace(/\.([^.]+)/g, "[$1]")}[`));
}

function accepts(schema, input) {
  try {
    checkInput(schema, input);
    return true;
  } catch {
    return false;
  }
}

/** Prism silently passes everything under a schema that it cannot compile, as with `nullable` and no type beside it. */
const compilable = (description) =>
  JSON.parse(JSON.stringify(description), (_key, node) =>
    node?.nullable === true && !node.type ? { ...node, nullable: undefined } : node,
  );

export function readDescription(file) {
  const bytes = readFileSync(file);
  return compilable(load(String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes), { json: true }));
}

export async function checkWithPrism(file, callable) {
  const description = readDescription(file);
  const every = Math.ceil(callable.length / SAMPLED);
  const faults = [];
  const counts = { passed: 0, beyond: 0, unsampled: 0, caught: 0 };
  for (const { name, route, definition } of callable.filter((_operation, index) => index % every === 0)) {
    const { method, path } = readRoute(route);
    const operations = await operationsAt(description, path, method);
    const { inputSchema, call } = definition;
    const ask = (request) => complaintsOf(operations, request, call.basePath);
    for (const optional of [0, 2]) {
      const input = sampleOf(inputSchema, inputSchema.$defs ?? {}, optional);
      if (!accepts(inputSchema, input)) {
        counts.unsampled++;
        continue;
      }
      const request = prepare(definition, input, DESTINATION);
      const complaints = await ask(request);
      if (complaints.length === 0) counts.passed++;
      else if (complaints.every((complaint) => isPrismsLimit(complaint, request, input))) counts.beyond++;
      else faults.push(`${name}: ${complaints.slice(0, 3).join("; ")}`);
      // The same request in a wrong media type shows that Prism is really looking.
      if (
        request.body &&
        (await ask({ ...request, headers: { ...request.headers, "content-type": "audio/ogg" } })).length > 0
      )
        counts.caught++;
    }
  }
  if (counts.passed === 0 || counts.caught === 0) faults.push("Prism passed no request, or refused no spoiled one.");
  return {
    ...counts,
    faults,
    summary: `Prism passed ${counts.passed} requests and could not judge ${counts.beyond}; ${counts.unsampled} had no sample input.`,
  };
}
