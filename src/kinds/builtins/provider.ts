// One HTTP request of an integration to its provider. It is never repeated.

import { CountersignError, invalidInput } from "../../platform/errors.ts";
import { parseJson } from "../../platform/json.ts";
import { type JsonNumber, withIntegersAsText } from "../../platform/numbers.ts";
import { hasDotSegment } from "../api/call.ts";
import { diagnose, excerpt, isRefusal } from "../api/diagnosis.ts";
import { exchange } from "../api/exchange.ts";
import { startOf } from "../api/response.ts";
import { isWebPage, webPageError } from "../api/web-page.ts";
import type { Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import type { Fault, Integration } from "./integration.ts";

type Scalar = string | JsonNumber | boolean;

export interface ProviderRequest {
  /** GET, unless given. */
  method?: string;
  /** After the connection's address. Whatever a caller gave must be encoded in it. */
  path: string;
  query?: Record<string, Scalar | Scalar[] | undefined>;
  json?: unknown;
  /** Another kind of body. */
  content?: { contentType: string; bytes: Buffer };
}

export interface Answer {
  status: number;
  contentType: string;
  /** Undefined unless the body is JSON. It holds no credential. */
  json: unknown;
  /** Only for `keepFile`, or as text through `text`. */
  bytes: Buffer;
  text(): string;
}

export type Exchanged = { answer: Answer } | { error: CountersignError; certain: boolean };

export function httpRequestOf(
  integration: Integration,
  { destination }: Target,
  request: ProviderRequest,
): HttpRequest {
  const { method = "GET", path, query = {}, json, content } = request;
  if (hasDotSegment(path) || !/^\/[^?#\\\s]*$/.test(path))
    throw invalidInput([{ path: "", message: "An id or path in the input cannot be part of an address" }]);
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((each): [string, string] => [name, String(each)]),
  );
  const search = pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : "";
  const contentType = content?.contentType ?? (json === undefined ? undefined : "application/json");
  return {
    method,
    url: new URL((integration.baseOf?.(destination) ?? destination.address) + path + search).href,
    headers: {
      accept: "application/json",
      ...(contentType && { "content-type": contentType }),
      ...integration.headers?.(destination.settings),
    },
    ...(content ? { body: content.bytes.toString("base64"), bodyEncoding: "base64" } : { body: JSON.stringify(json) }),
  };
}

function jsonOf(text: string, { redact, limits }: Target): unknown {
  try {
    return redact.value(withIntegersAsText(parseJson(text, limits.jsonDepth)), text);
  } catch {
    return undefined;
  }
}

const usualFault = ({ status }: Answer): Fault | undefined =>
  status >= 200 && status < 300 ? undefined : { certain: isRefusal(status) };

function errorOf({ title }: Integration, answer: Answer, { cause, advice }: Fault): CountersignError {
  const { status } = answer;
  const usual = diagnose(status, excerpt(answer.json ?? answer.text()));
  if (usualFault(answer) && !advice && !cause) return usual;
  return new CountersignError(
    "upstream_failed",
    `${title} reported an error, with status ${status}. ${advice ?? "Its answer should say why."}`,
    { ...usual.data, cause: cause ?? (usualFault(answer) ? usual.data.cause : "reported_error") },
  );
}

export async function exchangeWith(
  integration: Integration,
  target: Target,
  request: HttpRequest,
  { writes, seconds = 0 }: { writes: boolean; seconds?: number | undefined },
): Promise<Exchanged> {
  const { credential, limits, redact } = target;
  const signed = credential?.type === "bearer" && integration.signWith?.(credential.token);
  const patient = { ...limits, upstreamSeconds: Math.max(seconds, limits.upstreamSeconds) };
  const reach = { ...target, credential: signed || credential, limits: patient };
  const result = await exchange(request, reach, { writes, limitMb: limits.responseMb });
  if (result.ended !== "answered") return { error: result.error, certain: result.ended === "not_sent" };

  const { status, headers, body: bytes } = result.response;
  const contentType = String(headers["content-type"] ?? "application/octet-stream");
  const decoded = () => new TextDecoder().decode(bytes);
  // An error can come as JSON under any content type.
  const json = jsonOf(decoded(), target);
  const answer = { status, contentType, json, bytes, text: () => redact.text(decoded()) };
  const fault = integration.faultOf?.(answer) ?? usualFault(answer);
  if (fault) return { error: errorOf(integration, answer, fault), certain: fault.certain };

  const data = () => ({ status, body: excerpt(answer.text()) });
  if (isWebPage(contentType, startOf(result.response))) return { error: webPageError(data()), certain: false };
  // A provider answers a write with JSON or with nothing, and some methods need nothing from that answer.
  if (writes && json === undefined && bytes.length > 0) {
    const message = `${integration.title}'s answer is not JSON. Check the connection's address.`;
    return {
      error: new CountersignError("upstream_failed", message, { ...data(), cause: "unreadable" }),
      certain: false,
    };
  }
  return { answer };
}
