// sevDesk ignores a filter that it does not know, and returns the whole list. So every row is checked again here.
import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { asObject, valueAt } from "../../../platform/json.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import { type Context, refuse } from "../method.ts";
import type { Answer, ProviderRequest } from "../provider.ts";
import { invoice, invoicePosition, voucher, voucherPosition } from "./records.ts";

export type Look = Context<unknown>["look"];
type Query = ProviderRequest["query"];

export const LARGEST_PAGE = 1000;

/** Returns a response's records. A single record may arrive bare, under `objects`, or there as a list of one. */
export function rowsOf({ json }: Answer): unknown[] {
  const body = z.looseObject({}).parse(json);
  return ["objects" in body ? body.objects : body].flat().filter((row) => row !== null);
}

export const list = async <Row>(look: Look, path: string, row: z.ZodType<Row>, query: Query = {}): Promise<Row[]> =>
  z.array(row).parse(rowsOf(await look({ path, query: { limit: LARGEST_PAGE, ...query } })));

export const isNotFound = (error: unknown): error is CountersignError =>
  error instanceof CountersignError && error.data.status === 404;

/** Awaits a lookup, and returns undefined if the record does not exist. */
export const ifFound = <Found>(lookup: Promise<Found>): Promise<Found | undefined> =>
  lookup.catch((error) => (isNotFound(error) ? undefined : Promise.reject(error)));

/** Fetches one record by its id. Throws an error with the status 404 if sevDesk does not return that record. */
export async function get<Row>(look: Look, name: string, id: string, row: z.ZodType<Row>, query?: Query): Promise<Row> {
  const answer = await look({ path: `/${name}/${id}`, query });
  const found = rowsOf(answer).find((each) => String(asObject(each).id) === id);
  if (found) return row.parse(found);
  const data = { status: 404, body: { objects: [] } };
  throw upstreamError("not_found", `sevDesk has no ${name} ${id}. Check the id.`, data);
}

/** Awaits a lookup for a guard, and refuses the write if the record does not exist. */
export async function required<Found>(what: string, lookup: Promise<Found>): Promise<Found> {
  const found = await ifFound(lookup);
  if (found === undefined) throw refuse(`sevDesk has no ${what}. Check the id.`);
  return found;
}

/** Returns the query parameters that filter a list by a linked record. */
export const filterBy = (field: string, objectName: string, id: string | undefined): Query =>
  id === undefined ? {} : { [`${field}[id]`]: id, [`${field}[objectName]`]: objectName };

async function listPositions<Row>(look: Look, name: "Voucher" | "Invoice", id: string, row: z.ZodType<Row>) {
  const field = name.toLowerCase();
  const rows = await list(look, `/${name}Pos`, z.unknown(), filterBy(field, name, id));
  if (rows.length >= LARGEST_PAGE)
    throw new CountersignError("limit_exceeded", `The ${field} has ${LARGEST_PAGE} positions or more. Use sevDesk.`);
  return z.array(row).parse(rows.filter((each) => String(valueAt(each, `${field}.id`) ?? id) === id));
}

export const voucherPositions = (look: Look, id: string) => listPositions(look, "Voucher", id, voucherPosition);
export const invoicePositions = (look: Look, id: string) => listPositions(look, "Invoice", id, invoicePosition);
export const getVoucher = (look: Look, id: string) => get(look, "Voucher", id, voucher, { embed: "supplier" });
export const getInvoice = (look: Look, id: string) => get(look, "Invoice", id, invoice, { embed: "contact" });

export const wholeVoucher = async (look: Look, id: string) => ({
  ...(await getVoucher(look, id)),
  positions: await voucherPositions(look, id),
});

export const wholeInvoice = async (look: Look, id: string) => ({
  ...(await getInvoice(look, id)),
  positions: await invoicePositions(look, id),
});
