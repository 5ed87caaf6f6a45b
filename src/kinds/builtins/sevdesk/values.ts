// Converts ids and numbers from the form that a caller gives to the form that sevDesk takes.
import { z } from "zod";
import { decimal, toDecimal, toUnits } from "../money.ts";

/** The only supported currency. For a document in another currency, it is not known which currency its sums are in. */
export const CURRENCY = "EUR";

export const id = z
  .union([z.string().regex(/^[1-9]\d{0,14}$/, "must be an id of digits"), z.int().positive()])
  .transform(String);

export const day = z.iso.date({ error: 'must be a day, such as "2026-12-01"' });

export const toCents = (amount: string): bigint => z.bigint().parse(toUnits(amount, 2));
export const formatCents = (cents: bigint): string => toDecimal(cents, 2);
export const abs = (cents: bigint): bigint => (cents < 0n ? -cents : cents);
export const euros = (cents: bigint): string => `${formatCents(cents)} ${CURRENCY}`;

export const amount = decimal(2).transform((given) => formatCents(toCents(given)));

/** Divides, rounding half a cent away from zero. */
export const divideRounded = (cents: bigint, by: bigint): bigint => (2n * cents + (cents < 0n ? -by : by)) / (2n * by);

export const taxRate = z
  .number()
  .min(0)
  .max(99)
  .multipleOf(0.01)
  .describe("In percent, such as 19")
  .transform((rate) => rate.toFixed(2));

/** Returns a JSON number with exactly these digits, without passing through a float. */
export const exact = (digits: string | undefined) => digits && JSON.rawJSON(digits);

/** Returns sevDesk's form of a link to another record, or undefined if there is no id. */
export const reference = (objectName: string, to: string | null | undefined) =>
  to ? { id: Number(to), objectName } : undefined;

/** The only reference whose id is a string in sevDesk's API description. */
export const taxRule = (to: string | null | undefined) => (to ? { id: to, objectName: "TaxRule" } : undefined);
