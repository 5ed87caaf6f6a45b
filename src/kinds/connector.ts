// What a kind of connection provides. A connector knows how to talk to a system, and nothing of who may.

import { z } from "zod";
import type { Egress } from "../platform/egress/egress.ts";
import type { Tls } from "../platform/egress/transport.ts";
import type { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import type { Redactor } from "../platform/redaction.ts";
import type { Db } from "../platform/store/store.ts";
import type { Credential, CredentialSlot, PlainCredential } from "./credential.ts";
import type { HttpRequest, PreparedRequest } from "./requests.ts";
import type { FixedParameter, SuccessCondition } from "./settings.ts";

/** What an operation is known to answer with. "text" is any text or file that is neither JSON nor a web page. */
export type AnswerKind = "json" | "text" | "page";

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

/** `call` is the connector's own: plain data that turns an input into a request. */
export interface Definition<Call extends object = object> {
  inputSchema: JsonObject;
  outputFields: DeclaredField[];
  call: Call;
  /** A general request: what it does, and so its class and its output, depend on its input. */
  classPerCall?: boolean;
  /** The fields that its author gave, for an export. */
  written?: JsonObject;
}

export interface Candidate {
  name: string;
  /** What it does in the system's own terms, such as `GET /invoices/{id}`. Discover recognizes it again by this. */
  route: string;
  summary: string;
  description: string;
  class: OperationClass;
  money?: boolean;
  /** Null when it cannot be called, and then `unsupported` says why. */
  definition: Definition | null;
  unsupported: string | null;
  /** What a person should know before enabling it. */
  review?: { code: string; message: string }[] | null;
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
  /** The account that was reached, where the system tells. */
  account?: string;
}

export interface Success {
  status: "succeeded";
  output: unknown;
  /** What else its caller should know, such as that a proof may have advanced a sequence. */
  notes?: string[];
  /** The places in the output from which a secret was removed. The gate sets this, and `shapedLike`. */
  redacted?: string[];
  /** Where redaction altered the output, a value with the shape that the system gave it. */
  shapedLike?: unknown;
  /** How many rows a database's write changed, where the database says. */
  rowCount?: number | undefined;
  /** Paging that the system gives outside the body. */
  paging?: { headers: Record<string, string>; next?: PreparedRequest | undefined };
}

/**
 * `failed` means that the request is known to have had no effect. Only a write can be `unknown`.
 * An error's message is logged, so it holds no data of the system's; that goes in `data.body`. Its `data.cause` sets the
 * connection's health: `wrong_credential` means that it needs a sign-in, and `unreachable` or `timeout` that it is unreachable.
 */
export type Outcome = Success | { status: "failed" | "unknown"; error: CountersignError };

/** One environment of a connection, as far as anyone may see it. */
export interface Destination {
  address: string;
  credential: CredentialSlot | null;
  fixedParameters: FixedParameter[];
  /** A built-in's own. */
  settings: JsonObject;
}

export interface KeptFile {
  url: string;
  contentType: string;
  size: number;
  name: string | null;
}

/** One environment of a connection with its secret, and the means to reach it. */
export interface Target {
  connectionId: string;
  /** Changes with the address, credential or transport, so whatever is kept open for a target can be kept under it. */
  key: string;
  address: string;
  destination: Destination;
  /** An OAuth credential arrives here as a current bearer token. */
  credential: PlainCredential | null;
  /** Everything that comes back from the system must pass through this. */
  redact: Redactor;
  tls: Tls | null;
  successCondition: SuccessCondition | null;
  /** Already set to the connection's TLS trust, client certificate and proxy. */
  egress: Egress;
  limits: Limits;
  db: Db;
  /** Stores a file for the caller to fetch, so that its bytes stay out of a model's context. */
  keepFile(bytes: Buffer, contentType: string, name: string | null): Promise<KeptFile>;
  /** One that was kept for the same caller. */
  findFile(id: string): Promise<{ bytes: Buffer; contentType: string; name: string | null } | undefined>;
}

export interface DescriptionSource {
  url?: string | undefined;
  document?: string | undefined;
  /** The other files of an uploaded description, by their paths relative to `document`. */
  files?: Record<string, string> | undefined;
  /** Tried first when neither a URL nor a document is given. */
  lastUrl?: string | null | undefined;
  onProgress?: (step: string) => void;
}

/** What an address holds. One that was pasted with a password or a TLS mode gives those up, and is stored without them. */
export interface ReadAddress {
  address: string;
  credential?: Credential | undefined;
  tlsMode?: Tls["mode"];
}

/** A built-in's checks of a write against the provider. They only read. */
export interface Guards<Asked = PreparedRequest, Planned = PreparedRequest> {
  /** Checks a write and returns its exact request, with the plan that an approver sees. Throws `guard_refused`. */
  plan(request: Asked, target: Target, writeId: string): Promise<Planned>;
  /** Plans the write again just before it is sent, and throws unless the plan is the same. */
  confirm(request: Planned, input: JsonObject, target: Target, writeId: string): Promise<void>;
  /** The longest that confirming and sending the write can take. */
  secondsToSend(request: Planned, limits: Limits): number;
  /** Looks for a write whose outcome is unknown. Returns its output if it happened, and otherwise undefined. */
  findAtProvider(request: Planned, target: Target, since: number): Promise<unknown>;
  /** Whether two such writes about one record add up, as two payments do, so that a second one does harm. */
  addsUp(operationName: string): boolean;
  /** Finds a file that the write would send and that came from the provider, not from the write's input. */
  findFile(request: Planned, digest: string): Promise<Buffer | undefined>;
}

/** What a kind of connection is and can do. Code outside the kind's folder asks for these abilities, never for the kind. */
export interface Connector<Call extends object = object, Request extends PreparedRequest = PreparedRequest> {
  credentialTypes: Credential["type"][];
  /** Its classes are only the system's own claims, and its definitions can change at any time: see catalog/listing.ts. */
  labelsAreHints?: true;
  /** Discover reads a description, which may be public or on another host, instead of asking the system as the login. */
  hasDescription?: true;
  /** A read's answer can link to a next page. */
  hasPaging?: true;
  /** A connection of this kind can lead to a provider that has a built-in, so the route rule applies to it. */
  mayReachProvider?: true;
  /** The request as HTTP, by which the route rule recognizes it. Without this, every write to a provider counts as money. */
  asHttp?(request: Request): HttpRequest;
  guards?: Guards;
  /** Throws `invalid_input` for an address that is not of this kind. */
  readAddress(text: string): ReadAddress;
  readSettings?(given: JsonObject): JsonObject;
  discover(target: Target, source: DescriptionSource): Promise<Listing>;
  /** Parses an Admin's own fields into a candidate with its starting class. It may read from the system, but never writes. */
  author?(name: string, fields: JsonObject, context: { target: Target; basePath: string }): Promise<Candidate>;
  /** The input schema that is left for a caller, if the connection itself supplies part of the input. */
  inputSchemaFor?(definition: Definition<Call>, destination: Destination): JsonObject;
  /** Builds the request from input that has passed the schema. Throws `invalid_input` for what a schema cannot catch. */
  prepare(definition: Definition<Call>, input: JsonObject, destination: Destination): Request;
  /** The class of one call of a definition with `classPerCall`. Throws for an input that is never allowed. */
  classOf?(definition: Definition<Call>, input: JsonObject): { class: OperationClass; money?: boolean } | undefined;
  /**
   * Adds the credential and sends the request once. It does not throw, and nothing in the outcome holds the credential.
   * `proved` is the kind of answer that the operation gave before, if that is known.
   */
  send(request: Request, target: Target, effect: "read" | "write", proved?: AnswerKind): Promise<Outcome>;
  /** Makes a proof that leaves the system as it was, so even the proof of a write need not wait for a person. */
  proveAndRollBack?(request: Request, target: Target, effect: "read" | "write"): Promise<Outcome>;
  /** Deletes what the connector has stored for a connection that is being archived. */
  erase?(tx: Db, connectionId: string): Promise<void>;
  /** Closes the pools and sessions that the connector has kept open. */
  close?(): Promise<void>;
}
