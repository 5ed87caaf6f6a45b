// No contact or payment identifier is kept in a sample: not in a value, in free text or in a key. Each is known by its
// form, or by the name or label that it stands under. Dates, amounts and invoice numbers stay, being what a sample is for.
import { isObject } from "../platform/json.ts";
import { isNumber } from "../platform/numbers.ts";

const KEPT = { items: 5, values: 1000, characters: 2000 };
/** Read past the cut, so that no identifier is cut in two before it is recognized. */
const MARGIN = 400;

const NAMES: [mark: string, name: RegExp][] = [
  ["[phone]", /phone|mobil|telefon|msisdn|whatsapp|(^| )(tel|fax|cell|handy)( |$)/],
  ["[card]", /(^| )(pan|cvv|cvc|cc|(credit )?card|kartennummer|cardnumber|last ?4)( (number|num|no|nr))?$/],
  [
    "[account]",
    /(^| )(i|b)ban|(account|acct|acc|konto|routing|sort|bank) ?(number|nummer|num|no|nr|code)s?$|(^| )(bank ?account( details)?|account|konto|blz|clabe)$/,
  ],
];
const OWN_NUMBER =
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

const UNMISTAKABLE: Form[] = [
  [
    "[email]",
    /[\p{L}\p{M}\d._%+'-]{1,64}(?:@|%40|\\u0040|&#64;|＠)[\p{L}\p{M}\d-]{1,63}(?:\.[\p{L}\p{M}\d-]{1,63}){1,8}/gu,
  ],
  ["[account]", IBAN, passesMod97],
  ["[phone]", /(?:\+|%2B)\(?\d[\d ()./-]{6,22}\d/g, isPhone],
];

const LIKELY: Form[] = [
  // One that is mistyped, or that a short word follows.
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

const replaced = (text: string, forms: Form[]) =>
  forms.reduce(
    (left, [mark, form, confirms]) => left.replace(form, (found) => (confirms?.(found) === false ? found : mark)),
    text,
  );

function strippedText(text: string, forms: Form[]): string {
  // Other kinds of space and dash stand between digits too.
  const plain = text
    .slice(0, KEPT.characters + MARGIN)
    .replace(/(?<=\d)\p{Zs}(?=\d)/gu, " ")
    .replace(/(?<=\d)\p{Pd}(?=\d)/gu, "-");
  // In JSON that is held as text, a line ends in a letter, which would hide the start of an identifier.
  const lines = plain.replace(/(?:\\[nrt])+/g, "\n");
  const marked = replaced(lines, forms);
  const clean = marked === lines ? plain : marked;
  return text.length > KEPT.characters + MARGIN ? `${clean.slice(0, Math.max(0, clean.length - MARGIN))}…` : clean;
}

const wordsOf = (key: string) =>
  key
    .slice(0, 200)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();

/** Long lists and texts are also cut short. */
export function stripped(body: unknown): unknown {
  let room = KEPT.values;

  function strip(value: unknown, name: string, outer: string): unknown {
    room--;
    if (Array.isArray(value)) {
      const kept = value.slice(0, room > 0 ? KEPT.items : 0).map((item) => strip(item, name, outer));
      return kept.length < value.length ? [...kept, `… ${value.length - kept.length} more`] : kept;
    }
    if (isObject(value)) {
      const entries = Object.entries(value).slice(0, Math.max(0, room));
      const keyOf = (key: string, index: number, clean = strippedText(key, [...UNMISTAKABLE, ...LIKELY])) =>
        clean === key ? key : `${clean} ${index + 1}`;
      return Object.fromEntries(
        entries.map(([key, child], index) => [keyOf(key, index), strip(child, wordsOf(key), name)]),
      );
    }
    if (typeof value !== "string" && !isNumber(value)) return value;
    const text = String(value);
    // As in { "phone": { "number": … } }.
    const whole = /^(number|value|no|nr|e164|national|home|work|primary)$/.test(name)
      ? `${outer.replace(/s$/, "")} number`.replace(/ number number$/, " number")
      : name;
    const [mark] = NAMES.find(([, pattern]) => pattern.test(whole)) ?? [];
    if (mark && digitsIn(text).length >= 3 && isNoDate(text) && !/^-?\d+\.\d\d$/.test(text)) return mark;
    const clean = strippedText(text, OWN_NUMBER.test(whole) ? UNMISTAKABLE : [...UNMISTAKABLE, ...LIKELY]);
    return clean === text ? value : clean;
  }
  return strip(body, "", "");
}
