// What each lookup does. Its arguments come from the code, so they may be of any type, and Node checks them.
import { hash } from "node:crypto";
import { parseDate } from "./dates.ts";
import { chooseLocale, classOf, type Formatter } from "./formatters.ts";

/** ICU and the URL parser cannot be interrupted, and some of their work grows with the square of a text's length. */
const MAX_TEXT_CHARACTERS = 32_768;

const DIGESTS = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
/** ICU would write out every zero of such a number. */
const HUGE_EXPONENT = /[\d.]e[+-]?0*[1-9]\d{3}/i;
const URL_FIELD = /^(href|protocol|username|password|host|hostname|port|pathname|search|hash)$/;
const METHOD = /^(format(Range)?(ToParts)?|select(Range)?|of|resolvedOptions)$/;
const CONVERSION = /^(btoa|atob|(en|de)codeURI(Component)?)$/;

export function refuseLong(length: number, limit = MAX_TEXT_CHARACTERS) {
  if (length > limit)
    throw new RangeError(
      `A text that is formatted, compared by locale, or read as a URL or date may have ${limit} characters, and this has ${length}. Shorten it with slice.`,
    );
}

function callMethod(owner: object, allowed: RegExp, name: string, values: unknown[]): unknown {
  if (!allowed.test(name)) throw new TypeError(`${name} is not supported here.`);
  return Reflect.apply(Reflect.get(owner, name), owner, values);
}

/** Equal texts get the same rank. */
function rank(compare: (a: string, b: string) => number, texts: string[]): number[] {
  const ranks = new Map<string, number>();
  let previous: string | undefined;
  for (const text of texts.toSorted(compare)) {
    const tied = previous !== undefined && compare(previous, text) === 0 ? ranks.get(previous) : undefined;
    ranks.set(text, tied ?? ranks.size);
    previous = text;
  }
  return texts.map((text) => ranks.get(text) ?? 0);
}

export function createAnswers(formatterFor: (description: string) => Formatter) {
  function comparerOf(description: string, texts: string[]) {
    for (const text of texts) refuseLong(text.length);
    const collator = formatterFor(description);
    if (collator instanceof Intl.Collator) return collator.compare;
    throw new TypeError("Only a collator compares.");
  }

  /** These answers differ between versions of Node, ICU and the time zone database. */
  const journaled = {
    /** Without a method, this only checks the description. */
    format(description: string, method?: string, ...values: unknown[]) {
      const formatter = formatterFor(description);
      if (formatter instanceof Intl.NumberFormat && values.some((value) => HUGE_EXPONENT.test(String(value))))
        throw new RangeError("A number's exponent may have at most three digits.");
      return method && callMethod(formatter, METHOD, method, values);
    },
    supportedLocales(description: string) {
      const [kind, locales] = JSON.parse(description);
      return classOf(kind).supportedLocalesOf(locales);
    },
    canonicalLocales: (description: string) => Intl.getCanonicalLocales(JSON.parse(description)[1]),
    supportedValues: (key: Parameters<typeof Intl.supportedValuesOf>[0]) => Intl.supportedValuesOf(key),
    date: parseDate,
    url: (text: string, base?: string) => URL.parse(text, base)?.href ?? null,
    changeUrl(href: string, field: string, value: string) {
      const url = new URL(href);
      if (URL_FIELD.test(field)) Reflect.set(url, field, value);
      return url.href;
    },
  };

  /** These answers are fixed by standards, or nearly so, and would make a journal large. */
  const repeated = {
    compare: (description: string, a: string, b: string) => comparerOf(description, [a, b])(a, b),
    rank: (description: string, texts: string[]) => rank(comparerOf(description, texts), texts),
    case(description: string, text: string) {
      refuseLong(description.length);
      const [change, locales] = JSON.parse(description);
      const locale = chooseLocale("NumberFormat", locales);
      return change === "upper" ? text.toLocaleUpperCase(locale) : text.toLocaleLowerCase(locale);
    },
    unescape: (text: string) => new URLSearchParams(`=${text.replaceAll("&", "%26")}`).get(""),
    encode: (text: string) => Buffer.from(text).toString("base64"),
    encoding: (label: string) => new TextDecoder(label).encoding,
    decode: (base64: string, encoding: string, fatal: boolean, ignoreBOM: boolean) =>
      new TextDecoder(encoding, { fatal, ignoreBOM }).decode(Buffer.from(base64, "base64")),
    digest(base64: string, name: string) {
      if (DIGESTS.includes(name.toUpperCase()))
        return hash(name.replace("-", ""), Buffer.from(base64, "base64"), "base64");
      throw new DOMException(`The digest ${name} is not supported. Use ${DIGESTS.join(", ")}.`, "NotSupportedError");
    },
    convert: (text: string, name: string) => callMethod(globalThis, CONVERSION, name, [text]),
    /** `number` is text if it was a stand-in. */
    toFixed(_subject: string, number: number | string, places: number) {
      if (typeof number === "number") return number.toFixed(places);
      const options = { useGrouping: false, minimumFractionDigits: places, maximumFractionDigits: places };
      return journaled.format(JSON.stringify(["NumberFormat", [], options]), "format", number);
    },
  };

  return { journaled, repeated };
}
