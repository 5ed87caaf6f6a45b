// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.
// It is copied for every run, so it holds only what loads the other parts.
import type { PartName, Tools } from "./tools.ts";

interface LibraryHost {
  lookUp(name: string, subject: string, values: string): string;
  loadPart(part: PartName): (tools: Tools) => object;
  random(): number;
}

export function installLibrary(host: LibraryHost) {
  const { parse, stringify } = JSON;
  const { defineProperty, getOwnPropertyDescriptor } = Reflect;
  const loaded: Partial<Record<PartName, object>> = {};
  const replaced: [owner: object, key: string, before: PropertyDescriptor | undefined][] = [];

  const tools: Tools = {
    random: host.random,
    load: (part) => (loaded[part] ??= host.loadPart(part)(tools)),
    lookUp(name, subject, ...values) {
      // Text loses a byte order mark at its start on the way to the host, so the subject gets another first character.
      const text = host.lookUp(name, `=${subject}`, stringify(values));
      if (text[0] === "=") return text.slice(1);
      const answer = parse(text);
      if (Array.isArray(answer)) return answer[0];
      const Thrown = [TypeError, RangeError, URIError].find((each) => each.name === answer.name);
      throw Thrown ? new Thrown(answer.message) : new DOMException(answer.message, answer.name);
    },
  };

  function replace(owner: object, key: string, descriptor: PropertyDescriptor) {
    replaced.push([owner, key, getOwnPropertyDescriptor(owner, key)]);
    defineProperty(owner, key, { configurable: true, ...descriptor });
  }

  /** Each of these properties loads its value from the part when it is first read. */
  function offer(part: PartName, owner: object, keys: string[], prefix = "") {
    for (const key of keys) {
      const setOn = (target: object, value: unknown) =>
        defineProperty(target, key, { value, writable: true, configurable: true });
      replace(owner, key, {
        get() {
          const value = Reflect.get(tools.load(part), prefix + key);
          setOn(owner, value);
          return value;
        },
        set(this: object, value) {
          setOn(this, value);
        },
      });
    }
  }

  // The runtime's own calls must not push the line of the code out of an error's stack.
  Error.stackTraceLimit = 20;

  offer("intl", globalThis, ["Intl"]);
  offer("url", globalThis, ["URL", "URLSearchParams"]);
  offer("bytes", globalThis, ["TextEncoder", "TextDecoder"]);
  offer("bytes", crypto, ["subtle", "getRandomValues"]);
  offer("clone", globalThis, ["structuredClone"]);
  offer("locales", Date.prototype, ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"], "date.");
  offer("locales", String.prototype, ["localeCompare", "toLocaleUpperCase", "toLocaleLowerCase"]);
  for (const { prototype } of [Number, BigInt]) offer("locales", prototype, ["toLocaleString"], "number.");
  for (const { prototype } of [Array, Object.getPrototypeOf(Int8Array)])
    offer("locales", prototype, ["toLocaleString"], "list.");

  // QuickJS reads the dates of ISO 8601 and SQL well, and knows Europe's zones, which Node does not. It misreads others:
  // "0000-00-00" would be a day in 2000, and "2026-03-31 +0200" one in the year 200.
  const WELL_READ =
    /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?| \d\d:\d\d:\d\d(?:\.\d+)?)(?:Z|[+-]\d\d(?::?\d\d)?)?)?$|\d:\d\d [CEW]ES?T$/;
  const parseNatively = Date.parse;
  const parseDate = (text: string) =>
    WELL_READ.test(text) ? parseNatively(text) : (tools.lookUp<number | null>("date", text) ?? Number.NaN);
  const ParsingDate: DateConstructor = new Proxy(Date, {
    construct: (target, values, newTarget) =>
      Reflect.construct(
        target,
        values.length === 1 && typeof values[0] === "string" ? [parseDate(values[0])] : values,
        newTarget === ParsingDate ? target : newTarget,
      ),
  });
  replace(Date, "parse", { value: (text: unknown) => parseDate(String(text)) });
  replace(Date.prototype, "constructor", { value: ParsingDate });
  replace(globalThis, "Date", { value: ParsingDate });

  return {
    keepLongNumbers: () => void tools.load("digits"),
    /** A stored journal may hold a program that started without the library, and must be replayed without it. */
    removeLibrary() {
      for (const [owner, key, before] of replaced)
        if (before) defineProperty(owner, key, before);
        else Reflect.deleteProperty(owner, key);
    },
  };
}
