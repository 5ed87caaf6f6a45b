// sevDesk can report an error with HTTP 200, and a write can take effect despite an error. So a write counts as failed
// only after one of the refusals that sevDesk is known to give before it acts.
import { asObject, isObject } from "../../../platform/json.ts";
import type { HttpRequest } from "../../requests.ts";
import type { Answer, Fault } from "../provider.ts";

const REFUSALS: Record<string, { status?: number; cause: string; advice: string }> = {
  151: { status: 404, cause: "not_found", advice: "There is no such record. Check the ids in the input." },
  159: { status: 409, cause: "conflict", advice: "Only a draft that has no bookings can be deleted." },
  322: { status: 422, cause: "conflict", advice: "The record, or its payment, is locked (enshrined)." },
  751: { cause: "conflict", advice: "The voucher is already paid." },
  90400: { status: 400, cause: "conflict", advice: "The voucher is no longer a draft." },
};

/**
 * The routes on which a 422 means that nothing was saved. sevDesk's API description declares it as saveVoucher's
 * validation error, and its chapter on tax rules says the same of invoices. It declares no 422 for a booking, a delete
 * or any write of the general request, so there a 422 without one of the codes above proves nothing.
 */
const VALIDATED = /\/(Voucher\/Factory\/saveVoucher|Invoice\/Factory\/saveInvoice)$/;
const INVALID = {
  cause: "bad_input",
  advice: "It found the draft invalid, and saved nothing. Its answer says why: often the account, tax rule or rate.",
};

/** Recognizes a failure in sevDesk's response, and says whether the request is known to have had no effect. */
export function faultOf({ status, json }: Answer, { url }: HttpRequest): Fault | undefined {
  const { error } = asObject(json);
  if (status === 401 || status === 403) return { certain: true };
  if (!error && status >= 200 && status < 300) return undefined;
  const known = REFUSALS[Number(asObject(error).code)];
  if (known && (known.status ?? status) === status) return { certain: true, cause: known.cause, advice: known.advice };
  // A 422 without sevDesk's error object may be a proxy's.
  return status === 422 && isObject(error) && VALIDATED.test(url) ? { certain: true, ...INVALID } : { certain: false };
}
