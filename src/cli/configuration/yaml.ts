// Reads one YAML file, and remembers on which line each of its values is.
import {
  CORE_SCHEMA,
  constructFromEvents,
  defineScalarTag,
  EVENT_ID,
  type Event,
  floatCoreTag,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from "js-yaml";
import { defaultLimits } from "../../platform/limits.ts";
import { isLargeInteger, numberFrom } from "../../platform/numbers.ts";

export interface YamlFile {
  value: unknown;
  /** Returns the line of the value at a path such as `stages.0.call`, or of its nearest existing parent. */
  lineOf(path: string): number;
}

/** Rewrites the numbers that YAML allows and JSON does not, such as +1.5, .5, 01.5 and 1. */
const asJsonNumber = (source: string) =>
  source
    .replace(/^(?:\+|(-))?0*(\d*)/, (_start, minus = "", whole) => minus + (whole || "0"))
    .replace(/\.(?!\d)/, ".0");

/** The core schema leaves dates, and words such as "no", as text. Here a long decimal also keeps its digits. */
const SCHEMA = CORE_SCHEMA.withTags(
  defineScalarTag<unknown>(floatCoreTag.tagName, {
    ...floatCoreTag,
    resolve(source, ...context) {
      const rounded = floatCoreTag.resolve(source, ...context);
      return Number.isFinite(rounded) ? numberFrom(asJsonNumber(source)) : rounded;
    },
  }),
);

/** Whether reading the text as a number would change it, as with 007 or an id of twenty digits. */
const losesDigits = (plain: string) => /^[-+]?0\d+$/.test(plain) || isLargeInteger(plain);

/** Returns the offset of each value, by path. Also rejects aliases and numbers that would lose digits. */
function findOffsets(source: string, events: Event[]): Map<string, number> {
  const offsets = new Map<string, number>();
  const open: { path: string[]; isList: boolean; count: number; key: string }[] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) open.pop();
    if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
    // Aliases are rejected because expanding them can make a small file enormous.
    if (event.type === EVENT_ID.ALIAS)
      YAMLException.throwAt(source, event.anchorStart, "aliases are not read. Write the value out");
    const scalar = event.type === EVENT_ID.SCALAR ? getScalarValue(source, event) : "";
    const start = event.type === EVENT_ID.SCALAR ? event.valueStart : event.start;
    if (
      event.type === EVENT_ID.SCALAR &&
      event.style === SCALAR_STYLE.PLAIN &&
      event.tagStart < 0 &&
      losesDigits(scalar)
    )
      YAMLException.throwAt(source, start, "this would lose digits as a number. Put it in quotes");

    const parent = open.at(-1);
    if (parent) {
      if (parent.isList || parent.count % 2 === 0) parent.key = parent.isList ? String(parent.count) : scalar;
      parent.count += 1;
    }
    const path = parent ? [...parent.path, parent.key] : [];
    if (start >= 0 && !offsets.has(path.join("."))) offsets.set(path.join("."), start);
    if (event.type !== EVENT_ID.SCALAR)
      open.push({ path, isList: event.type === EVENT_ID.SEQUENCE, count: 0, key: "" });
  }
  return offsets;
}

/** Parses one YAML document. Throws a `YAMLException` if it is invalid. */
export function readYaml(source: string): YamlFile {
  const events = parseEvents(source, { maxDepth: defaultLimits.jsonDepth });
  const offsets = findOffsets(source, events);
  const documents = constructFromEvents(events, { source, schema: SCHEMA }).filter((each) => each !== null);
  if (documents.length > 1)
    YAMLException.throwAt(
      source,
      source.lastIndexOf("\n---") + 1,
      "a second document begins here. Give it a file of its own",
    );
  function lineOf(path: string): number {
    const offset = offsets.get(path);
    if (offset !== undefined || path === "") return source.slice(0, offset ?? 0).split("\n").length;
    return lineOf(path.slice(0, Math.max(path.lastIndexOf("."), 0)));
  }
  return { value: documents[0], lineOf };
}

/**
 * What text that was copied from a chat, a web page or a crontab brings along. The parser's own error does not name
 * these.
 */
const PASTED = [
  { pattern: /^```/, message: "this is a Markdown code fence. Remove it, and the one that closes it" },
  {
    pattern: /^[ -]*(?:[\w$]+:)?\u00a0/,
    message: "this line has a no-break space, which YAML does not take for a space. Type it again",
  },
  {
    // YAML reads a leading * as an alias, and between braces a comma ends the value.
    pattern: /^[ -]*schedule: +[*@]|^[^#]*\{(?:.*,)? *schedule: +(?:[*@]|\d[^"':]*,(?:\d|[A-Z]{3}))/,
    message: 'YAML cannot read this schedule without quotes. Write it as in schedule: "*/15 8,12 * * *"',
  },
];

/** Finds the first line with such a leftover, to explain why a file was refused. */
export function findPasted(source: string): { line: number; message: string } | undefined {
  for (const [index, text] of source.split("\n").entries()) {
    const found = PASTED.find(({ pattern }) => pattern.test(text));
    if (found) return { line: index + 1, message: found.message };
  }
  return undefined;
}
