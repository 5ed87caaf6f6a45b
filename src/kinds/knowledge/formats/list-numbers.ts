// Writes the number of a list item or a note. The formats have Word's names (ECMA-376, Part 1, 17.18.59).

const ROMAN = Object.entries({
  M: 1000,
  CM: 900,
  D: 500,
  CD: 400,
  C: 100,
  XC: 90,
  L: 50,
  XL: 40,
  X: 10,
  IX: 9,
  V: 5,
  IV: 4,
  I: 1,
});
const LATIN = "abcdefghijklmnopqrstuvwxyz";
/** Past this, Roman numerals and repeated letters give way to digits. */
const LARGEST = 3999;

function roman(number: number): string {
  const [letters = "", worth = 0] = ROMAN.find(([, value]) => value <= number) ?? [];
  return letters && letters + roman(number - worth);
}

/** Counts as Word does: z, aa, bb. */
const repeating = (alphabet: string) => (number: number) =>
  alphabet.charAt((number - 1) % alphabet.length).repeat(Math.ceil(number / alphabet.length));

/** Counts as browsers do: z, aa, ab. */
const alphabetic = (number: number, alphabet = LATIN): string =>
  number > 0
    ? alphabetic(Math.floor((number - 1) / alphabet.length), alphabet) + alphabet.charAt((number - 1) % alphabet.length)
    : "";

const inDigits = (digits: string) => (number: number) =>
  String(number).replace(/\d/g, (digit) => digits.charAt(Number(digit)));
const fromCharacter = (first: string, count: number) => (number: number) =>
  number <= count ? String.fromCharCode(first.charCodeAt(0) + number - 1) : String(number);

const hanDigits = inDigits("〇一二三四五六七八九");
function hanCounting(number: number): string {
  if (number < 10 || number > 99) return hanDigits(number);
  return `${number < 20 ? "" : hanDigits(Math.floor(number / 10))}十${number % 10 ? hanDigits(number % 10) : ""}`;
}

const UNITS =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINAL_ENDINGS: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  ve: "fth",
  eight: "eighth",
  nine: "ninth",
  y: "ieth",
};

const inEnglish = (number: number): string =>
  number > 99
    ? String(number)
    : (UNITS[number - 1] ?? [TENS[Math.floor(number / 10) - 2], UNITS[(number % 10) - 1]].filter(Boolean).join("-"));
const ordinalInEnglish = (number: number) =>
  inEnglish(number).replace(/(one|two|three|eight|nine|y|ve)?$/, (ending) => ORDINAL_ENDINGS[ending] ?? "th");
const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
const ordinalEnding = (number: number) =>
  (Math.floor(number / 10) % 10 !== 1 && ["st", "nd", "rd"][(number % 10) - 1]) || "th";

const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";

const FORMATS = new Map<string, (number: number) => string>(
  Object.entries({
    decimalZero: (number: number) => String(number).padStart(2, "0"),
    lowerRoman: (number: number) => roman(number).toLowerCase(),
    upperRoman: roman,
    lowerLetter: repeating(LATIN),
    upperLetter: repeating(LATIN.toUpperCase()),
    lowerAlphabetic: (number: number) => alphabetic(number),
    upperAlphabetic: (number: number) => alphabetic(number).toUpperCase(),
    lowerGreek: (number: number) => alphabetic(number, "αβγδεζηθικλμνξοπρστυφχψω"),
    russianLower: repeating(RUSSIAN),
    russianUpper: repeating(RUSSIAN.toUpperCase()),
    ordinal: (number: number) => number + ordinalEnding(number),
    cardinalText: (number: number) => capitalized(inEnglish(number)),
    ordinalText: (number: number) => capitalized(ordinalInEnglish(number)),
    chicago: repeating("*†‡§"),
    numberInDash: (number: number) => `- ${number} -`,
    decimalEnclosedCircle: fromCharacter("①", 20),
    decimalEnclosedCircleChinese: fromCharacter("①", 10),
    decimalEnclosedParen: fromCharacter("⑴", 20),
    decimalFullWidth: inDigits("０１２３４５６７８９"),
    ideographDigital: hanDigits,
    chineseCounting: hanCounting,
    chineseCountingThousand: hanCounting,
    japaneseCounting: hanCounting,
    taiwaneseCountingThousand: hanCounting,
    ganada: repeating("가나다라마바사아자차카타파하"),
  }),
);

/** Returns a number in a list's format. Any other format is written in digits. */
export function listNumber(number: number, format: string): string {
  if (format === "none") return "";
  return (number > 0 && number <= LARGEST && FORMATS.get(format)?.(number)) || String(number);
}
