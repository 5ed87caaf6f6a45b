// Converts between the values that a webhook's filter allows and the text of their field, which separates them by commas.
import type { Trigger } from "../../api.ts";

export type Match = NonNullable<NonNullable<Trigger["webhook"]>["match"]>;
type Value = string | number | boolean;

function readValue(text: string): Value {
  if (text === "true" || text === "false") return text === "true";
  if (Number.isFinite(Number(text)) && String(Number(text)) === text && !/\d{16}/.test(text)) return Number(text);
  return /^".*"$/s.test(text) ? text.slice(1, -1).replaceAll('""', '"') : text;
}

export const readValues = (text: string): Value[] =>
  (text.match(/"(?:[^"]|"")*"(?=\s*(?:,|$))|[^,\s][^,]*/g) ?? []).map((each) => readValue(each.trim()));

/** Text that would be read as something else is put in quotes. */
export const showValues = (allowed: Match[string]): string =>
  [allowed]
    .flat()
    .map((value) =>
      typeof value === "string" && (value.includes('"') || readValues(value)[0] !== value)
        ? `"${value.replaceAll('"', '""')}"`
        : String(value),
    )
    .join(", ");
