import type { Generated } from "kysely";
import { z } from "zod";
import type { Caller } from "../access/caller.ts";
import type { TargetFingerprint } from "../catalog/fingerprint.ts";
import type { Person } from "../identity/principal.ts";
import type { OperationClass } from "../kinds/connector.ts";
import type { ErrorBody } from "../platform/errors.ts";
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
export const UNDER_WAY: Status[] = ["approved", "sending"];

const personDecisionSchema = z.object({
  by: z.literal("person"),
  verdict: z.enum(["approved", "refused", "revoked"]),
  userId: z.string(),
  name: z.string(),
  at: z.iso.datetime(),
  reason: z.string().optional(),
  repeat: z.literal(true).optional().describe("They approved it knowing that an identical money write went before it"),
});
export type PersonDecision = z.infer<typeof personDecisionSchema>;

const policyDecisionSchema = z.object({
  by: z.literal("policy"),
  verdict: z.literal("approved"),
  name: z.string(),
  version: z.number(),
  at: z.iso.datetime(),
  sendAt: z.iso.datetime().optional().describe("Until then, a person can revoke it"),
});
export type PolicyDecision = z.infer<typeof policyDecisionSchema>;

export const decisionSchema = z.discriminatedUnion("by", [personDecisionSchema, policyDecisionSchema]);

/** Who did something to a write, when and why. */
export const signatureSchema = personDecisionSchema.omit({ verdict: true, repeat: true });

export const errorSchema = z.object({ code: z.string(), message: z.string(), data: z.record(z.string(), z.unknown()) });

export const attemptSchema = z.object({
  number: z.number(),
  decision: decisionSchema.optional().describe("The approval under which it was made"),
  startedAt: z.iso.datetime().optional(),
  endedAt: z.iso.datetime().optional(),
  status: z.enum(["sending", "sent", "failed", "unknown"]).describe("What Countersign itself knows of it"),
  reason: z.string().optional(),
  error: errorSchema.optional(),
  rowCount: z.number().optional(),
  settlement: signatureSchema
    .extend({ outcome: z.enum(["sent", "failed"]) })
    .optional()
    .describe("What a person said became of it"),
  requeuedBy: signatureSchema.optional().describe("Who put the write back to wait after it"),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const signedBy = ({ userId, name }: Person, reason: string | undefined) =>
  ({ by: "person", userId, name, at: new Date().toISOString(), reason }) as const;

/** What the system answered. It is encrypted, and erased when results expire. */
export interface Result {
  output?: unknown;
  notes?: string[] | undefined;
  redacted?: string[] | undefined;
  error?: ErrorBody;
  /** By the attempt's number. */
  earlierErrors?: Record<number, ErrorBody>;
}

export interface Write {
  /** Its place in the order of calls. */
  seq: number;
  id: string;
  orgId: string;
  connectionId: string;
  operationName: string;
  summary: string;
  class: OperationClass;
  money: boolean;
  status: Status;
  /** Why Countersign, rather than a person, last moved it. */
  statusReason: string | null;
  caller: Caller;
  callerKey: string;
  runId: string | null;
  operationId: string | null;
  /** Its input and request: see contents.ts. Null once they are erased. */
  sealedContents: string | null;
  erasedAt: number | null;
  inputDigest: string;
  requestDigest: string;
  /** Of its operation, endpoint and input. Unlike `requestDigest`, it does not depend on the order of keys. */
  valuesDigest: string;
  /** The record that it changes, where that is known: see same-record.ts. */
  about: string | null;
  target: TargetFingerprint;
  /** Of the request and its target together: what an approval names. */
  digest: string;
  decision: PersonDecision | PolicyDecision | null;
  /** When a policy approved it. That goes on counting against the policy's daily count. */
  policyAt: number | null;
  settlement: z.infer<typeof signatureSchema> | null;
  /** Shared by writes that were approved together. */
  batchId: string | null;
  /** How many times it has been claimed for sending. More than one only after a person put it back. */
  attempt: number;
  attempts: Attempt[];
  sealedResult: string | null;
  createdAt: number;
  updatedAt: number;
  /** When time next acts on it: see gate/sweep.ts. */
  deadline: number | null;
}

type JsonField = "caller" | "target" | "decision" | "settlement" | "attempts";

declare module "../platform/store/store.ts" {
  interface Tables {
    writes: Omit<Write, JsonField | "seq"> & { [Field in JsonField]: Json<Write[Field]> } & { seq: Generated<number> };
  }
}
