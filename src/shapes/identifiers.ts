// Removes contact and payment identifiers from a sample: from values, free text and keys. An identifier is recognized
// by its form, or by the field name or label before it. Dates, amounts and invoice numbers stay, because a sample
// exists to show them.
import { isPossiblePhoneNumber } from "libphonenumber-js/min";
import { isObject } from "../platform/json.ts";
import { isNumber } from "../platform/numbers.ts";

const SAMPLE_LIMITS = { items: 5, values: 1000, characters: 2000 };
/** How many characters past the limit are searched too, so that no identifier is cut in two before it is recognized. */
const MARGIN = 400;

/** Field names whose value is an identifier, with the mark that replaces the value. */
const IDENTIFIER_NAMES: [mark: string, name: RegExp][] = [
  ["[phone]", /phone|mobil|telefon|msisdn|whatsapp|(^| )(tel|fax|cell|handy)( |$)/],
  ["[card]", /(^| )(pan|cvv|cvc|cc|(credit )?card|kartennummer|cardnumber|last ?4)( (number|num|no|nr))?$/],
  [
    "[account]",
    /(^| )(i|b)ban|(account|acct|acc|konto|routing|sort|bank) ?(number|nummer|num|no|nr|code)s?$|(^| )(bank ?account( details)?|account|konto|blz|clabe)$/,
  ],
];
/** Field names whose value is a document number, an amount or a time. Only UNMISTAKABLE forms are masked in these. */
const HARMLESS_NAME =
  /(invoice|order|rechnungs?|beleg|voucher|doc|document|amount|total|price|sum|balance|date|time)( ?(number|nummer|no|nr|id|ms))?$|(^| )(id|at|cents|minor|created|updated|modified|timestamp)$|^ number$/;

const digitsIn = (text: string) => text.replace(/\D/g, "");

function passesLuhn(digits: string): boolean {
  const doubled = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  return doubled.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function passesMod97(found: string): boolean {
  const iban = found.replace(/[ -]/g, "");
  const digits = Array.from(iban.slice(4) + iban.slice(0, 4), (sign) => Number.parseInt(sign, 36)).join("");
  return BigInt(digits) % 97n === 1n;
}

const DATE = /^\d{1,2}([./-])\d{1,2}\1(19|20)\d\d\b/;
const AMOUNT = /^\+?[\d ,.]+[.,]\d\d$/;
const isPhone = (found: string) =>
  /^\d{8,15}$/.test(digitsIn(found)) && !DATE.test(found) && !(AMOUNT.test(found) && !/(\.\d\d){3}$/.test(found));
const holdsCard = (found: string) =>
  [16, 15, 14, 19, 13].some(
    (length) => digitsIn(found).length >= length && passesLuhn(digitsIn(found).slice(0, length)),
  );

type Form = [mark: string, form: RegExp, confirms?: (found: string) => boolean];

const LABEL = String.raw`(?:[ _.-]?(?:number|nummer|num|no|nr|code))?[\s"'\\.:#=>]{0,6}(?:is |ist )?`;
const labelled = (words: string) =>
  new RegExp(String.raw`(?<=(?<![a-z])(?:${words})${LABEL})\+?\(?\d[\d ()/-]{4,24}\d`, "gi");
const isNoDate = (found: string) => !/^\d{4}-\d\d-\d\d/.test(found) && !DATE.test(found);

const IBAN = /(?<![a-z\d])[a-z]{2}\d\d(?:[a-z\d]{11,30}|(?:[ -][a-z\d]{4}){2,7}(?:[ -]\d{1,3})?)(?![a-z\d])/gi;

const INTERNATIONAL = /(?:\+|%2B)\(?\d[\d ()./-]{6,22}\d/g;

const UNMISTAKABLE: Form[] = [
  [
    "[email]",
    /[\p{L}\p{M}\d._%+'-]{1,64}(?:@|%40|\\u0040|&#64;|＠)[\p{L}\p{M}\d-]{1,63}(?:\.[\p{L}\p{M}\d-]{1,63}){1,8}/gu,
  ],
  ["[account]", IBAN, passesMod97],
  ["[phone]", INTERNATIONAL, isPhone],
];

const LIKELY: Form[] = [
  // An IBAN that fails its checksum, because it is mistyped or a short word follows it.
  [
    "[account]",
    IBAN,
    (found) => digitsIn(found).length >= 10 && !/^(re|in|po|rg)/i.test(found) && !/^[a-f\d]{32}$/.test(found),
  ],
  ["[account]", labelled("account|acct|a/c|konto|kto|routing|sort|blz"), isNoDate],
  ["[phone]", labelled("phone|telefon|tel|mobile?|fax|call"), isNoDate],
  ["[card]", /(?<![\w.-])[2-6]\d{3}(?:[ -]?\d){9,15}(?!\d|[.,]\d)/g, holdsCard],
  ["[phone]", /(?<![\w.,-])(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?![\w-])/g],
  [
    "[phone]",
    /(?<![\w.,:/#-])(?=\(?0)(?<!(?:invoice|order|rechnungs?)[ -]?(?:number|nummer|no|nr)?[.:]{0,2} )\(?0\d[\d ()./-]{6,18}\d(?![\w:])/gi,
    (found) => isPhone(found) && digitsIn(found).length >= 9,
  ],
];

const maskForms = (text: string, forms: Form[]) =>
  forms.reduce(
    (left, [mark, form, confirms]) => left.replace(form, (found) => (confirms?.(found) === false ? found : mark)),
    text,
  );

/** A decimal, or a number with dots between its thousands. */
const SIGNED_NUMBER = /^\+(\d+\.\d+|\d{1,3}(\.\d{3})+)$/;
/** Looking a number up is slow. After this many lookups in one text, a candidate is masked without one. */
const MAX_LOOKUPS = 10;

/**
 * Masks an international number that other digits follow, such as a postcode, which make it too long for `isPhone`.
 * The country's numbering plan tells where the number ends. The library's own search cannot replace the patterns above:
 * it misses mistyped numbers and extensions, and takes dates and amounts for national numbers.
 */
function maskPhonesBeforeDigits(text: string): string {
  let lookups = 0;
  const fitsPlan = (number: string) => ++lookups > MAX_LOOKUPS || isPossiblePhoneNumber(number.replace("%2B", "+"));
  return text.replace(INTERNATIONAL, (found) => {
    const starts = Array.from(found.matchAll(/(?<=\d)[ /]/g), ({ index }) => found.slice(0, index));
    const phone = starts.findLast((start) => isPhone(start) && !SIGNED_NUMBER.test(start) && fitsPlan(start));
    return phone ? found.replace(phone, "[phone]") : found;
  });
}

function maskText(text: string, forms: Form[]): string {
  // Unicode spaces and dashes between digits become ASCII ones, which the patterns expect.
  const plain = text
    .slice(0, SAMPLE_LIMITS.characters + MARGIN)
    .replace(/(?<=\d)\p{Zs}(?=\d)/gu, " ")
    .replace(/(?<=\d)\p{Pd}(?=\d)/gu, "-");
  // In JSON held as text, a line break is the escape \n, whose letter would hide the start of an identifier.
  const lines = plain.replace(/(?:\\[nrt])+/g, "\n");
  const marked = maskPhonesBeforeDigits(maskForms(lines, forms));
  const clean = marked === lines ? plain : marked;
  return text.length > SAMPLE_LIMITS.characters + MARGIN
    ? `${clean.slice(0, Math.max(0, clean.length - MARGIN))}…`
    : clean;
}

/** Turns `sumGross` or `sum_gross` into "sum gross". */
export const splitIntoWords = (key: string) =>
  key
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();

/** Returns a copy of a response body with its identifiers masked, and with long lists and texts cut short. */
export function stripped(body: unknown): unknown {
  let room = SAMPLE_LIMITS.values;

  function strip(value: unknown, name: string, outer: string): unknown {
    room--;
    if (Array.isArray(value)) {
      const kept = value.slice(0, room > 0 ? SAMPLE_LIMITS.items : 0).map((item) => strip(item, name, outer));
      return kept.length < value.length ? [...kept, `… ${value.length - kept.length} more`] : kept;
    }
    if (isObject(value)) {
      const entries = Object.entries(value).slice(0, Math.max(0, room));
      const keyOf = (key: string, index: number, clean = maskText(key, [...UNMISTAKABLE, ...LIKELY])) =>
        clean === key ? key : `${clean} ${index + 1}`;
      return Object.fromEntries(
        entries.map(([key, child], index) => [keyOf(key, index), strip(child, splitIntoWords(key), name)]),
      );
    }
    if (typeof value !== "string" && !isNumber(value)) return value;
    const text = String(value);
    // A generic name takes its meaning from the enclosing field, as in { "phone": { "number": … } }.
    const fullName = /^(number|value|no|nr|e164|national|home|work|primary)$/.test(name)
      ? `${outer.replace(/s$/, "")} number`.replace(/ number number$/, " number")
      : name;
    const [mark] = IDENTIFIER_NAMES.find(([, pattern]) => pattern.test(fullName)) ?? [];
    if (mark && digitsIn(text).length >= 3 && isNoDate(text) && !/^-?\d+\.\d\d$/.test(text)) return mark;
    const clean = maskText(text, HARMLESS_NAME.test(fullName) ? UNMISTAKABLE : [...UNMISTAKABLE, ...LIKELY]);
    return clean === text ? value : clean;
  }
  return strip(body, "", "");
}
