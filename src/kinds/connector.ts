// The interface that every kind of connection implements. A connector knows how to talk to a system, and nothing about
// who may call it. Code outside a kind's folder tests the abilities declared here, and never the kind's name.

import type { Tls } from "../platform/egress/transport.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import type { Integration } from "./builtins/integration.ts";
import type { Credential } from "./credential.ts";
import type { AnswerKind, Candidate, Definition, DescriptionSource, Listing, OperationClass } from "./definition.ts";
import type { HttpRequest, PreparedRequest } from "./requests.ts";
import type { EndpointConfig, Outcome, Target } from "./target.ts";

/** A parsed address. A password or TLS mode that was pasted with the address is split off, and stored separately. */
export interface ReadAddress {
  address: string;
  credential?: Credential | undefined;
  tlsMode?: Tls["mode"];
}

/** An address with the TLS settings that decide how its certificate is checked. */
interface TlsEndpoint {
  address: string;
  tls: Pick<Tls, "mode" | "ca"> | null;
}

/** The rules of a kind in which an Admin chooses how strictly the server's certificate is verified. */
export interface TlsModes {
  /** The modes that a connection can have without anyone having chosen one. */
  defaults: unknown[];
  /** Returns the mode in effect, even if none is stored. */
  effective(tls: TlsEndpoint["tls"]): NonNullable<Tls["mode"]>;
  /** Returns the mode to store after an edit. `chosen` is the edit's own mode. A new environment has no `before`. */
  toStore(before: TlsEndpoint | undefined, after: TlsEndpoint, chosen: Tls["mode"]): Tls["mode"];
  /** Whether a new connection to this address verifies by default, so that an export must state the mode in effect. */
  verifiesByDefault(address: string): boolean;
}

/**
 * A built-in's checks of a write against the provider. The checks only read, and their plan supplies the approval
 * page's sentence.
 */
export interface Guards<Asked = PreparedRequest, Planned = PreparedRequest> {
  /** Checks a write and returns its exact request, with the plan that an approver sees. Throws `guard_refused`. */
  plan(request: Asked, target: Target, writeId: string): Promise<Planned>;
  /** Plans the write again just before it is sent, and throws unless the plan is the same. */
  confirm(request: Planned, input: JsonObject, target: Target, writeId: string): Promise<void>;
  /** Returns the longest time that confirming and sending the write can take. */
  secondsToSend(request: Planned, limits: Limits): number;
  /** Looks for a write whose outcome is unknown. Returns its output if it happened, and otherwise undefined. */
  findAtProvider(request: Planned, target: Target, since: number): Promise<unknown>;
  /** Whether two writes of this operation to one record add up, as two payments do, so that a duplicate does harm. */
  addsUp(operationName: string): boolean;
  /** Finds a file that the write would send and that came from the provider, not from the write's input. */
  findFile(request: Planned, digest: string): Promise<Buffer | undefined>;
}

/** What an Admin may enter for a connection of this kind, and how it is read. */
interface Configurable {
  credentialTypes: Credential["type"][];
  /** The data is in Countersign's own store, so there is no credential, TLS or Test environment. */
  isInternal?: true;
  /** The system is reached over HTTP, so a proxy may be set and an https address is always verified. */
  usesHttp?: true;
  /** A basic credential is a database role. Its name is never empty or secret, and its password is never echoed. */
  signsInAsRole?: true;
  /** The connection may add headers, query parameters or path parameters to every request. */
  takesFixedParameters?: true;
  tlsModes?: TlsModes;
  /** Throws `invalid_input` for an address that is not of this kind. */
  readAddress(text: string): ReadAddress;
  /** Parses the kind's own settings. A kind without this function has none. */
  readSettings?(given: JsonObject): JsonObject;
}

/** How a connection of this kind gets its operations. */
interface Discoverable<Call extends object> {
  /** Discover reads a description, which may be public or on another host, instead of asking the system as the login. */
  hasDescription?: true;
  /** Countersign's own code defines the operations, so they are listed without anyone running Discover. */
  hasFixedOperations?: true;
  /** Classes are only the system's claims and definitions can change at any time, so operations are pinned and relisted. */
  labelsAreHints?: true;
  /** A definition lists exactly the fields of its output, so a removed field is known before any call. */
  hasExactOutputs?: true;
  /** One account call, made by Discover, proves all the operations. A person then turns them on without further proofs. */
  provesByAccount?: true;
  /** A pasted curl command can become one of the connection's operations. */
  importsCurl?: true;
  /** `author` asks the system, so authoring is logged and affects the connection's health. */
  authorAsksSystem?: true;
  /** Present if the system announces that its operations have changed. */
  changeNotices?: {
    /** Calls `onChange` for each notice, until the signal or the system ends the stream. */
    listen(target: Target, signal: AbortSignal, onChange: () => void): Promise<void>;
    /** Registers a function that stops the listeners, which `close` calls first. */
    beforeClosing(stop: () => Promise<void>): void;
  };
  discover(target: Target, source: DescriptionSource): Promise<Listing>;
  /** Parses the fields that an Admin wrote into a candidate. It may read from the system, but never writes. */
  author?(name: string, fields: JsonObject, context: { target: Target; basePath: string }): Promise<Candidate>;
  /** Makes those checks of `author` that need no contact with the system, and throws what `author` would. */
  checkAuthored?(name: string, fields: JsonObject, address: string): unknown;
  /** Turns a discovered definition into the fields from which `author` would build it, for an export. */
  toAuthored?(definition: Definition<Call>, address: string): JsonObject;
}

/** A kind of connection: what it accepts, where its operations come from, and how it calls them. */
export interface Connector<Call extends object = object, Request extends PreparedRequest = PreparedRequest>
  extends Configurable,
    Discoverable<Call> {
  /**
   * The global under which code finds this kind, and what `guide` says about it. Code lists a connection's operations with
   * `listOperations`, and with `listVerb` if the system has a word of its own.
   */
  namespace: { name: string; manual: string; listVerb?: string };
  /** A read's answer can link to a next page. */
  hasPaging?: true;
  /** An Admin uploads documents to the connection, which its operations read. */
  hasDocuments?: true;
  /** A connection of this kind can lead to a provider that has a built-in, so the route rule applies to it. */
  mayReachProvider?: true;
  /** Present if the kind has a Query console, in which an Admin runs statements that `author` reads as `{ sql }`. */
  queryConsole?: { listTables(target: Target): Promise<Outcome> };
  /** The built-in integration that this connector runs, with its methods, their lowest classes, and its manual. */
  integration?: Integration;
  guards?: Guards;
  /** The request as HTTP, by which the route rule recognizes it. Without this, every write to a provider counts as money. */
  asHttp?(request: Request): HttpRequest;
  /** Returns the input schema without what the connection or a default supplies, and with `TAKES_FILE` where it is needed. */
  inputSchemaFor?(definition: Definition<Call>, config: EndpointConfig): JsonObject;
  /** Returns the schema of every `body` that can be encoded, if a person may relax this definition's body check. */
  encodableBody?(definition: Definition<Call>): JsonObject | undefined;
  /** Returns the media type as which a file at these keys of the input is sent, if it has none of its own. */
  describedTypeAt?(definition: Definition<Call>, keys: string[]): string | undefined;
  /**
   * Fills in the defaults that the request will carry. `sent` also lacks the values that the request leaves out, so a
   * grant's terms are checked against that.
   */
  completeInput?(
    definition: Definition<Call>,
    given: JsonObject,
    config: EndpointConfig,
  ): { input: JsonObject; sent: JsonObject };
  /** Builds the request from input that has passed the schema. Throws `invalid_input` for what a schema cannot catch. */
  prepare(definition: Definition<Call>, input: JsonObject, config: EndpointConfig): Request;
  /** Returns the class of one call of a definition with `classPerCall`. Throws for an input that is never allowed. */
  classOf?(definition: Definition<Call>, input: JsonObject): { class: OperationClass; money?: boolean } | undefined;
  /**
   * Adds the credential and sends the request once. It does not throw, and nothing in the outcome holds the credential.
   * `proved` is the format in which the operation answered before, if that is known. `responseHeaders` is from the
   * operation's definition.
   */
  send(
    request: Request,
    target: Target,
    effect: "read" | "write",
    proved?: AnswerKind,
    responseHeaders?: string[],
  ): Promise<Outcome>;
  /** Makes a proof that leaves the system as it was, so even the proof of a write needs no approval. */
  proveAndRollBack?(request: Request, target: Target, effect: "read" | "write"): Promise<Outcome>;
  /** Deletes the data that the connector has stored for a connection that is being archived. */
  erase?(tx: Db, connectionId: string): Promise<void>;
  /** Deletes what is too large for the transaction of `erase`, once that has committed. It never fails. */
  finishErasing?(db: Db, connectionId: string): Promise<void>;
  /** Closes the pools and sessions that the connector has kept open. */
  close?(): Promise<void>;
}
