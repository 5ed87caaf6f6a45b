import type { Generated } from "kysely";
import { z } from "zod";
import type { Caller, ReferenceState, ReferenceValue, WriteReference } from "../access/index.ts";
import type { TargetFingerprint } from "../catalog/fingerprint.ts";
import type { Person } from "../identity/principal.ts";
import type { OperationClass } from "../kinds/definition.ts";
import type { ListedFile } from "../kinds/files/input.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Success } from "../kinds/target.ts";
import type { ErrorBody } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Json } from "../platform/store/store.ts";

export const statusSchema = z.enum([
  "pending",
  "approved",
  "sending",
  "sent",
  "failed",
  "unknown",
  "refused",
  "expired",
  "revoked",
  "cancelled",
]);
export type Status = z.infer<typeof statusSchema>;

/** Not sent yet, and not ended. */
export const WAITING: Status[] = ["pending", "approved"];
/** Approved, and with no outcome yet. */
export const UNDER_WAY: Status[] = ["approved", "sending"];
/** Ended, and known to have had no effect. */
export const ENDED_WITHOUT_EFFECT: Status[] = ["failed", "refused", "expired", "revoked", "cancelled"];

/** Sent, or known not to be. Only a person can make such a write wait again. */
export const ENDED: Status[] = ["sent", "failed", "refused", "expired", "revoked", "cancelled"];

export const hasEnded = (status: Status): boolean => ENDED.includes(status);

const personDecisionSchema = z.object({
  by: z.literal("person"),
  verdict: z.enum(["approved", "refused", "revoked"]),
  userId: z.string(),
  name: z.string(),
  at: z.iso.datetime(),
  reason: z.string().optional(),
  repeat: z.literal(true).optional().describe("The person approved it knowing of an identical, earlier money write"),
});
export type PersonDecision = z.infer<typeof personDecisionSchema>;

const policyDecisionSchema = z.object({
  by: z.literal("policy"),
  verdict: z.literal("approved"),
  name: z.string(),
  version: z.number(),
  at: z.iso.datetime(),
  sendAt: z.iso.datetime().optional().describe("The write is sent at this time. Until then a person can revoke it."),
});
export type PolicyDecision = z.infer<typeof policyDecisionSchema>;

export const decisionSchema = z.discriminatedUnion("by", [personDecisionSchema, policyDecisionSchema]);

/** Who did something to a write, when and why. */
export const signatureSchema = personDecisionSchema.omit({ verdict: true, repeat: true });

export const errorSchema = z.object({ code: z.string(), message: z.string(), data: z.record(z.string(), z.unknown()) });

export const attemptSchema = z.object({
  number: z.number(),
  decision: decisionSchema.optional().describe("The approval under which this attempt was made"),
  startedAt: z.iso.datetime().optional(),
  endedAt: z.iso.datetime().optional(),
  status: z.enum(["sending", "sent", "failed", "unknown"]).describe("The outcome as far as Countersign itself saw it"),
  reason: z.string().optional(),
  error: errorSchema.optional(),
  rowCount: z.number().optional(),
  settlement: signatureSchema
    .extend({ outcome: z.enum(["sent", "failed"]) })
    .optional()
    .describe("The outcome as a person settled it"),
  requeuedBy: signatureSchema.optional().describe("Who asked for approval again after this attempt"),
});
export type Attempt = z.infer<typeof attemptSchema>;

/** Records that this person is doing something to a write now. */
export const signedBy = ({ userId, name }: Person, reason: string | undefined) =>
  ({ by: "person", userId, name, at: new Date().toISOString(), reason }) as const;

/** What the system answered. It is encrypted, and erased when results expire. */
export interface Result
  extends Partial<Pick<Success, "output" | "headers" | "file" | "content" | "notes" | "redacted">> {
  error?: ErrorBody;
  /** The errors of earlier attempts, by the attempt's number. */
  earlierErrors?: Record<number, ErrorBody>;
}

/** A place in a write's input that the output of an earlier write fills: see chains/. */
export interface StoredReference extends Pick<WriteReference, "at" | "path"> {
  writeId: string;
  /** The earlier write's digest when the reference was made. */
  digest: string;
  /** The earlier write's number in the run's plan. */
  step?: number | undefined;
  value?: ReferenceValue | undefined;
}

export interface WriteContents {
  input: JsonObject;
  request: PreparedRequest;
  references?: StoredReference[] | undefined;
  /** The files in `input`. A write from an earlier release lists none. */
  files?: ListedFile[] | undefined;
}

/** The contents as a receipt shows them. `cut` says what was shortened, if anything was. */
export type ShownContents = WriteContents & { cut?: "files" | "texts" | "values" };

export interface Write {
  /** The write's position in the order of calls. */
  seq: number;
  id: string;
  orgId: string;
  connectionId: string;
  operationName: string;
  summary: string;
  class: OperationClass;
  money: boolean;
  status: Status;
  /** Why the write has this status. The reason for a person's decision is in `decision`. */
  statusReason: string | null;
  caller: Caller;
  callerKey: string;
  runId: string | null;
  /** The caller's idempotency key. It is not the id of an operation. */
  operationId: string | null;
  /** The encrypted input and request, cut short if they are large: see store/contents.ts. Null once they are erased. */
  sealedContents: string | null;
  erasedAt: number | null;
  /** A digest of the input as given. It tells whether a call with the same idempotency key is a true repeat. */
  inputDigest: string;
  /** A digest of the request and the endpoint, by which duplicates are found. */
  requestDigest: string;
  /** A digest of the operation, endpoint and input. It also finds a duplicate whose keys are in another order. */
  valuesDigest: string;
  /** The record that the write changes at the provider, if that is known: see repeats/same-record.ts. */
  about: string | null;
  target: TargetFingerprint;
  /** A digest of the request, its target and its references. An approval must name it. */
  digest: string;
  /** Null for a write without references. */
  referenceState: ReferenceState | null;
  /** Whether a later write refers to this one. */
  hasDependents: boolean;
  /** The version of the policy that is asked about this pending write once the references in its run have their values. */
  awaitedPolicy: number | null;
  decision: PersonDecision | PolicyDecision | null;
  /** When a policy approved the write. It counts against the policy's daily limit even if the approval is undone. */
  policyAt: number | null;
  settlement: z.infer<typeof signatureSchema> | null;
  /** Shared by writes that were decided together. A write that waits again keeps it until its next decision. */
  batchId: string | null;
  /** The turn that the write has taken under its connection's rate limit, and has not used yet. */
  turnAt: number | null;
  /** How many times the write has been claimed for sending. More than once only after a person has requeued it. */
  attempt: number;
  attempts: Attempt[];
  sealedResult: string | null;
  createdAt: number;
  updatedAt: number;
  /** When the sweep next acts on the write: see sweep.ts. */
  deadline: number | null;
}

type JsonField = "caller" | "target" | "decision" | "settlement" | "attempts";

declare module "../platform/store/store.ts" {
  interface Tables {
    writes: Omit<Write, JsonField | "seq"> & { [Field in JsonField]: Json<Write[Field]> } & { seq: Generated<number> };
  }
}
