// What a kind of connection provides. A connector knows how to talk to a system, and nothing of who may.
import { z } from "zod";
import type { Egress } from "../platform/egress/egress.ts";
import type { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import type { ApiCall } from "./api/call.ts";
import type { Credential, CredentialSlot } from "./api/credential.ts";

/** In rising order of consequence. */
export const classSchema = z.enum(["read", "low", "medium", "high"]);
export type OperationClass = z.infer<typeof classSchema>;

/** A response field as the description declares it. Its path reads like `lines[].amount`. */
export interface DeclaredField {
  path: string;
  /** Empty when any type will do. */
  types: string[];
  required: boolean;
}

export interface Definition {
  inputSchema: JsonObject;
  outputFields: DeclaredField[];
  call: ApiCall;
}

export interface Candidate {
  name: string;
  /** What it does in the system's own terms, such as `GET /invoices/{id}`. */
  route: string;
  summary: string;
  description: string;
  class: OperationClass;
  /** Null when it cannot be called, and then `unsupported` says why. */
  definition: Definition | null;
  unsupported: string | null;
}

export interface Listing {
  title: string;
  /** Where the description was fetched, unless it was uploaded. */
  url: string | null;
  basePath: string;
  /** Whether the system itself served it. */
  served: boolean;
  /** False when part of it could not be read, so that an operation missing from it may still exist. */
  complete: boolean;
  candidates: Candidate[];
  warnings: string[];
}

/** The exact request, as plain data without secrets: what is shown, digested and stored. */
export const preparedRequestSchema = z.object({
  method: z.string(),
  url: z.string(),
  headers: z.record(z.string(), z.string()),
  body: z.string().optional(),
});
export type PreparedRequest = z.infer<typeof preparedRequestSchema>;

/** `failed` means that the request is known to have had no effect. Only a write can be `unknown`. */
export type Outcome =
  { status: "succeeded"; output: unknown } | { status: "failed" | "unknown"; error: CountersignError };

/** A connection as far as anyone may see it. */
export interface Destination {
  address: string;
  credential: CredentialSlot | null;
}

/** A connection with its secret, and the means to reach it. */
export interface Target {
  address: string;
  credential: Credential | null;
  egress: Egress;
  limits: Limits;
}

export interface DescriptionSource {
  url?: string | undefined;
  document?: string | undefined;
  /** Tried first when neither of the others is given. */
  lastUrl?: string | null | undefined;
}

export interface Connector {
  discover(target: Target, source: DescriptionSource): Promise<Listing>;
  /** Takes input that has passed the operation's schema. */
  prepare(definition: Definition, input: JsonObject, destination: Destination): PreparedRequest;
  /** Adds the credential and sends once. Nothing in the outcome holds the credential. */
  send(request: PreparedRequest, target: Target, effect: "read" | "write"): Promise<Outcome>;
}
