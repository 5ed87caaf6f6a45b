// Parses one JSON or YAML file, within size and depth limits that also apply to expanded YAML aliases.
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { isObject, type JsonObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";

export const invalidDescription = (message: string) => new CountersignError("invalid_description", message);

export const looksLikeMarkup = (text: string): boolean => /^\s*</.test(text);

/** With its aliases expanded, a file may grow by this factor, or to `ALWAYS_ALLOWED` characters if that is more. */
const MAX_EXPANSION = 20;
const ALWAYS_ALLOWED = 1_000_000;

/** Keys that hold examples. No operation needs what their references point to. */
const EXAMPLE_KEY = /^(examples?|x-(ms-)?examples?|x-code-?samples)$/i;
const KEYED_BY_NAME = new Set(["properties", "schemas", "definitions", "parameters"]);

export interface Parsed {
  value: unknown;
  size: number;
  /** Whether the file has characters that could not be decoded. */
  garbled: boolean;
  /** Every object that has a `$ref`. */
  referrers: Set<JsonObject>;
  anchors: Map<string, JsonObject>;
}

function scanValue(value: unknown, text: string, { jsonDepth }: Limits): Parsed {
  const size = text.length;
  const parsed: Parsed = { value, size, garbled: text.includes("\uFFFD"), referrers: new Set(), anchors: new Map() };
  let budget = Math.max(size * MAX_EXPANSION, ALWAYS_ALLOWED);
  function visit(node: unknown, key: string, depth: number, needed: boolean) {
    budget -= 1 + key.length + (typeof node === "string" ? node.length : 0);
    if (budget < 0) {
      const message = `Its YAML aliases make the description more than ${MAX_EXPANSION} times larger. Use $ref for what repeats.`;
      throw new CountersignError("limit_exceeded", message);
    }
    if (typeof node !== "object" || node === null) return;
    if (depth >= jsonDepth)
      throw new CountersignError("limit_exceeded", `The description is nested more than ${jsonDepth} levels deep.`);
    if (Array.isArray(node)) for (const item of node) visit(item, "", depth + 1, needed);
    if (!isObject(node)) return;
    if (needed && typeof node.$ref === "string") parsed.referrers.add(node);
    if (typeof node.$anchor === "string") parsed.anchors.set(node.$anchor, node);
    for (const name in node)
      visit(node[name], name, depth + 1, needed && (KEYED_BY_NAME.has(key) || !EXAMPLE_KEY.test(name)));
  }
  visit(value, "", 0, true);
  return parsed;
}

async function parseYaml(text: string, { jsonDepth }: Limits): Promise<unknown> {
  const { loadAll, CORE_SCHEMA, mergeTag } = await import("js-yaml");
  // YAML forbids these control characters, but they turn up in text that was pasted into a description.
  const printable = text.replace(/[^\P{Cc}\t\n\r]/gu, " ");
  // The marker that replaces a redacted credential would be parsed as a list.
  const documents = loadAll(printable.replaceAll("[redacted]", "(redacted)"), {
    // The core schema keeps dates, and words such as "no", as strings.
    schema: CORE_SCHEMA.withTags(mergeTag),
    json: true,
    maxDepth: jsonDepth + 1,
    maxTotalMergeKeys: Math.max(text.length, 10_000),
  });
  return documents.find((document) => document !== null);
}

/** Advice for mistakes that the parser explains badly, in text that was copied from a web page or a chat. */
const COMMON_MISTAKES: [sign: RegExp, advice: string][] = [
  [/^```/, "It starts with a Markdown fence: remove that."],
  [/^\/[/*]/, "It starts with a comment, which JSON does not allow."],
  [/^\u00a0|:\u00a0/m, "It has a no-break space where a plain one belongs."],
];

/** Parses a file, or throws `invalid_description`. `what` names the file in error messages. */
export async function parseFile(text: string, what: string, limits: Limits): Promise<Parsed> {
  const start = text.trimStart();
  if (start === "") throw invalidDescription(`${what} is empty.`);
  if (start.slice(0, 100).includes("\0"))
    throw invalidDescription(`${what} is not UTF-8 text, or UTF-16 with its byte-order mark. Save it as UTF-8.`);
  if (looksLikeMarkup(start))
    throw invalidDescription(
      `${what} is a web page or XML, not JSON or YAML. Give the page's URL, or the file that it shows.`,
    );
  const format = start.startsWith("{") ? "JSON" : "YAML";
  let value: unknown;
  try {
    value = format === "JSON" ? JSON.parse(start) : await parseYaml(text, limits);
  } catch (error) {
    const [, advice] = COMMON_MISTAKES.find(([sign]) => sign.test(start)) ?? [];
    const fault = `${what} is not valid ${format}: ${messageOf(error).split("\n")[0]}`;
    throw invalidDescription(advice ? `${fault}. ${advice}` : fault);
  }
  return scanValue(value, text, limits);
}
