// Google Ads sends 64-bit integers as strings, and leaves out every field that is empty, zero or false.

import { z } from "zod";
import { invalidField } from "../../../platform/errors.ts";
import { type Context, methodsFor, refuse } from "../method.ts";
import { decimal, toDecimal } from "../money.ts";

/** The decimal places of an amount. Google Ads counts in micros, which are millionths of the currency unit. */
export const PLACES = 6;

const accountId = z
  .string()
  .trim()
  .regex(/^\d[\d-]{0,20}$/, "must be a customer id, such as 123-456-7890")
  .overwrite((written) => written.replaceAll("-", ""));

export const settings = z.strictObject({
  customerId: accountId
    .optional()
    .meta({ title: "Customer ID", description: "The one account that this connection may use. Without it, any." }),
  managerId: accountId
    .optional()
    .meta({ title: "Manager ID", description: "The manager account through which the sign-in reaches it, if any" }),
  maxChangePercent: z.int().min(1).max(10_000).default(100).meta({
    title: "Largest budget change in percent",
    description: "Measured against the lower amount. 100 allows doubling and halving.",
  }),
  maxChangeAmount: decimal(PLACES)
    .refine((amount) => !amount.startsWith("-"), "must not be negative")
    .optional()
    .meta({ title: "Largest budget change as an amount", description: "In the account's currency" }),
  version: z
    .string()
    .regex(/^v\d{2,3}$/, "must be a major version, such as v26")
    .default("v26")
    .meta({ title: "API version", description: "Each version of the Google Ads API lasts about a year." }),
});
export type Settings = z.infer<typeof settings>;
export const { read, write } = methodsFor(settings);

export const int64 = z.union([z.string().regex(/^-?\d+$/), z.int()]).transform(String);
export const recordId = z
  .union([z.string().regex(/^[1-9]\d{0,18}$/, "must be an id, in digits"), z.int().positive()])
  .transform(String);

/** The input that every method for a single account starts from. */
export const inAccount = z.strictObject({
  customerId: z
    .union([accountId, z.int().positive()])
    .transform(String)
    .optional()
    .describe("From listAccounts. Not needed where the connection is pinned to one."),
});

/** One account's id, with the function that reads from the API. */
export interface Customer {
  id: string;
  look: Context<unknown>["look"];
}

/** Returns the account that a call is for. Refuses any account but the pinned one, if the connection has one. */
export function pickCustomer({ customerId }: z.infer<typeof inAccount>, context: Context<Settings>): Customer {
  const pinned = context.settings.customerId;
  const id = pinned ?? customerId;
  if (!id) throw invalidField("customerId", "is required. Call listAccounts to see the choices");
  if (customerId && customerId !== id)
    throw refuse("This connection is pinned to another account. Leave customerId out, or use another connection.");
  return { id, look: context.look };
}

/** Returns one page of a query's rows. It is a read, although it is sent as a POST. Google sets the page size. */
export async function search<Row extends z.ZodType>(
  { id, look }: Customer,
  row: Row,
  query: string,
  pageToken?: string,
) {
  const { json } = await look({
    method: "POST",
    path: `/customers/${id}/googleAds:search`,
    json: { query, pageToken },
  });
  const { results, nextPageToken } = z
    .object({ results: z.array(row).default([]), nextPageToken: z.string().optional() })
    .parse(json);
  return { rows: results, nextPageToken: nextPageToken || null };
}

export const fromMicros = (micros: string | bigint): string => toDecimal(BigInt(micros), PLACES);
