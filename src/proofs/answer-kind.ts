// What kind of answer an operation gave when it was proved. A web page in place of any other kind is no success.
import type { Operation } from "../catalog/operations.ts";
import { holdsHtml } from "../kinds/api/web-page.ts";
import type { AnswerKind } from "../kinds/definition.ts";

/** Stored with a proof whose output is a string, since a shape cannot tell a web page from other text. */
export const kindOfText = (output: unknown): AnswerKind | undefined =>
  typeof output === "string" ? (holdsHtml(output) ? "page" : "text") : undefined;

/** What an operation's proof answered with. An empty answer, or one that was never seen, counts as JSON: it was no page. */
export function provedAnswerKind(operation: Operation | undefined): AnswerKind | undefined {
  const proof = operation?.proof;
  if (!proof) return undefined;
  const [root, first] = proof.shape;
  if (root?.types.includes("string")) return proof.textKind;
  return first?.path === "file" && proof.shape.some(({ path }) => path === "file.contentType") ? "text" : "json";
}
