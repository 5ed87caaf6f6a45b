// The general request. A barred route is refused however it is written, and an allowed route only passes if written
// exactly.

import { z } from "zod";
import { CountersignError, invalidField } from "../../../platform/errors.ts";
import { jsonNumber, jsonObject, text } from "../../../platform/input.ts";
import { asObject, isObject, mapValues } from "../../../platform/json.ts";
import { refuse } from "../method.ts";
import type { Answer } from "../provider.ts";
import { matchRoute, type Route } from "../routes.ts";
import { get, ifFound } from "./lookups.ts";
import { contact } from "./records.ts";
import { allowed, barred } from "./routes.ts";
import { general } from "./settings.ts";
import { checkNewPartRate } from "./tax-guards.ts";

const input = z.strictObject({
  method: z
    .string()
    .regex(/^[A-Za-z]{3,7}$/, "must be GET, POST, PUT or DELETE")
    .toUpperCase(),
  path: text(500)
    .transform((path) => path.replace(/^\/?/, "/"))
    .describe("Such as /Part/12"),
  query: z.record(z.string(), z.union([z.string(), jsonNumber, z.boolean()])).optional(),
  body: jsonObject.optional().describe("Sent as JSON"),
});
type Input = z.output<typeof input>;

function barredError({ leftToPerson, method }: Route): CountersignError {
  if (method)
    return new CountersignError("use_builtin", `Use sevdesk.${method} for this write: it has the guards.`, {
      method: `sevdesk.${method}`,
    });
  const what = leftToPerson ?? "It changes the books and no method covers it, so do it in sevDesk itself.";
  return new CountersignError("left_to_person", `This step is left to a person. ${what}`, { provider: "sevdesk" });
}

const isExactly = (line: string, { match }: Route) =>
  new RegExp(`^${match.replaceAll("{id}", "[1-9]\\d*")}$`).test(line);

function classOf({ method, path, query = {}, body }: Input) {
  const url = new URL(`https://sevdesk.invalid${path}`);
  for (const [name, value] of Object.entries(query)) url.searchParams.append(name, String(value));
  const routed = { method, url: url.href, body: JSON.stringify(body) };
  const bar = matchRoute(barred, routed);
  if (bar) throw barredError(bar);

  const exact = allowed.filter((route) => isExactly(`${method} ${path}`, route));
  const route = matchRoute(exact, routed);
  if (!route?.method || !route.class)
    throw refuse("This route is not on sevdesk.request's allow-list. Write the route exactly as the manual lists it.");
  // A field name such as _method could turn the request into a different one.
  const odd = Object.keys({ ...query, ...body }).find((name) => !/^[A-Za-z][\w[\]]*$/.test(name));
  if (odd !== undefined) throw invalidField(odd, "is not a valid sevDesk field name");
  if (method === "GET" && body) throw invalidField("body", "is not allowed with GET");
  if (method !== "GET" && url.search) throw invalidField("query", "is only for a GET. A write's fields go in body");
  return { class: route.class };
}

/** Reduces users and accounts to their ids, because `embed` can pull in a whole user, including mail settings. */
function withoutPrivate(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrivate);
  if (!isObject(value)) return value;
  const { id, objectName } = value;
  return objectName === "SevUser" || objectName === "SevClient" ? { id, objectName } : mapValues(value, withoutPrivate);
}

const publicOutput = ({ json }: Answer) => withoutPrivate(z.looseObject({}).parse(json));

const VERBS: Record<string, string> = { POST: "Create a", PUT: "Change", DELETE: "Delete" };

// These writes carry no marker, so a lost response cannot be checked, and the write stays unknown.
export const request = general({
  summary: "Make another request, from an allow-list",
  description:
    "It reads or writes by its route, and gives sevDesk's own answer. A list needs limit and offset in query.",
  input,
  output: z.unknown(),
  seen: z.object({}),
  classOf,
  async run(given, { look }) {
    if (classOf(given).class !== "read") throw new Error("A write was run as a read.");
    return publicOutput(await look({ path: given.path, query: given.query }));
  },
  async plan(given, { look }) {
    classOf(given);
    const { method, path, body } = given;
    if (method === "POST" && path === "/Part") await checkNewPartRate(look, body?.taxRate);
    const [, name = "", id] = path.split("/");
    const stored = id && method !== "POST" ? await ifFound(get(look, name, id, contact)) : undefined;
    const kind = name.replace(/\B[A-Z]/g, " $&").toLowerCase();
    const which = method === "POST" ? "" : ` ${id}${stored?.name ? `, ${stored.name},` : ""}`;
    return {
      sentence: `${VERBS[method]} ${kind}${which} in sevDesk`,
      facts: Object.entries(asObject(body)).map(([label, value]): [string, string] => [
        label,
        typeof value === "string" ? value : JSON.stringify(value),
      ]),
      steps: [{ method, path, json: body }],
      seen: {},
    };
  },
  result: publicOutput,
});
