// Presents held operations and functions as MCP tools. A client sends the list to its model with every request, so the
// tools share a budget of bytes, and each is listed in as much detail as fits.
import type { Tool } from "@modelcontextprotocol/server";
import { asObject } from "../platform/json.ts";
import { type Held, heldInputSchema } from "../runs/holdings.ts";
import { byToolName } from "../runs/portable/names.ts";
import { type Detail, portableSchema, WHOLE } from "../runs/portable/schema.ts";
import { joinSentences, plainText, shorten, shortenAtClause, tellsMore } from "../runs/portable/wording.ts";

/** With the response around it, a list of up to 30 operations stays under 15 KB. */
const LIST_BYTES = 14_780;
const OPERATIONS_IN_LIST_BYTES = 30;
const BYTES_PER_FURTHER_OPERATION = 420;

/** OpenAI on Azure takes no longer description of a tool. */
const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_TERMS_LENGTH = 2000;

interface Level extends Detail {
  /** The most characters of the tool's own description. */
  textLength: number;
}

const FULLEST: Level = { ...WHOLE, textLength: MAX_DESCRIPTION_LENGTH };

/** From the least detail to the most. */
const LEVELS: [Level, ...Level[]] = [
  { depth: 0, optionalDepth: 0, namedDepth: 0, maxChoices: 0, wording: "required", textLength: 70 },
  { depth: 2, optionalDepth: 0, namedDepth: 0, maxChoices: 12, wording: "required", textLength: 70 },
  { depth: 3, optionalDepth: 0, namedDepth: 2, maxChoices: 12, wording: "required", textLength: 70 },
  { depth: 3, optionalDepth: 1, namedDepth: 2, maxChoices: 12, wording: "required", textLength: 70 },
  { depth: 3, optionalDepth: 2, namedDepth: 0, maxChoices: 30, wording: "required", textLength: 70 },
  { depth: 3, optionalDepth: 2, namedDepth: 3, maxChoices: 30, wording: "hints", textLength: 120 },
  { depth: 5, optionalDepth: 4, namedDepth: 5, maxChoices: 30, wording: "hints", textLength: 240 },
  { depth: 5, optionalDepth: 4, namedDepth: 5, maxChoices: 60, wording: "telling", textLength: 480 },
  FULLEST,
];

const WRITE_NOTICE =
  "This is a write: unless the organization's policy covers it, it is not sent until a person approves it. The call then returns `pending` with an approval link.";
const SHORT_WRITE_NOTICE = "A write.";
const MORE = "See guide.";

const bytesOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value)) + ",".length;

/** An operation without a summary has its route as one, and an MCP tool without a title the start of its description. */
function aboutOf({ reference, summary, description, operation }: Held): string {
  const [first, more] = [plainText(summary || reference), plainText(description)];
  return more && (more.startsWith(first) || summary === operation?.route) ? more : joinSentences([first, more]);
}

/** An API's download is its text if it is text, and otherwise a file. The proof has shown only one of the two. */
function fileNotice({ connection, operation }: Held): string {
  const fields = [...(operation?.proof?.shape ?? []), ...(operation?.definition?.outputFields ?? [])];
  if (connection?.kind === "api" && operation?.proof?.textKind === "text") return "Gives text or a file.";
  return fields.some(({ path }) => path === "file.contentType") ? "Gives a file." : "";
}

/** The leanest forms leave out a summary that only repeats `names`, which are the tool's and its inputs'. */
function describeTool(names: string, held: Held, { wording, textLength }: Level, isInputComplete: boolean): string {
  const isWrite = held.operation && held.operation.class !== "read";
  const notice = isWrite ? (wording === "whole" ? WRITE_NOTICE : SHORT_WRITE_NOTICE) : fileNotice(held);
  const about = aboutOf(held);
  const text = shortenAtClause(about, textLength, MAX_DESCRIPTION_LENGTH - `. ${notice} ${MORE}`.length);
  const rest = joinSentences([notice, isInputComplete && text === about ? "" : MORE]);
  return rest && wording === "required" && !tellsMore(about, names) ? rest : joinSentences([text, rest]);
}

/** Without annotations, a client takes a tool for a destructive write. So the leanest forms mark only the reads. */
function annotationsOf({ operation }: Held, { wording }: Level): Tool["annotations"] {
  const [readOnlyHint, destructiveHint] = [operation?.class === "read", operation?.class === "high"];
  if (wording === "telling" || wording === "whole") return { readOnlyHint, destructiveHint, openWorldHint: true };
  return readOnlyHint ? { readOnlyHint } : undefined;
}

interface Form {
  tool: Tool;
  bytes: number;
}

/** A tool at one level of detail. Its grant's terms are shown at every level, and do not count against the budget. */
function formOf(name: string, held: Held, level: Level): Form {
  const real = heldInputSchema(held);
  const { description: aboutInput, ...withoutTerms } = real;
  const terms = held.grant.narrow ? String(aboutInput) : "";
  const options = { detail: level, names: `${held.reference} ${held.summary}`, fixed: held.grant.fixed };
  const input = portableSchema(terms ? withoutTerms : real, options);
  const names = `${name} ${Object.keys(asObject(input.schema.properties)).join(" ")}`;
  const annotations = annotationsOf(held, level);
  const tool = {
    name,
    description: describeTool(names, held, level, input.isComplete && terms.length <= MAX_TERMS_LENGTH),
    inputSchema: input.schema,
    ...(annotations && { annotations }),
  };
  const bytes = bytesOf(tool);
  if (terms)
    tool.inputSchema.description = joinSentences([
      String(input.schema.description ?? ""),
      shorten(terms, MAX_TERMS_LENGTH),
    ]);
  return { tool, bytes };
}

/** Raises all tools one level at a time, those that cost least first. A tool whose next level does not fit stays. */
function fitTools(held: Held[], budget: number): Tool[] {
  const allAt = (level: Level) =>
    [...byToolName(held)].map(([name, each]) => ({ name, each, form: formOf(name, each, level) }));
  const roomBeside = (all: { form: Form }[]) => all.reduce((left, { form }) => left - form.bytes, budget);
  const whole = allAt(FULLEST);
  if (roomBeside(whole) >= 0) return whole.map(({ form }) => form.tool);

  const [least, ...higher] = LEVELS;
  const listed = allAt(least);
  let room = roomBeside(listed);
  let rising = listed;
  for (const level of higher) {
    const steps = rising.map((entry) => {
      const form = formOf(entry.name, entry.each, level);
      return { entry, form, cost: form.bytes - entry.form.bytes };
    });
    rising = [];
    for (const { entry, form, cost } of steps.toSorted((a, b) => a.cost - b.cost)) {
      if (cost > Math.max(room, 0)) break;
      room -= cost;
      entry.form = form;
      rising.push(entry);
    }
  }
  return listed.map(({ form }) => form.tool);
}

const lists = new WeakMap<Held[], Tool[]>();

/** Lists what is held, in the room that Countersign's `own` tools leave. The list is cached, so do not modify it. */
export function operationTools(held: Held[], own: Tool[]): Tool[] {
  const further = Math.max(held.length - OPERATIONS_IN_LIST_BYTES, 0) * BYTES_PER_FURTHER_OPERATION;
  const tools = lists.get(held) ?? fitTools(held, LIST_BYTES + further - bytesOf(own));
  lists.set(held, tools);
  return tools;
}
