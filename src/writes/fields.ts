import { type Caller, rulesFor } from "../access/index.ts";
import { digestOfTerms } from "../catalog/grants.ts";
import { planOf } from "../kinds/requests.ts";
import { digestOf, digestOfValues } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Guarded } from "./guard.ts";
import { aboutProofOf } from "./repeats/same-record.ts";
import { keyedDigest, sealContents } from "./store/contents.ts";

/** The stored fields that make up what an approver is shown, and the digests by which the write is recognized. */
export function fieldsToApprove(secrets: Secrets, writeId: string, caller: Caller, guarded: Guarded) {
  const { operation, offer, input, request, unplanned, target } = guarded;
  const keyed = (value: unknown) => keyedDigest(secrets, digestOf(value));
  const record = planOf(request)?.about;
  const { isProof } = rulesFor(caller);
  return {
    caller: { ...caller, terms: offer && digestOfTerms(offer.grant) },
    summary: operation.summary,
    class: operation.class,
    money: operation.money,
    ...sealContents(secrets, writeId, { input, request }),
    target,
    requestDigest: keyed([unplanned, target.endpointId]),
    valuesDigest: keyedDigest(secrets, digestOfValues([operation.name, target.endpointId, input])),
    about: record ? keyedDigest(secrets, record) : isProof ? aboutProofOf(operation.id) : null,
    digest: keyed({ request, target }),
  };
}
