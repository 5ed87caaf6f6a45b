// Amounts of money are decimal strings, and bigints of their smallest unit during calculations. They are never floats.
import { z } from "zod";

/** The schema of a decimal string with at most this many places, such as "-119.00". */
export const decimal = (places: number) =>
  z
    .string({ error: 'must be a decimal in quotes, such as "119.00"' })
    .regex(
      new RegExp(`^-?\\d{1,15}(\\.\\d{1,${places}})?$`),
      `must be a decimal with a point and at most ${places} places`,
    );

/**
 * Converts a decimal to whole units: `"1.5"` with 2 places is 150. Returns undefined if it is invalid or has more
 * places.
 */
export function toUnits(amount: string, places: number): bigint | undefined {
  const [, sign, whole, fraction = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(amount) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(places))) return undefined;
  return BigInt(`${sign}${whole}${fraction.slice(0, places).padEnd(places, "0")}`);
}

/** Formats whole units as a decimal with at least two places, and more only if they are needed. */
export function toDecimal(units: bigint, places: number): string {
  const digits = (units < 0n ? -units : units).toString().padStart(places + 1, "0");
  const fraction = digits.slice(-places).replace(/(?<=\d\d)0+$/, "");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -places)}.${fraction}`;
}
