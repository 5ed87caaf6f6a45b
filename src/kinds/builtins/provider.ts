// Sends one HTTP request from an integration to its provider. A request is never retried.

import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError, invalidField } from "../../platform/errors.ts";
import { type JsonObject, parseJson } from "../../platform/json.ts";
import { type JsonNumber, withIntegersAsText } from "../../platform/numbers.ts";
import { decodeText } from "../../platform/text.ts";
import { hasDotSegment } from "../api/call.ts";
import { diagnose, excerpt, isRefusal, upstreamError } from "../api/diagnosis.ts";
import { exchange } from "../api/exchange.ts";
import { bodyStart } from "../api/response.ts";
import { isWebPage, webPageError } from "../api/web-page.ts";
import type { PlainCredential } from "../credential.ts";
import type { HttpRequest } from "../requests.ts";
import type { EndpointConfig, Target } from "../target.ts";

type Scalar = string | JsonNumber | boolean;

export interface ProviderRequest {
  /** Defaults to GET. */
  method?: string;
  /** Appended to the connection's address. Any caller's input in it must be URL-encoded. */
  path: string;
  query?: Record<string, Scalar | Scalar[] | undefined>;
  json?: unknown;
  /** A body that is not JSON. */
  content?: { contentType: string; bytes: Buffer };
  /** For a read, the size of the largest answer, if that is more than the usual limit. */
  responseMb?: number | undefined;
}

/** A provider's HTTP response. */
export interface Answer {
  status: number;
  contentType: string;
  /** The parsed and redacted body, or undefined if the body is not JSON. */
  json: unknown;
  /** The raw body, which is not redacted. Use it only for `keepFile`, and call `text` to read it. */
  bytes: Buffer;
  text(): string;
}

/** A failure that the provider reported. */
export interface Fault {
  /** Whether the provider is known to have done nothing. */
  certain: boolean;
  /** The cause `wrong_credential` marks the connection as needing a sign-in. */
  cause?: string;
  /** What to do next. It is logged, so it must not contain any of the provider's data. */
  advice?: string;
  /** How long to wait, if the provider says so in its body. A `Retry-After` header takes precedence. */
  retryAfterSeconds?: number | undefined;
}

/** The part of an integration that says how to talk to its provider. */
export interface Provider {
  title: string;
  /** Returns the URL that request paths are appended to, if that is more than the connection's address. */
  baseOf?(config: EndpointConfig, request: ProviderRequest): string;
  /** Says how a key is sent, if not as a bearer token. */
  signWith?(token: string): PlainCredential;
  headers?(settings: JsonObject): Record<string, string>;
  /** Recognizes a failure. If this returns nothing, any status but 2xx is a failure, and a refusal (4xx) is certain. */
  faultOf?(answer: Answer, request: HttpRequest): Fault | undefined;
}

export type Exchanged = { answer: Answer } | { error: CountersignError; certain: boolean };

/** Builds the exact HTTP request, without the credential. */
export function buildHttpRequest(provider: Provider, { config }: Target, request: ProviderRequest): HttpRequest {
  const { method = "GET", path, query = {}, json, content } = request;
  if (hasDotSegment(path) || !/^\/[^?#\\\s]*$/.test(path))
    throw invalidField("", "An id or path in the input is not safe to use in a URL");
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((each): [string, string] => [name, String(each)]),
  );
  const search = pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
  const contentType = content?.contentType ?? (json === undefined ? undefined : "application/json");
  return {
    method,
    url: new URL((provider.baseOf?.(config, request) ?? config.address) + path + search).href,
    headers: {
      accept: "application/json",
      ...(contentType && { "content-type": contentType }),
      ...provider.headers?.(config.settings),
    },
    ...(content ? { body: content.bytes.toString("base64"), bodyEncoding: "base64" } : { body: JSON.stringify(json) }),
  };
}

function redactedJson(text: string, { redact, limits }: Target): unknown {
  try {
    const value = withIntegersAsText(parseJson(text, limits.jsonDepth));
    return redact.isClean(text) ? value : redact.value(value);
  } catch {
    return undefined;
  }
}

const defaultFault = ({ status }: Answer): Fault | undefined =>
  status >= 200 && status < 300 ? undefined : { certain: isRefusal(status) };

function faultError({ title }: Provider, answer: Answer, fault: Fault, { headers }: OutboundResponse) {
  const { cause, advice, retryAfterSeconds } = fault;
  const { status } = answer;
  const usual = diagnose(status, excerpt(answer.json ?? answer.text()), headers);
  const data = { ...(retryAfterSeconds !== undefined && { retryAfterSeconds }), ...usual.data };
  if (defaultFault(answer) && !advice && !cause) return new CountersignError("upstream_failed", usual.message, data);
  const message = `${title} reported an error, with status ${status}. ${advice ?? "Its answer should say why."}`;
  const defaultCause = defaultFault(answer) ? usual.data.cause : "reported_error";
  return new CountersignError("upstream_failed", message, { ...data, cause: cause ?? defaultCause });
}

/** The time and the size apply only where they are more than the usual limits. */
interface CallOptions {
  writes: boolean;
  seconds?: number | undefined;
  responseMb?: number | undefined;
}

/** Sends a request, and returns the response or an error. `certain` means that the request had no effect. */
export async function callProvider(
  provider: Provider,
  target: Target,
  request: HttpRequest,
  { writes, seconds = 0, responseMb = 0 }: CallOptions,
): Promise<Exchanged> {
  const { credential, limits, redact } = target;
  const signed = credential?.type === "bearer" && provider.signWith?.(credential.token);
  const extended = { ...limits, upstreamSeconds: Math.max(seconds, limits.upstreamSeconds) };
  const reach = { ...target, credential: signed || credential, limits: extended };
  const result = await exchange(request, reach, { writes, limitMb: Math.max(responseMb, limits.responseMb) });
  if (result.ended !== "answered") return { error: result.error, certain: result.ended === "not_sent" };

  const { status, headers, body: bytes } = result.response;
  const contentType = String(headers["content-type"] ?? "application/octet-stream");
  // An error can arrive as JSON under any content type.
  const json = redactedJson(decodeText(bytes), target);
  const answer = { status, contentType, json, bytes, text: () => redact.text(decodeText(bytes)) };
  const fault = provider.faultOf?.(answer, request) ?? defaultFault(answer);
  if (fault) return { error: faultError(provider, answer, fault, result.response), certain: fault.certain };

  const data = () => ({ status, body: excerpt(answer.text()) });
  if (isWebPage(contentType, bodyStart(result.response))) return { error: webPageError(data()), certain: false };
  // A provider answers a write with JSON or an empty body. This is checked here because some methods ignore the
  // response.
  if (writes && json === undefined && bytes.length > 0) {
    const message = `${provider.title}'s answer is not JSON. Check the connection's address.`;
    return { error: upstreamError("unreadable", message, data()), certain: false };
  }
  return { answer };
}
