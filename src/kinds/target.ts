// What a connector is given to make a call (`Target`), and what it returns (`Outcome`).

import type { Egress } from "../platform/egress/egress.ts";
import type { Tls } from "../platform/egress/transport.ts";
import type { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import type { Meter } from "../platform/meter.ts";
import type { Permit } from "../platform/permit.ts";
import type { Redactor } from "../platform/redaction.ts";
import type { Db } from "../platform/store/store.ts";
import type { CredentialSlot, PlainCredential } from "./credential.ts";
import type { StoredFile } from "./files/handles.ts";
import type { PreparedRequest } from "./requests.ts";
import type { FixedParameter, SuccessCondition } from "./settings.ts";

/** The non-secret configuration of one environment of a connection. */
export interface EndpointConfig {
  address: string;
  credential: CredentialSlot | null;
  fixedParameters: FixedParameter[];
  /** The settings that a built-in integration defines for itself. */
  settings: JsonObject;
}

/** A file from a response, stored for the caller to download. */
export interface KeptFile {
  url: string;
  contentType: string;
  size: number;
  name: string | null;
}

/** One environment of a connection, with its decrypted credential and the services needed to reach it. */
export interface Target {
  connectionId: string;
  /** The cache key for pools and sessions. It changes with the address, credential, proxy or TLS settings. */
  key: string;
  address: string;
  config: EndpointConfig;
  /** An OAuth credential arrives here as a current bearer token. */
  credential: PlainCredential | null;
  /** `egress` confirms this for HTTP. A connector with sockets of its own confirms it just before it sends. */
  permit?: Permit;
  /** Removes the login's secrets. Everything that comes back from the system must pass through it. */
  redact: Redactor;
  tls: Tls | null;
  successCondition: SuccessCondition | null;
  /** The outbound client, already set to the connection's TLS trust, client certificate and proxy. */
  egress: Egress;
  limits: Limits;
  /** Charges a read's large answers to the node's budget. Without a meter, an answer never waits. */
  meter?: Meter | undefined;
  db: Db;
  /** Stores a file for the caller to fetch, so that its bytes stay out of a model's context. */
  keepFile(bytes: Buffer, contentType: string, name: string | null): Promise<KeptFile>;
  /** Finds a file that `keepFile` stored for the same caller. */
  findFile(id: string): Promise<StoredFile | undefined>;
}

export interface Success {
  status: "succeeded";
  output: unknown;
  /** The response headers that the caller gets, by their names in lower case. Absent if there are none. */
  headers?: Record<string, string> | undefined;
  /** The exact bytes of a download whose output is its text or its JSON. */
  file?: KeptFile | undefined;
  /** The content blocks that an MCP server sent beside its structured output, unless they only mirror it. */
  content?: JsonObject[] | undefined;
  /** Remarks for the caller, such as that a proof may have advanced a sequence. */
  notes?: string[];
  /** The paths in the output from which a secret was removed. upstream/redactions.ts sets this, and `shapedLike`. */
  redacted?: string[];
  /** If redaction altered the output, a value that has the shape of the original answer. */
  shapedLike?: unknown;
  /** How many rows a database write changed, if the database reports it. */
  rowCount?: number | undefined;
  /** The order of a database's columns, if the rows lose it: an object lists names such as "2026" first. */
  columns?: string[] | undefined;
  /** Paging information that the system sent outside the body. */
  paging?: { headers: Record<string, string>; next?: PreparedRequest | undefined };
}

/**
 * How a call ended. `failed` means that the request is known to have had no effect. Only a write can be `unknown`.
 *
 * An error's message is logged, so it must hold none of the system's data, which goes in `data.body`. The error's
 * `data.cause` sets the connection's health, as catalog/health.ts lists.
 */
export type Outcome = Success | { status: "failed" | "unknown"; error: CountersignError };
