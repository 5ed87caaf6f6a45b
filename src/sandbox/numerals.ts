// Finds the long doubles that code has printed into text.
import { hasLongDigits } from "../platform/numbers.ts";

export const NUMERAL = /\d+(?:\.\d+)?(?:e[+-]\d+)?/g;

/** Replaces each numeral that is spelled as JavaScript prints a double, if `replace` has text for that double. */
export function replaceDoubles(text: string, replace: (double: number) => string | undefined): string {
  if (!hasLongDigits(text)) return text;
  return text.replace(NUMERAL, (numeral) => {
    const double = Number(numeral);
    return (String(double) === numeral && replace(double)) || numeral;
  });
}
