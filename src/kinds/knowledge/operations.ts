// The two read operations that every knowledge base offers.
import { z } from "zod";
import { jsonSchemaOf, text } from "../../platform/input.ts";
import type { Candidate, DeclaredField } from "../definition.ts";
import { NAME_LENGTH, QUERY_LENGTH, RESULTS } from "./limits.ts";

export interface KnowledgeCall {
  tool: "search" | "getDocument";
}

export const searchInput = z.strictObject({
  query: z.string().min(1).max(QUERY_LENGTH).describe("Words that the passage is likely to contain"),
  limit: z.int().min(1).max(RESULTS.most).default(RESULTS.usual).describe("How many passages to give at most"),
});

export const documentInput = z.strictObject({
  document: text(NAME_LENGTH).min(1).describe("The document's name, as search gives it"),
  part: z.int().min(1).max(1_000_000).default(1).describe("Which part of a long document"),
});

const fields = (prefix: string, types: Record<string, string>): DeclaredField[] =>
  Object.entries(types).map(([name, type]) => ({ path: prefix + name, types: type.split(" or "), required: true }));

const items = (list: string, type: string): DeclaredField => ({ path: `${list}[]`, types: [type], required: false });

function readOperation(
  tool: KnowledgeCall["tool"],
  input: z.ZodType,
  { output, ...wording }: { summary: string; description: string; output: DeclaredField[] },
): Candidate {
  const outputFields = [...fields("", { "": "object" }), ...output];
  const definition = { inputSchema: jsonSchemaOf(input, "input"), outputFields, call: { tool } };
  return { ...wording, name: tool, route: tool, class: "read", definition, unsupported: null };
}

const MARKS =
  "Text between ~~ and ~~ is struck out in the document: do not quote it as valid. Small raised digits, as in 500¹ or 19⁹⁹, are a note's mark, a power or a price's cents: never read them as more digits of the whole number.";

export const candidates: Candidate[] = [
  readOperation("search", searchInput, {
    summary: "Search the documents",
    description: `Gives the passages that best match the words, best first, each with its document and its heading or page. clause is the numbered clause in which the passage begins; later ones show their numbers in the text. It matches words, not meaning: use the documents' language, and try other words if nothing fits. To read around a passage, pass its document and part to getDocument. unreadPages lists the scanned pages of that document, which no search can find. ${MARKS}`,
    output: [
      ...fields("", { passages: "array" }),
      items("passages", "object"),
      ...fields("passages[].", {
        document: "string",
        title: "string",
        heading: "string or null",
        clause: "string or null",
        page: "number or null",
        part: "number",
        text: "string",
        unreadPages: "array",
        score: "number",
      }),
      items("passages[].unreadPages", "number"),
    ],
  }),
  readOperation("getDocument", documentInput, {
    summary: "Read a document",
    description: `Gives a document's text. A long one comes in parts: while part is less than parts, more follows. If a part begins inside a table, tableHeader names the columns. unreadPages and warnings say what the text lacks. ${MARKS}`,
    output: [
      ...fields("", {
        document: "string",
        title: "string",
        unreadPages: "array",
        warnings: "array",
        tableHeader: "string or null",
        text: "string",
        part: "number",
        parts: "number",
      }),
      items("unreadPages", "number"),
      items("warnings", "string"),
    ],
  }),
];
