import { type Caller, filesOf, rulesFor } from "../access/index.ts";
import { digestOfTerms } from "../catalog/grants.ts";
import { planOf } from "../kinds/requests.ts";
import { digestOf, digestOfValues } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Guarded } from "./guard.ts";
import { aboutProofOf } from "./repeats/same-record.ts";
import { keyedDigest, sealContents } from "./store/contents.ts";
import type { StoredReference } from "./write.ts";

/** The stored fields that make up what an approver is shown, and the digests by which the write is recognized. */
export function fieldsToApprove(
  secrets: Secrets,
  writeId: string,
  caller: Caller,
  guarded: Guarded,
  references?: StoredReference[],
) {
  const { operation, offer, input, request, unplanned, target } = guarded;
  const keyed = (value: unknown) => keyedDigest(secrets, digestOf(value));
  const record = planOf(request)?.about;
  const { isProof } = rulesFor(caller);
  const bound = references?.map(({ at, path, writeId: source, digest }) => ({ at, path, source, digest }));
  // A placeholder is only text, so until they have values, the references themselves tell one write from another.
  const unknowns = bound && references?.some(({ value }) => value === undefined) ? [bound] : [];
  return {
    caller: { ...caller, terms: offer && digestOfTerms(offer.grant) },
    summary: operation.summary,
    class: operation.class,
    money: operation.money,
    ...sealContents(secrets, writeId, { input, request, references, files: filesOf(guarded) }),
    target,
    requestDigest: keyed([unplanned, target.endpointId, ...unknowns]),
    valuesDigest: keyedDigest(secrets, digestOfValues([operation.name, target.endpointId, input, ...unknowns])),
    about: record ? keyedDigest(secrets, record) : isProof ? aboutProofOf(operation.id) : null,
    digest: keyed({ request, target, references: bound }),
    referenceState: bound ? ("open" as const) : null,
  };
}
