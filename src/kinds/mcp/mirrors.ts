// A server should repeat its structured output as text, for older clients. Such a copy is dropped. Any other block, such
// as a warning or a summary, is the only place where the server says that.
import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject, parseJson } from "../../platform/json.ts";

function repeats({ type, text }: JsonObject, value: unknown, jsonDepth: number): boolean {
  if (type !== "text" || typeof text !== "string") return false;
  try {
    return text === value || isDeepStrictEqual(parseJson(text, jsonDepth), value);
  } catch {
    return false;
  }
}

/** Returns the content blocks that say something which the structured output does not. */
export function withoutMirrors(blocks: JsonObject[], structured: unknown, jsonDepth: number): JsonObject[] {
  // Python's SDK wraps a value that is no object as `{ result }`. Its text is the bare value, or a block for each item.
  const bare = isObject(structured) && Object.keys(structured).join() === "result" ? structured.result : structured;
  const items = Array.isArray(bare) ? bare : [];
  const listsItems =
    items.length <= blocks.length && items.every((item, at) => repeats(blocks[at] ?? {}, item, jsonDepth));
  return blocks
    .slice(listsItems ? items.length : 0)
    .filter(
      (block) =>
        block.text !== "" && ![...new Set([structured, bare])].some((value) => repeats(block, value, jsonDepth)),
    );
}
