// sevDesk can report an error with HTTP 200, and a write can take effect despite an error. So a write counts as failed
// only after one of the refusals that sevDesk is known to give before it acts.
import { asObject } from "../../../platform/json.ts";

import type { Answer, Fault } from "../provider.ts";

const REFUSALS: Record<string, { status?: number; cause: string; advice: string }> = {
  151: { status: 404, cause: "not_found", advice: "There is no such record. Check the ids in the input." },
  159: { status: 409, cause: "conflict", advice: "Only a draft that has no bookings can be deleted." },
  322: { status: 422, cause: "conflict", advice: "The record, or its payment, is locked (enshrined)." },
  751: { cause: "conflict", advice: "The voucher is already paid." },
  90400: { status: 400, cause: "conflict", advice: "The voucher is no longer a draft." },
};

/** Recognizes a failure in sevDesk's response, and says whether the request is known to have had no effect. */
export function faultOf({ status, json }: Answer): Fault | undefined {
  const { error } = asObject(json);
  if (status === 401 || status === 403) return { certain: true };
  if (!error && status >= 200 && status < 300) return undefined;
  const known = REFUSALS[Number(asObject(error).code)];
  return known && (known.status ?? status) === status
    ? { certain: true, cause: known.cause, advice: known.advice }
    : { certain: false };
}
