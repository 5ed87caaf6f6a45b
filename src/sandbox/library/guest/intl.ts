// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.

import type { Locales } from "./locales.ts";
import type { Tools } from "./tools.ts";

/** The `Intl` object. A formatter holds only its description, and each of its methods is a lookup. */
export function intlPart({ lookUp, load }: Tools) {
  const { portable, numeric, describe, comparerFor }: Locales = Object(load("locales"));
  /** The descriptions that the host has accepted. Code often makes the same formatter for each row. */
  const accepted = new Set<string>();

  type Send = (values: unknown[], method: string) => unknown[];

  const sendDates: Send = ([first, last], method) =>
    (method.includes("Range") ? [first, last] : [first === undefined ? Date.now() : first]).map((date) =>
      portable(Number(date)),
    );
  const sendNumbers: Send = ([first, last], method) =>
    (method.includes("Range") ? [first, last] : [first]).map(numeric);
  const sendTwo: Send = (values) => values.slice(0, 2).map(portable);
  const sendList: Send = ([items = []]) => [typeof items === "string" ? items : [...Object(items)]];
  const sendFields: Send = ([fields]) => [fields];

  function define(kind: string, methods: string[], send: Send) {
    // It is a function and no class, because `Intl.DateTimeFormat()` works without `new`.
    function Formatter(locales?: unknown, options?: unknown) {
      const description = describe(kind, locales, options);
      if (!accepted.has(description)) lookUp("format", description);
      accepted.add(description);
      const formatter = Object.create((new.target ?? Formatter).prototype);
      const add = (name: string, value: unknown) =>
        Object.defineProperty(formatter, name, { value, writable: true, configurable: true });
      for (const method of methods)
        add(method, (...values: unknown[]) => lookUp("format", description, method, ...send(values, method)));
      if (kind === "Collator") add("compare", comparerFor(description));
      return add("resolvedOptions", () => lookUp("format", description, "resolvedOptions"));
    }
    Object.defineProperty(Formatter.prototype, Symbol.toStringTag, { value: `Intl.${kind}` });
    const supportedLocalesOf = (locales: unknown) => lookUp("supportedLocales", describe(kind, locales));
    return { [kind]: Object.assign(Formatter, { supportedLocalesOf }) };
  }

  const unsupported = (kind: string, advice: string) => ({
    // biome-ignore lint/complexity/useArrowFunction: code calls it with `new`
    [kind]: function () {
      throw new TypeError(`Intl.${kind} is not supported here. ${advice}`);
    },
  });

  const FORMAT = ["format", "formatToParts"];
  const RANGES = [...FORMAT, "formatRange", "formatRangeToParts"];
  return {
    Intl: {
      ...define("DateTimeFormat", RANGES, sendDates),
      ...define("NumberFormat", RANGES, sendNumbers),
      ...define("Collator", [], sendTwo),
      ...define("PluralRules", ["select", "selectRange"], sendNumbers),
      ...define("RelativeTimeFormat", FORMAT, sendTwo),
      ...define("ListFormat", FORMAT, sendList),
      ...define("DisplayNames", ["of"], sendTwo),
      ...define("DurationFormat", FORMAT, sendFields),
      ...unsupported("Locale", 'Give the locale as text, such as "de-DE".'),
      ...unsupported("Segmenter", "Split the text with [...text] or a regular expression."),
      getCanonicalLocales: (locales: unknown) => lookUp("canonicalLocales", describe("", locales)),
      supportedValuesOf: (key: unknown) => lookUp("supportedValues", String(key)),
    },
  };
}
