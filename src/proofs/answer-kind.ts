// Records whether an operation's proof returned JSON, text or a web page. If a later call returns a web page (often a
// sign-in page) where the proof did not, that call does not count as a success.
import type { Operation } from "../catalog/operations.ts";
import { holdsHtml } from "../kinds/api/web-page.ts";
import type { AnswerKind } from "../kinds/definition.ts";

/**
 * Classifies a string output as a web page or other text. This is stored with the proof, because a shape cannot tell
 * them apart.
 */
export const textAnswerKind = (output: unknown): AnswerKind | undefined =>
  typeof output === "string" ? (holdsHtml(output) ? "page" : "text") : undefined;

/**
 * The kind of answer that the operation's proof returned. An empty or unseen answer counts as JSON, since it was not a
 * page.
 */
export function provedAnswerKind(operation: Operation | undefined): AnswerKind | undefined {
  const proof = operation?.proof;
  if (!proof) return undefined;
  const [root, first] = proof.shape;
  if (root?.types.includes("string")) return proof.textKind;
  return first?.path === "file" && proof.shape.some(({ path }) => path === "file.contentType") ? "text" : "json";
}
