// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.
import type { Tools } from "./tools.ts";

export type Locales = ReturnType<typeof localesPart>;

/** The methods of dates, numbers, strings and lists that take a locale, and what `Intl` shares with them. */
export function localesPart({ lookUp }: Tools) {
  /** The most that one collator remembers, in characters. Each string counts for ENTRY_SIZE more than its length. */
  const MAX_REMEMBERED = 8_000_000;
  const ENTRY_SIZE = 64;
  const UNRANKED = -1;

  /** JSON has no NaN, -0 or BigInt. `Intl` reads their text as it would read them. */
  function portable(value: unknown): unknown {
    if (typeof value === "number" && Number.isFinite(value)) return Object.is(value, -0) ? "-0" : value;
    return value === undefined || value === null || typeof value === "boolean" ? value : String(value);
  }

  function numeric(value: unknown): unknown {
    const primitive = typeof value === "object" && value !== null ? value.valueOf() : value;
    return portable(typeof primitive === "string" || typeof primitive === "bigint" ? primitive : Number(primitive));
  }

  /** Describes a formatter to the host. */
  function describe(kind: string, locales: unknown, options?: unknown): string {
    const given: Record<string, unknown> = {};
    if (typeof options === "object" && options !== null)
      for (const key in options) given[key] = portable(Reflect.get(options, key));
    else if (options !== undefined) throw new TypeError("The options must be an object, and come after the locale.");
    const isList = Array.isArray(locales);
    if (!isList && locales !== undefined && typeof locales !== "string")
      throw new TypeError('The locale must be text, such as "de-DE" or undefined, and come before the options.');
    return JSON.stringify([kind, isList ? locales : locales === undefined ? [] : [locales], given]);
  }

  /**
   * A sort compares each string many times, and a lookup is slow. So once there have been more lookups than strings, the
   * host ranks all the strings in one, and the rest of the sort compares their ranks.
   */
  function createComparer(collator: string) {
    const ranks = new Map<string, number>();
    let [lookups, size] = [0, 0];
    function remember(text: string) {
      ranks.set(text, UNRANKED);
      size += text.length + ENTRY_SIZE;
    }
    function compareByLookup(a: string, b: string) {
      const order = lookUp<number>("compare", collator, a, b);
      if (!ranks.has(a)) remember(a);
      if (!ranks.has(b)) remember(b);
      if (size > MAX_REMEMBERED) {
        ranks.clear();
        [lookups, size] = [0, 0];
      } else if (++lookups > ranks.size + 8) {
        const texts = [...ranks.keys()];
        const found = lookUp<number[]>("rank", collator, texts);
        for (let at = 0; at < texts.length; at++) ranks.set(texts[at] ?? "", found[at] ?? UNRANKED);
        lookups = 0;
      }
      return order;
    }
    return (first: unknown, second: unknown): number => {
      const a = typeof first === "string" ? first : `${first}`;
      const b = typeof second === "string" ? second : `${second}`;
      const rankOfA = ranks.get(a) ?? UNRANKED;
      const rankOfB = ranks.get(b) ?? UNRANKED;
      if (rankOfA < 0 || rankOfB < 0) return compareByLookup(a, b);
      return rankOfA < rankOfB ? -1 : rankOfA > rankOfB ? 1 : 0;
    };
  }

  const comparers = new Map<string, ReturnType<typeof createComparer>>();
  function comparerFor(collator: string) {
    const compare = comparers.get(collator) ?? createComparer(collator);
    comparers.set(collator, compare);
    return compare;
  }

  /** A sort passes the same locale and options each time, and describing them takes longer than comparing. */
  let last = { locales: undefined as unknown, options: "{}", compare: comparerFor(describe("Collator", undefined)) };
  function localeCompare(this: unknown, other: unknown, locales?: unknown, options?: unknown) {
    const json = options === undefined ? "{}" : JSON.stringify(options);
    if (locales !== last.locales || json !== last.options || typeof locales === "object")
      last = { locales, options: json, compare: comparerFor(describe("Collator", locales, options)) };
    return last.compare(this, other);
  }

  const dateMethod = (kind: string) =>
    function (this: Date, locales?: unknown, options?: unknown) {
      const time = Date.prototype.getTime.call(this);
      return Number.isNaN(time) ? "Invalid Date" : lookUp("format", describe(kind, locales, options), "format", time);
    };

  const caseMethod = (method: string, change: (text: string) => string) =>
    function (this: unknown, locales?: unknown) {
      return locales === undefined ? change(`${this}`) : lookUp("case", describe(method, locales), `${this}`);
    };

  return {
    portable,
    numeric,
    describe,
    comparerFor,
    localeCompare,
    toLocaleUpperCase: caseMethod("upper", (text) => text.toUpperCase()),
    toLocaleLowerCase: caseMethod("lower", (text) => text.toLowerCase()),
    "date.toLocaleString": dateMethod("dateAndTime"),
    "date.toLocaleDateString": dateMethod("date"),
    "date.toLocaleTimeString": dateMethod("time"),
    "number.toLocaleString"(this: unknown, locales?: unknown, options?: unknown) {
      return lookUp("format", describe("NumberFormat", locales, options), "format", numeric(this));
    },
    "list.toLocaleString"(this: ArrayLike<object | null | undefined>, ...settings: unknown[]) {
      return Array.from(this, (item) => Reflect.apply(item?.toLocaleString ?? (() => ""), item, settings)).join();
    },
  };
}
