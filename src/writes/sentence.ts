// An admin's sentence for a custom write, such as "Pay {{body.amount}} EUR on invoice {{id}}".
import { keysOfPath, pathOfKeys, pathPattern } from "../platform/field-paths.ts";
import { type JsonObject, valueAtKeys } from "../platform/json.ts";
import { hasMembers } from "../platform/numbers.ts";

const PLACEHOLDER = new RegExp(String.raw`\{\{\s*(${pathPattern("{}\\s")}+)\s*\}\}`, "g");
const VALUE_LENGTH = 60;

/** The input paths that a template names. */
export const pathsIn = (template: string): string[] => [...template.matchAll(PLACEHOLDER)].map(([, path = ""]) => path);

/** The caller chose the value. Anything but one plain word is cut short and quoted, so it cannot pass for the Admin's words. */
function quoteValue(value: unknown): string {
  if (value === undefined || value === null) return "(not given)";
  const text = hasMembers(value) ? JSON.stringify(value) : String(value);
  if (text.length <= VALUE_LENGTH && /^[\w.@+-]+$/.test(text)) return text;
  const characters = [...text.slice(0, 2 * VALUE_LENGTH + 1).replace(/[\s\p{C}\p{Quotation_Mark}]+/gu, " ")];
  const isCut = characters.length > VALUE_LENGTH || text.length > 2 * VALUE_LENGTH;
  return `“${characters.slice(0, VALUE_LENGTH).join("").trim()}${isCut ? "…" : ""}”`;
}

type Reference = { at: string; path: string; step?: number | undefined; value?: unknown };

/** Keys are followed exactly, so a caller cannot have its own key `payment.amount` shown for a field of `payment`. */
export const sentenceFrom = (template: string, input: JsonObject, references: Reference[] = []): string =>
  template.replace(PLACEHOLDER, (_placeholder, path) => {
    const keys = keysOfPath(path);
    const open = references.find(({ at, value }) => value === undefined && at === pathOfKeys(keys));
    if (!open) return quoteValue(valueAtKeys(input, keys));
    return `(the ${quoteValue(open.path || "value")} that ${open.step ? `step ${open.step}` : "an earlier write"} returns)`;
  });
