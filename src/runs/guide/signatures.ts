// Writes the TypeScript signatures of operations and functions, for a model or the code editor. An answer has a size
// limit. What does not fit is marked, and the answer says how to ask for it.

import { CountersignError } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { asObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { NEXT_PAGE } from "../../validation/index.ts";
import { type Held, heldInputSchema } from "../holdings.ts";
import { declarationsFor } from "./declarations.ts";
import { outputTypeOf } from "./outputs.ts";
import type { Part } from "./parts.ts";
import type { Matches } from "./search.ts";
import { comment, onlyRepeats, withoutRepeatedComments } from "./types/comments.ts";
import { typeOfSchema } from "./types/of-schema.ts";
import { createPrinter } from "./types/print.ts";
import { type Selection, select } from "./types/select.ts";
import { type Groups, type Type, typeAtKeys, WRITE } from "./types/type.ts";

/** Who reads the signatures: about how many characters they get at once, and how they ask for more. */
interface Reader {
  length: number;
  howToAsk: string;
}

const GUIDE_READER: Reader = { length: 16_000, howToAsk: "call guide with explain" };
/** A hosted agent's instructions are sent with every step, but providers cache them. */
export const HOSTED_READER: Reader = { length: 28_000, howToAsk: "call search with its query" };

/** The longest comments on an operation and on a field. A single operation gets longer ones than each of several. */
const COMMENTS = { single: { operation: 1500, field: 300 }, several: { operation: 160, field: 120 } };
const NARROWING_LENGTH = 1000;

/**
 * The steps by which an answer is shortened until it fits, as each operation's share of the reader's length. Outputs give
 * way first and inputs last, because a model can look at an output, but must know an input before it calls.
 */
const SHORTENING = [
  ...[1, 1 / 4, 1 / 8, 1 / 16, 1 / 32].map((output) => ({ input: 1, output, hasComments: true })),
  ...[1, 1 / 2, 1 / 4, 1 / 8, 1 / 16].map((input) => ({ input, output: 1 / 32, hasComments: false })),
  ...[1 / 32, 1 / 64, 1 / 128].map((input) => ({ input, output: input / 4, hasComments: false })),
];

interface Typed {
  held: Held;
  input: Type;
  output: Type;
  /** The grant's limits on the input, in words. */
  narrowing: unknown;
}

async function withTypes(db: Db, held: Held, groups: Groups): Promise<Typed> {
  const { description, ...schema } = heldInputSchema(held);
  const { [NEXT_PAGE]: _page, ...properties } = asObject(schema.properties);
  if (properties.operationId && held.operation) properties.operationId = { type: "string" };
  return {
    held,
    input: typeOfSchema({ ...schema, properties }, "input", groups),
    output: held.operation?.definition?.classPerCall ? [] : await outputTypeOf(db, held, groups),
    narrowing: held.grant.narrow && description,
  };
}

const isWrite = ({ operation }: Held) => operation !== undefined && operation.class !== "read";

const HOW_TO_DOWNLOAD = " // text comes as a string; for a file of any type: const { file } = await ….page(input)";

/** One operation may answer with a PDF today and with a CSV tomorrow, whichever of them it has been seen to give. */
const mayDownload = ({ name }: Held, output: string) =>
  name.startsWith("api.") && /(^|\| )(string|\{ file\??: FileHandle \})( \||$)/.test(output);

/** What a call returns, up to the end of its signature's line. */
function resultOf(held: Held, output: string): string {
  if (held.operation?.definition?.classPerCall) return `Promise<unknown | ${WRITE}>;`;
  if (!isWrite(held)) return `Promise<${output}>;${mayDownload(held, output) ? HOW_TO_DOWNLOAD : ""}`;
  return output === "unknown" ? `Promise<${WRITE}>;` : `Promise<${WRITE}>; // its output, once sent: ${output}`;
}

function summaryComment({ name, summary, description }: Held, isSingle: boolean): string {
  // An MCP tool without a title has the start of its description as its summary.
  const parts = !isSingle ? [summary] : description.startsWith(summary) ? [description] : [summary, description];
  const about = parts.filter(Boolean).join(". ");
  return onlyRepeats(about, name) ? "" : comment(about, COMMENTS[isSingle ? "single" : "several"].operation);
}

function writeSignatures(all: Typed[], { length, howToAsk }: Reader, step: (typeof SHORTENING)[number]): string {
  const isSingle = all.length === 1;
  const commentLength = step.hasComments ? COMMENTS[isSingle ? "single" : "several"].field : 0;
  const selection: Selection = { shown: new Map(), commentLength };
  for (const side of ["input", "output"] as const)
    for (const typed of all) select(selection, typed[side], length * step[side]);

  const roots = all.flatMap(({ held, input, output }) => {
    const name = held.name.slice(held.name.lastIndexOf(".") + 1);
    return [
      { type: input, hint: `${name} input`, isInput: true },
      { type: output, hint: `${name} output` },
    ];
  });
  const { print, declarations, words } = createPrinter(roots, selection);
  const lines = all.flatMap(({ held, input, output, narrowing }) => [
    summaryComment(held, isSingle),
    comment(narrowing, NARROWING_LENGTH),
    `${held.name}(input: ${print(input)}): ${resultOf(held, print(output))}`,
  ]);
  if (all.some(({ held }) => isWrite(held))) words.add(WRITE);
  const shared = declarationsFor({ words, lacksComments: !step.hasComments, howToAsk });
  return [...lines, ...declarations, ...shared].filter(Boolean).join("\n");
}

/** The signatures of some operations and functions, followed by the types that they name. */
export async function signaturesOf(db: Db, held: Held[], reader = GUIDE_READER): Promise<string> {
  const groups: Groups = new Map();
  const all = await Array.fromAsync(held, (each) => withTypes(db, each, groups));
  let text = "";
  for (const step of SHORTENING) {
    text = writeSignatures(all, reader, step);
    if (text.length <= reader.length) break;
  }
  return text;
}

const FOUND_LENGTH = 5000;

/** The signatures of a search's best matches, followed by the names of the other matches. */
export async function signaturesOfFound(
  db: Db,
  { found, best }: Matches,
  { howToAsk } = GUIDE_READER,
): Promise<string> {
  const text = withoutRepeatedComments(await signaturesOf(db, best, { length: FOUND_LENGTH, howToAsk }));
  const others = found.slice(best.length).map(({ name }) => name);
  if (others.length === 0) return text;
  return `${text}\n// For the signature of another match, ${howToAsk} set to its name: ${others.join(", ")}`;
}

/** The type of one part of an input or output. Throws `not_found` if the operation has no such part. */
export async function typeOfPart(db: Db, { held, side, keys, from }: Part, reader = GUIDE_READER): Promise<string> {
  const path = `${held.name}.${pathOfKeys([side, ...keys])}`;
  const type = typeAtKeys((await withTypes(db, held, new Map()))[side], keys);
  if (!type) throw new CountersignError("not_found", `There is no ${path}. Ask for a shorter path to see its fields.`);
  const selection: Selection = { shown: new Map(), commentLength: COMMENTS.single.field };
  // The rest of the length is for the declarations.
  select(selection, type, reader.length * 0.8, from);
  const { print, declarations, words } = createPrinter([{ type, hint: keys.at(-1) ?? side }], selection);
  const own = `${comment(path, NARROWING_LENGTH)}\ntype _ = ${print(type)};`;
  return [own, ...declarations, ...declarationsFor({ words, lacksComments: false, ...reader })].join("\n");
}
