// A thread's copy of a run's stand-ins (stand-ins.ts). A lookup works with a long number's real digits, because the server
// cannot find a stand-in again once it has been formatted, escaped or hashed.
import { replaceDoubles } from "../numerals.ts";
import type { NewStandIns } from "../protocol.ts";

export function createLongNumbers() {
  const digitsByDouble = new Map<number, string>();
  const doubleByDigits = new Map<string, number>();
  const inText = new Set<number>();

  const digitsInText = (double: number) => (inText.has(double) ? undefined : digitsByDouble.get(double));
  const restoreText = (text: string) => (digitsByDouble.size > 0 ? replaceDoubles(text, digitsInText) : text);

  /** Returns a stand-in's digits as text, and any other number as it is. */
  function restoreNumber(double: number): number | string {
    const digits = digitsByDouble.get(Math.abs(double));
    return digits ? `${double < 0 ? "-" : ""}${digits}` : double;
  }

  const restoreLeaf = (_key: string, leaf: unknown) =>
    typeof leaf === "string" ? restoreText(leaf) : typeof leaf === "number" ? restoreNumber(leaf) : leaf;

  /** Real digits may spell another number's stand-in. The server would exchange them, so they get their own stand-in. */
  function disguise(double: number): string | undefined {
    if (digitsInText(double) === undefined) return undefined;
    const own = doubleByDigits.get(String(double));
    if (own !== undefined && !inText.has(own)) return String(own);
    throw new RangeError("This text cannot be told from another number of more than 15 digits. Round to fewer digits.");
  }

  return {
    hasAny: () => digitsByDouble.size > 0,
    learn({ doubles, inText: quoted }: NewStandIns) {
      for (const [digits, double] of doubles) {
        digitsByDouble.set(Number(double), digits);
        doubleByDigits.set(digits, Number(double));
      }
      for (const double of quoted) inText.add(Number(double));
    },
    restoreText,
    /** Parses a lookup's values. */
    parse: (json: string) => JSON.parse(json, digitsByDouble.size > 0 ? restoreLeaf : undefined),
    /** Prepares an answer's text for the code. */
    disguiseText: (text: string) => (digitsByDouble.size > 0 ? replaceDoubles(text, disguise) : text),
  };
}
