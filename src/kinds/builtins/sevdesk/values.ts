// Ids and numbers, as a caller gives them and as they are sent.
import { z } from "zod";
import { decimal, decimalOf, unitsOf } from "../money.ts";

/** Which currency the sums of any other document are in is not known. */
export const CURRENCY = "EUR";

export const id = z
  .union([z.string().regex(/^[1-9]\d{0,14}$/, "must be an id of digits"), z.int().positive()])
  .transform(String);

export const day = z.iso.date({ error: 'must be a day, such as "2026-12-01"' });

export const centsOf = (amount: string): bigint => z.bigint().parse(unitsOf(amount, 2));
export const amountOf = (cents: bigint): string => decimalOf(cents, 2);
export const sizeOf = (cents: bigint): bigint => (cents < 0n ? -cents : cents);
export const euros = (cents: bigint): string => `${amountOf(cents)} ${CURRENCY}`;

export const amount = decimal(2).transform((given) => amountOf(centsOf(given)));

/** Half a cent rounds away from zero. */
export const divided = (cents: bigint, by: bigint): bigint => (2n * cents + (cents < 0n ? -by : by)) / (2n * by);

export const taxRate = z
  .number()
  .min(0)
  .max(99)
  .multipleOf(0.01)
  .describe("In percent, such as 19")
  .transform((rate) => rate.toFixed(2));

/** A JSON number with exactly these digits, which has never been a float here. */
export const exact = (digits: string | undefined) => digits && JSON.rawJSON(digits);

export const reference = (objectName: string, to: string | null | undefined) =>
  to ? { id: Number(to), objectName } : undefined;

/** The one reference whose id the description has as text. */
export const taxRule = (to: string | null | undefined) => (to ? { id: to, objectName: "TaxRule" } : undefined);
