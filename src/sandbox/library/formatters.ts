// Makes Node's `Intl` objects from the descriptions of guest/locales.ts. The default locale is en-US and the default time
// zone is UTC, whatever the server's are. Where Node would ignore a locale or an option, this throws.

type Options = Record<string, unknown>;

export interface Formatter {
  resolvedOptions(): object;
}

const DEFAULT_LOCALE = "en-US";
/** About what ICU holds for a large formatter, outside any heap that is measured. */
export const FORMATTER_BYTES = 64 * 1024;
/** The formatters that a thread keeps for later runs. */
const MAX_SHARED = 64;

const words = (text: string) => text.split(/\s+/);

/** The options of all formatters together, because a list passes the same options to its dates and its numbers. */
const OPTIONS =
  words(`localeMatcher calendar numberingSystem hour12 hourCycle timeZone weekday era year month day dayPeriod
  hour minute second fractionalSecondDigits timeZoneName formatMatcher dateStyle timeStyle style currency currencyDisplay
  currencySign unit unitDisplay notation compactDisplay useGrouping signDisplay minimumIntegerDigits minimumFractionDigits
  maximumFractionDigits minimumSignificantDigits maximumSignificantDigits roundingPriority roundingIncrement roundingMode
  trailingZeroDisplay usage collation numeric caseFirst sensitivity ignorePunctuation type pluralCategories fallback
  languageDisplay fractionalDigits`);
const DURATION_OPTION = /^(year|month|week|day|hour|minute|(milli|micro|nano)?second)s(Display)?$/;

const DATE_FIELDS = words("weekday year month day dateStyle");
const TIME_FIELDS = words("dayPeriod hour minute second fractionalSecondDigits timeStyle");
const DATE = { year: "numeric", month: "numeric", day: "numeric" };
const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };

/** What each of a date's methods shows unless it is asked for one of `fields`. ECMA-402 has this in CreateDateTimeFormat. */
const DATE_METHODS = new Map([
  ["date", { fields: DATE_FIELDS, defaults: DATE, refused: "timeStyle" }],
  ["time", { fields: TIME_FIELDS, defaults: TIME, refused: "dateStyle" }],
  ["dateAndTime", { fields: [...DATE_FIELDS, ...TIME_FIELDS], defaults: { ...DATE, ...TIME }, refused: "" }],
]);

const KINDS = words(
  "DateTimeFormat NumberFormat Collator PluralRules RelativeTimeFormat ListFormat DisplayNames DurationFormat",
);

export function classOf(kind: string): {
  new (locale: string, options: Options): Formatter;
  supportedLocalesOf(locales: string[]): string[];
} {
  if (!KINDS.includes(kind)) throw new TypeError(`Intl.${kind} is not supported here.`);
  return Reflect.get(Intl, kind);
}

/** Returns the first of the locales that is supported. Code often asks for "default", which is no locale. */
export function chooseLocale(kind: string, locales: string[]): string {
  const asked = locales.map((locale) => (locale === "default" ? DEFAULT_LOCALE : locale));
  const [locale] = asked.length === 0 ? [DEFAULT_LOCALE] : classOf(kind).supportedLocalesOf(asked);
  if (locale) return locale;
  throw new RangeError(`The locale ${asked.join(", ")} is not supported. Give a language and region, such as "de-DE".`);
}

function refuseUnknown(options: Options, locale: string) {
  for (const [name, value] of Object.entries(options)) {
    // `resolvedOptions` has the locale among the options.
    if (OPTIONS.includes(name) || DURATION_OPTION.test(name) || (name === "locale" && value === locale)) continue;
    const meant = OPTIONS.find((known) => known.toLowerCase() === name.toLowerCase().replaceAll("_", ""));
    throw new RangeError(`Intl has no option ${name}. ${meant ? `Did you mean ${meant}?` : "Leave it out."}`);
  }
}

function refuseIgnored(options: Options, formatter: Formatter) {
  for (const name of ["calendar", "numberingSystem", "collation"]) {
    const used = options[name] === undefined ? undefined : Reflect.get(formatter.resolvedOptions(), name);
    if (used !== undefined && used !== String(options[name]).toLowerCase())
      throw new RangeError(
        `The ${name} ${options[name]} is not supported. Intl.supportedValuesOf("${name}") lists some.`,
      );
  }
}

/** V8 cannot see ICU's memory, and would let gigabytes of unused formatters pile up. It does count these buffers. */
const ballast = new WeakMap<Formatter, ArrayBuffer>();

function create(description: string): Formatter {
  const [asked, locales, given]: [string, string[], Options] = JSON.parse(description);
  const method = DATE_METHODS.get(asked);
  const kind = method ? "DateTimeFormat" : asked;
  const locale = chooseLocale(kind, locales);
  refuseUnknown(given, locale);
  if (method && method.refused in given)
    throw new TypeError(`A ${asked} has no ${method.refused}. Use toLocaleString for a date with its time.`);
  const defaults = method?.fields.some((field) => field in given) ? {} : method?.defaults;
  const formatter = new (classOf(kind))(locale, { timeZone: "UTC", ...defaults, ...given });
  refuseIgnored(given, formatter);
  ballast.set(formatter, new ArrayBuffer(FORMATTER_BYTES));
  return formatter;
}

const shared = new Map<string, Formatter>();

export function formatterFor(description: string): Formatter {
  const formatter = shared.get(description) ?? create(description);
  shared.set(description, formatter);
  const [oldest = ""] = shared.keys();
  if (shared.size > MAX_SHARED) shared.delete(oldest);
  return formatter;
}
