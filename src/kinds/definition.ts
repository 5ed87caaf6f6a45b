// What Discover and authoring produce: the definition of an operation, in terms that every kind shares.

import { z } from "zod";
import type { JsonObject } from "../platform/json.ts";

/** The format in which an operation is known to answer. "text" is any text or file that is neither JSON nor a web page. */
export type AnswerKind = "json" | "text" | "page";

/** The classes of operation, in rising order of consequence. */
export const classSchema = z.enum(["read", "low", "medium", "high"]);
export type OperationClass = z.infer<typeof classSchema>;

/** A response field as the description declares it. Its path reads like `lines[].amount`. */
export interface DeclaredField {
  path: string;
  /** Empty when any type is allowed. */
  types: string[];
  required: boolean;
}

/** An operation's input, its declared output, and how to call it. */
export interface Definition<Call extends object = object> {
  inputSchema: JsonObject;
  outputFields: DeclaredField[];
  /** The declared response headers that callers get. They change no request, so Discover updates them without a proof. */
  responseHeaders?: string[] | undefined;
  /** Plain data from which the connector builds a request. No other code interprets it. */
  call: Call;
  /** Set for a built-in's general request, whose effect, class and output depend on its input. */
  classPerCall?: boolean;
  /** The fields that the operation's author entered, which an export writes out again. */
  written?: JsonObject;
}

/** An operation that was discovered or authored, before it is stored. */
export interface Candidate {
  name: string;
  /** The operation in the system's own terms, such as `GET /invoices/{id}`. A later Discover matches on the route. */
  route: string;
  summary: string;
  description: string;
  class: OperationClass;
  money?: boolean;
  /** Null when the operation cannot be called, and then `unsupported` says why. */
  definition: Definition | null;
  unsupported: string | null;
  /** Warnings that a person should read before enabling the operation. */
  review?: { code: string; message: string }[] | null;
}

/** Everything that one Discover found. */
export interface Listing {
  title: string;
  /** Where the description was fetched, unless it was uploaded. */
  url: string | null;
  basePath: string;
  /** Whether the system itself served the description. */
  served: boolean;
  /** False when part of the listing could not be read, so an operation that is missing from it may still exist. */
  complete: boolean;
  candidates: Candidate[];
  warnings: string[];
  /** The account that was reached, if the system reports one. */
  account?: string;
}

/** Where Discover gets an API description. */
export interface DescriptionSource {
  url?: string | undefined;
  document?: string | undefined;
  /** The other files of an uploaded description, by their paths relative to `document`. */
  files?: Record<string, string> | undefined;
  /** The URL that the last Discover read. It is tried first when neither a URL nor a document is given. */
  lastUrl?: string | null | undefined;
  onProgress?: (step: string) => void;
}
