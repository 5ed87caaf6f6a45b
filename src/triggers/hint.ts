// Picks a few values by which a person recognizes a delivery or an item. They are read from the encrypted input each time
// they are shown, so they are erased with it.

import type { Trigger } from "../catalog/triggers.ts";
import { appendKey, pathOfKeys } from "../platform/field-paths.ts";
import { isObject, type JsonObject, valueAt } from "../platform/json.ts";
import { isNumber } from "../platform/numbers.ts";

const MAX_VALUES = 3;
const MAX_LENGTH = 60;
const MAX_FIELDS_READ = 100;

const EVENT_KEYS = ["action", "type", "event", "number", "id"];
const TITLE_KEYS = ["title", "subject"];

export function hintOf(trigger: Trigger, input: JsonObject): { path: string; value: string }[] {
  const valuesAt = (paths: string[]) =>
    [...new Set(paths)].flatMap((path) => {
      const value = valueAt(input, path);
      const text = typeof value === "string" || isNumber(value) ? String(value) : "";
      const shown = text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH).toWellFormed()}…` : text;
      return shown && path.length <= MAX_LENGTH ? { path, value: shown } : [];
    });
  const fields = Object.entries(input).slice(0, MAX_FIELDS_READ);
  const topPaths = fields.map(([key]) => appendKey("", key));
  const innerTitles = fields.flatMap(([key, value]) =>
    isObject(value) ? TITLE_KEYS.map((title) => pathOfKeys([key, title])) : [],
  );
  const naming = trigger.kind === "poll" ? [trigger.poll.key || "item"] : EVENT_KEYS;
  const telling = [
    ...valuesAt(naming).slice(0, MAX_VALUES - 1),
    ...valuesAt([...TITLE_KEYS, ...innerTitles].filter((path) => !naming.includes(path))),
  ];
  return (telling.length > 0 ? telling : valuesAt(topPaths)).slice(0, MAX_VALUES);
}
