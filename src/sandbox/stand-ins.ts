// A long number (more than 15 digits) that code passes on unchanged keeps its exact digits, and no other number is
// given those digits.
//
// Code calculates with doubles, so each long number that enters a run is replaced by a stand-in: a double that matches
// it to 15 digits, takes 16 or 17 digits to print, and stands for nothing else in this run. Wherever a stand-in leaves
// the sandbox, as a number or inside text, the original digits replace it. Using the nearest double would not work:
// 99999999999999.99 and 99999999999999.98 have the same one, and the nearest to 1.000000000000000001 is 1, which could
// also be the length of a list.
import { watchAdditions } from "../platform/additions.ts";
import { CountersignError } from "../platform/errors.ts";
import { asObject, mapValues } from "../platform/json.ts";
import { jsonOf } from "../platform/json-text.ts";
import {
  adjacentDouble,
  comparableDouble,
  compareNumbers,
  hasLongDigits,
  hasMembers,
  isLargeInteger,
  isNumber,
  type JsonNumber,
  LongNumber,
  numberFrom,
  SAFE_DIGITS,
  splitDecimal,
} from "../platform/numbers.ts";
import { NUMERAL, replaceDoubles } from "./numerals.ts";
import type { NewStandIns } from "./protocol.ts";
import type { Literal } from "./source/literals.ts";

/** How many adjacent doubles a stand-in may be away from its number. That is at most 2 parts in 10^14. */
const MAX_STEPS = 100;
/** How many long numbers are remembered for one run. */
const MAX_REMEMBERED = 1_000_000;
/** A price or a rate has no more digits than this. */
const EVERYDAY_DIGITS = 12;

const unsigned = (number: JsonNumber) => String(number).replace(/^-/, "");
const printsLong = (double: number) => splitDecimal(double).digits.length > SAFE_DIGITS;

/**
 * Says whether the digits are a short number printed with 17 digits, as some systems print 19.99 as 19.989999999999998.
 * Such a number gets no stand-in, because in code it must equal 19.99.
 */
function isEverydayDouble(digits: string): boolean {
  const double = Number(digits);
  return splitDecimal(double).digits.length <= EVERYDAY_DIGITS && compareNumbers(digits, double.toPrecision(17)) === 0;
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

/** Sorts numbers so that those with the same nearest double get stand-ins in the same order as the numbers. */
function sortNearestFirst(all: Iterable<string>): string[] {
  const sides = Map.groupBy(all, (digits) => compareNumbers(digits, Number(digits)) < 0);
  return [
    ...(sides.get(true) ?? []).sort((a, b) => compareNumbers(b, a)),
    ...(sides.get(false) ?? []).sort(compareNumbers),
  ];
}

const tooManyError = () =>
  new CountersignError(
    "limit_exceeded",
    "This code has been given too many numbers of more than 15 digits to keep them all exact. Read fewer in one run, or read them as text.",
  );

/** The entries that were added to a table of stand-ins. Each double is written as text. */
export interface SavedStandIns extends Pick<NewStandIns, "doubles"> {
  plain: string[];
  inText: string[];
  integers: string[];
  quotedIntegers: string[];
}

/**
 * Creates one run's table of stand-ins, with the entries that `save` returned earlier. It ignores signs, so a value that
 * code negates keeps its digits too.
 */
export function createStandIns(saved: SavedStandIns[] = []) {
  const savedAs = (name: Exclude<keyof SavedStandIns, "doubles">) => saved.flatMap((part) => part[name]);
  const digitsByDouble = new Map<number, string>();
  const doubleByDigits = new Map<string, number>();
  /** The doubles that code has received as numbers, and inside text. None of them may become a stand-in. */
  const [plain, inText] = [new Set(savedAs("plain").map(Number)), new Set(savedAs("inText").map(Number))];
  /** Code sees an integer beyond 2^53 as a string. It leaves as a number again, unless it also arrived as a string. */
  const [integers, quotedIntegers] = [new Set(savedAs("integers")), new Set(savedAs("quotedIntegers"))];
  for (const { doubles } of saved) for (const [digits, double] of doubles) assign(digits, Number(double));
  let isOverCapacity = [plain, inText, integers, quotedIntegers, doubleByDigits].some(
    ({ size }) => size >= MAX_REMEMBERED,
  );
  const added = {
    doubles: watchAdditions(doubleByDigits),
    plain: watchAdditions(plain),
    inText: watchAdditions(inText),
    integers: watchAdditions(integers),
    quotedIntegers: watchAdditions(quotedIntegers),
  };
  /** The stand-ins that the run's thread has been told of, and those that it has yet to be told of. */
  const told = new Set<string>();
  let untold: NewStandIns | undefined;

  function assign(digits: string, double: number) {
    doubleByDigits.set(digits, double);
    if (!isEverydayDouble(digits) && !digitsByDouble.has(double)) digitsByDouble.set(double, digits);
  }

  function remember<Item>(set: Set<Item>, item: Item) {
    if (set.size < MAX_REMEMBERED) set.add(item);
    else isOverCapacity = true;
  }

  function toTell(): NewStandIns {
    untold ??= { doubles: [], inText: [] };
    return untold;
  }

  function recordNumerals(text: string) {
    for (const [numeral] of text.matchAll(NUMERAL)) {
      const double = Number(numeral);
      if (numeral.length <= SAFE_DIGITS || String(double) !== numeral) continue;
      if (digitsByDouble.has(double) && !inText.has(double)) toTell().inText.push(numeral);
      remember(inText, double);
    }
  }

  function recordText(text: string) {
    if (!hasLongDigits(text)) return;
    if (isLargeInteger(text)) remember(quotedIntegers, text);
    recordNumerals(text);
  }

  function pickStandIn(digits: string): number {
    let double = comparableDouble(new LongNumber(digits));
    const step = compareNumbers(digits, digitsByDouble.get(double) ?? double) < 0 ? -1 : 1;
    for (let steps = 0; steps <= MAX_STEPS && !isOverCapacity; steps++, double = adjacentDouble(double, step)) {
      const other = digitsByDouble.get(double);
      if (compareNumbers(digits, other ?? double) === 0) return double;
      if (other === undefined && printsLong(double) && !plain.has(double) && !inText.has(double)) return double;
    }
    throw tooManyError();
  }

  function assignStandIns(all: Set<string>) {
    for (const digits of sortNearestFirst(all)) {
      const double = doubleByDigits.get(digits) ?? (isEverydayDouble(digits) ? Number(digits) : pickStandIn(digits));
      assign(digits, double);
      if (digitsByDouble.get(double) === digits && !told.has(digits)) toTell().doubles.push([digits, String(double)]);
      told.add(digits);
    }
    isOverCapacity ||= doubleByDigits.size > MAX_REMEMBERED;
  }

  /**
   * Records a value that enters the sandbox, and returns its digits if it needs a stand-in. An ordinary double needs
   * one if that double already stands for another number.
   */
  function recordLeaf(leaf: unknown): string | undefined {
    if (typeof leaf === "string") recordText(leaf);
    else if (leaf instanceof LongNumber && isLargeInteger(leaf.digits)) {
      remember(integers, leaf.digits);
      recordNumerals(leaf.digits);
    } else if (leaf instanceof LongNumber) return unsigned(leaf);
    else if (typeof leaf === "number" && digitsByDouble.has(Math.abs(leaf))) return unsigned(leaf);
    else if (typeof leaf === "number" && String(leaf).length > SAFE_DIGITS) remember(plain, Math.abs(leaf));
    return undefined;
  }

  function toStandIn(leaf: unknown): unknown {
    const isText = leaf instanceof LongNumber && isLargeInteger(leaf.digits);
    const double = isNumber(leaf) && !isText ? doubleByDigits.get(unsigned(leaf)) : undefined;
    return double === undefined ? leaf : String(leaf).startsWith("-") ? -double : double;
  }

  function restoreText(text: string): string {
    if (digitsByDouble.size === 0) return text;
    return replaceDoubles(text, (double) => (inText.has(double) ? undefined : digitsByDouble.get(double)));
  }

  function fromStandIn(leaf: unknown): unknown {
    if (typeof leaf === "string")
      return integers.has(leaf) && !quotedIntegers.has(leaf) ? new LongNumber(leaf) : restoreText(leaf);
    const digits = isNumber(leaf) && digitsByDouble.get(Math.abs(Number(leaf)));
    return digits ? numberFrom(Number(leaf) < 0 ? `-${digits}` : digits) : leaf;
  }

  return {
    /** Returns the JSON that code receives for a value, with stand-ins in place of long numbers. */
    encodeValue(value: unknown): string {
      const json = jsonOf(value);
      if (!hasLongDigits(json)) return json;
      const needed = new Set<string>();
      forEachLeaf(value, (leaf) => {
        const digits = recordLeaf(leaf);
        if (digits) needed.add(digits);
      });
      assignStandIns(needed);
      return needed.size === 0 ? json : JSON.stringify(mapLeaves(value, toStandIn));
    },
    /** Returns the source with stand-ins in place of its long number literals. */
    async encodeSource(source: string): Promise<string> {
      if (!hasLongDigits(source.replaceAll("_", ""))) return source;
      const literals = (await import("./source/literals.ts")).findLongLiterals(source);
      const between = [0, ...literals.map(({ end }) => end)].map((from, index) =>
        source.slice(from, literals[index]?.start),
      );
      for (const text of between) recordNumerals(text);
      const isPlain = ({ digits }: Literal) => compareNumbers(digits, Number(digits)) === 0;
      for (const { digits } of literals.filter(isPlain)) remember(plain, Number(digits));
      assignStandIns(new Set(literals.filter((literal) => !isPlain(literal)).map(({ digits }) => digits)));
      const replacements = literals.map(({ digits }) => doubleByDigits.get(digits) ?? digits);
      return between.map((text, index) => `${text}${replacements[index] ?? ""}`).join("");
    },
    /** Puts the original digits back into a value that has left the sandbox. */
    restore: (value: unknown): unknown =>
      digitsByDouble.size + integers.size > 0 ? mapLeaves(value, fromStandIn) : value,
    restoreText,
    /** Returns what the run's thread must learn with the next input, so that it can format long numbers. */
    takeNew(): NewStandIns | undefined {
      const taken = untold;
      untold = undefined;
      return taken;
    },
    /** Returns the entries that were added since the last call. */
    save: (): SavedStandIns => ({
      doubles: added.doubles().map(([digits, double]) => [digits, String(double)]),
      plain: added.plain().map(String),
      inText: added.inText().map(String),
      integers: added.integers(),
      quotedIntegers: added.quotedIntegers(),
    }),
  };
}
