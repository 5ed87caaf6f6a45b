// Money is text, and a whole number of its smallest parts while it is calculated with. It is never a float.
import { z } from "zod";

/** Such as "-119.00". */
export const decimal = (places: number) =>
  z
    .string({ error: 'must be a decimal in quotes, such as "119.00"' })
    .regex(
      new RegExp(`^-?\\d{1,15}(\\.\\d{1,${places}})?$`),
      `must be a decimal with a point and at most ${places} places`,
    );

/** `"1.5"` with 2 places is 150. Nothing for what is no decimal, or is more exact than that. */
export function unitsOf(amount: string, places: number): bigint | undefined {
  const [, sign, whole, fraction = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(amount) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(places))) return undefined;
  return BigInt(`${sign}${whole}${fraction.slice(0, places).padEnd(places, "0")}`);
}

/** With at least two places, and more only where they are needed. */
export function decimalOf(units: bigint, places: number): string {
  const digits = (units < 0n ? -units : units).toString().padStart(places + 1, "0");
  const fraction = digits.slice(-places).replace(/(?<=\d\d)0+$/, "");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -places)}.${fraction}`;
}
