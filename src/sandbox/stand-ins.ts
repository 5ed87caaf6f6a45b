// A long number that code passes on unchanged keeps its digits, and no other number is given them.
//
// Code calculates with doubles. So each long number that enters a run gets a stand-in: a double that is the same to
// 15 digits, that itself takes 16 or 17 digits to print, and that stands for nothing else in this run. Wherever a
// stand-in leaves the sandbox, as a number or inside text, its digits take its place. The nearest double would not do:
// 99999999999999.99 and 99999999999999.98 share one, and that of 1.000000000000000001 is also the length of a list.
import { CountersignError } from "../platform/errors.ts";
import { asObject, mapValues } from "../platform/json.ts";
import {
  adjacentDouble,
  compareNumbers,
  doubleFor,
  hasLongDigits,
  hasMembers,
  isLargeInteger,
  isNumber,
  type JsonNumber,
  LongNumber,
  numberFrom,
  partsOf,
  SAFE_DIGITS,
} from "../platform/numbers.ts";
import type { Literal } from "./source/literals.ts";

/** How far a stand-in may be from its number, in doubles. That is at most 2 parts in 10^14. */
const MAX_STEPS = 100;
/** How many long numbers are remembered for one run. */
const MAX_REMEMBERED = 1_000_000;
/** A price or a rate has no more digits than this. */
const EVERYDAY_DIGITS = 12;

const NUMERAL = /\d+(?:\.\d+)?(?:e[+-]\d+)?/g;

const unsigned = (number: JsonNumber) => String(number).replace(/^-/, "");
const printsLong = (double: number) => partsOf(double).digits.length > SAFE_DIGITS;

/** Some systems print every double with 17 digits, and so 19.99 as 19.989999999999998. In code that must equal 19.99. */
function isEverydayDouble(digits: string): boolean {
  const double = Number(digits);
  return partsOf(double).digits.length <= EVERYDAY_DIGITS && compareNumbers(digits, double.toPrecision(17)) === 0;
}

function forEachLeaf(value: unknown, visit: (leaf: unknown) => void): void {
  if (!hasMembers(value)) visit(value);
  else for (const child of Object.values(value)) forEachLeaf(child, visit);
}

function mapLeaves(value: unknown, map: (leaf: unknown) => unknown): unknown {
  if (!hasMembers(value)) return map(value);
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  return mapValues(asObject(value), (child) => mapLeaves(child, map));
}

/** In this order, numbers that share their nearest double get stand-ins that compare as they do. */
function nearestFirst(all: Iterable<string>): string[] {
  const sides = Map.groupBy(all, (digits) => compareNumbers(digits, Number(digits)) < 0);
  return [
    ...(sides.get(true) ?? []).sort((a, b) => compareNumbers(b, a)),
    ...(sides.get(false) ?? []).sort(compareNumbers),
  ];
}

const tooMany = () =>
  new CountersignError(
    "limit_exceeded",
    "This code has been given too many numbers of more than 15 digits to keep them all apart. Read fewer in one run, or read them as text.",
  );

/** The stand-ins of one run. Signs are left out, so a value that code negates keeps its digits too. */
export function createStandIns() {
  const digitsByDouble = new Map<number, string>();
  const doubleByDigits = new Map<string, number>();
  /** Doubles that code was given as they are, and as part of some text. Neither kind can become a stand-in. */
  const [plain, inText] = [new Set<number>(), new Set<number>()];
  /** Code sees an integer beyond 2^53 as a string. It leaves as a number again, unless it has also come as a string. */
  const [integers, quotedIntegers] = [new Set<string>(), new Set<string>()];
  let hasForgotten = false;

  function remember<Item>(set: Set<Item>, item: Item) {
    if (set.size < MAX_REMEMBERED) set.add(item);
    else hasForgotten = true;
  }

  function noteNumerals(text: string) {
    for (const [numeral] of text.matchAll(NUMERAL))
      if (numeral.length > SAFE_DIGITS && String(Number(numeral)) === numeral) remember(inText, Number(numeral));
  }

  function noteText(text: string) {
    if (!hasLongDigits(text)) return;
    if (isLargeInteger(text)) remember(quotedIntegers, text);
    noteNumerals(text);
  }

  function standInFor(digits: string): number {
    let double = doubleFor(new LongNumber(digits));
    const step = compareNumbers(digits, digitsByDouble.get(double) ?? double) < 0 ? -1 : 1;
    for (let steps = 0; steps <= MAX_STEPS && !hasForgotten; steps++, double = adjacentDouble(double, step)) {
      const other = digitsByDouble.get(double);
      if (compareNumbers(digits, other ?? double) === 0) return double;
      if (other === undefined && printsLong(double) && !plain.has(double) && !inText.has(double)) return double;
    }
    throw tooMany();
  }

  function assign(all: Set<string>) {
    for (const digits of nearestFirst(all)) {
      if (doubleByDigits.has(digits)) continue;
      const double = isEverydayDouble(digits) ? Number(digits) : standInFor(digits);
      doubleByDigits.set(digits, double);
      if (!isEverydayDouble(digits) && !digitsByDouble.has(double)) digitsByDouble.set(double, digits);
    }
    hasForgotten ||= doubleByDigits.size > MAX_REMEMBERED;
  }

  /** Gives the digits of a value that needs a stand-in. An ordinary double does if it already stands for another number. */
  function note(leaf: unknown): string | undefined {
    if (typeof leaf === "string") noteText(leaf);
    else if (leaf instanceof LongNumber && isLargeInteger(leaf.digits)) {
      remember(integers, leaf.digits);
      noteNumerals(leaf.digits);
    } else if (leaf instanceof LongNumber) return unsigned(leaf);
    else if (typeof leaf === "number" && digitsByDouble.has(Math.abs(leaf))) return unsigned(leaf);
    else if (typeof leaf === "number" && String(leaf).length > SAFE_DIGITS) remember(plain, Math.abs(leaf));
    return undefined;
  }

  function standingIn(leaf: unknown): unknown {
    const isText = leaf instanceof LongNumber && isLargeInteger(leaf.digits);
    const double = isNumber(leaf) && !isText ? doubleByDigits.get(unsigned(leaf)) : undefined;
    return double === undefined ? leaf : String(leaf).startsWith("-") ? -double : double;
  }

  function restoreText(text: string): string {
    if (digitsByDouble.size === 0 || !hasLongDigits(text)) return text;
    return text.replace(NUMERAL, (numeral) => {
      const double = Number(numeral);
      return (String(double) === numeral && !inText.has(double) && digitsByDouble.get(double)) || numeral;
    });
  }

  function restored(leaf: unknown): unknown {
    if (typeof leaf === "string")
      return integers.has(leaf) && !quotedIntegers.has(leaf) ? new LongNumber(leaf) : restoreText(leaf);
    const digits = isNumber(leaf) && digitsByDouble.get(Math.abs(Number(leaf)));
    return digits ? numberFrom(Number(leaf) < 0 ? `-${digits}` : digits) : leaf;
  }

  return {
    /** The JSON that code is given for a value. */
    jsonOf(value: unknown): string {
      const json = JSON.stringify(value);
      if (!hasLongDigits(json)) return json;
      const needed = new Set<string>();
      forEachLeaf(value, (leaf) => {
        const digits = note(leaf);
        if (digits) needed.add(digits);
      });
      assign(needed);
      return needed.size === 0 ? json : JSON.stringify(mapLeaves(value, standingIn));
    },
    /** The source, with a stand-in for each long number that is written in it. */
    async sourceOf(source: string): Promise<string> {
      if (!hasLongDigits(source.replaceAll("_", ""))) return source;
      const literals = (await import("./source/literals.ts")).longLiteralsIn(source);
      const around = [0, ...literals.map(({ end }) => end)].map((from, index) =>
        source.slice(from, literals[index]?.start),
      );
      for (const text of around) noteNumerals(text);
      const isPlain = ({ digits }: Literal) => compareNumbers(digits, Number(digits)) === 0;
      for (const { digits } of literals.filter(isPlain)) remember(plain, Number(digits));
      assign(new Set(literals.filter((literal) => !isPlain(literal)).map(({ digits }) => digits)));
      const spelled = literals.map(({ digits }) => doubleByDigits.get(digits) ?? digits);
      return around.map((text, index) => `${text}${spelled[index] ?? ""}`).join("");
    },
    /** A value that has left the sandbox, with digits in the place of stand-ins. */
    restore: (value: unknown): unknown =>
      digitsByDouble.size + integers.size > 0 ? mapLeaves(value, restored) : value,
    restoreText,
  };
}
