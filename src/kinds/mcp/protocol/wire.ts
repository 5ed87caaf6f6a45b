// JSON-RPC over HTTP. The credential goes only to the connection's origin, and nothing here sends a request twice. The
// official client is not used, because it rounds large integers and decides by itself when to retry a call.

import { EventEmitter } from "node:events";
import { atDeadline } from "../../../platform/clock.ts";
import { toNetworkError } from "../../../platform/egress/breakdown.ts";
import type { CookieJar } from "../../../platform/egress/cookies.ts";
import { NotSent } from "../../../platform/egress/streamed.ts";
import { asObject, isObject, type JsonObject, parseJson } from "../../../platform/json.ts";
import { UNMETERED } from "../../../platform/meter.ts";
import { version } from "../../../platform/package.ts";
import { withCredential } from "../../api/credential.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import type { Target } from "../../target.ts";
import { NotRun, rpcError } from "./faults.ts";

export const CLIENT_INFO = { name: "countersign", version };

/** The context of one call to a server. A session outlives an access token, so each call brings its own target. */
export interface Call {
  target: Target;
  signal: AbortSignal;
  writes?: boolean;
}

export interface Rpc {
  method: string;
  params: JsonObject;
  /** Copies of some parameters, which the 2026-07-28 revision also wants as headers. */
  headers?: Record<string, string> | undefined;
}

/** An open connection to a server, in the revision and transport that the server speaks. */
export interface Session {
  title: string;
  announcesChanges: boolean;
  /** Sends a request and returns its result, not yet redacted. */
  request(call: Call, rpc: Rpc): Promise<JsonObject>;
  /** Keeps a stream open for notifications, until either side ends it. */
  listen(call: Call, onOpen: () => void): Promise<void>;
  /** Settles when a transport that has a single long-lived stream loses that stream. */
  ended?: Promise<unknown>;
  close?(call: Call): Promise<unknown>;
}

/** Starts a call whose signal aborts at the upstream timeout. */
export function withDeadline(target: Target): Call {
  const { limits, meter = UNMETERED } = target;
  const timeout = new AbortController();
  atDeadline(meter.now, meter.now() + limits.upstreamSeconds * 1000, () =>
    timeout.abort(new DOMException("The call timed out.", "TimeoutError")),
  );
  return { target, signal: timeout.signal };
}

/** Waits for a promise that other calls share. The call's signal ends the wait, but does not abort the shared work. */
export function waitFor<Value>(shared: Promise<Value>, { target, signal }: Call): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(toNetworkError(new URL(target.address).host, signal.reason, true));
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    shared.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

let lastId = 0;
export const nextId = () => ++lastId;

/** The URL that a session's requests go to, and the headers and cookies that each request carries. */
export interface Channel {
  url: URL;
  headers: Record<string, string>;
  cookies: CookieJar;
}

interface HttpOptions {
  method: "GET" | "POST" | "DELETE";
  message?: JsonObject;
  /** True for a long-lived stream, whose size limit applies to each event and not to the whole response. */
  lasting?: boolean;
}

/** Sends one HTTP request with the credential. Throws `NotRun` if the request never left. */
export async function http(
  { target, signal, writes }: Call,
  channel: Channel,
  options: HttpOptions,
): Promise<Response> {
  const { url, cookies } = channel;
  const { method, message, lasting } = options;
  if (url.origin !== new URL(target.address).origin) {
    const advice = "The server points to another origin, where the credential is not sent. Use that address instead.";
    throw new NotRun(upstreamError("redirect", advice, { body: target.redact.text(url.origin) }));
  }
  const baseHeaders = {
    accept: message ? "application/json, text/event-stream" : "text/event-stream",
    ...(message && { "content-type": "application/json" }),
    ...channel.headers,
  };
  // If the server echoed our query string into its URL, the key would otherwise be sent twice.
  const bare = new URL(url);
  if (target.credential?.type === "query") bare.searchParams.delete(target.credential.name);
  const { url: signed, headers } = withCredential(bare, baseHeaders, target.credential);
  const body = message && JSON.stringify({ jsonrpc: "2.0", ...message });
  const limitMb = lasting ? Number.POSITIVE_INFINITY : target.limits.responseMb;
  // A lasting stream is shared, so it cannot wait for the sake of one answer.
  const meter = lasting ? undefined : target.meter;
  const request = { method, headers: cookies.addTo(headers), body, signal, writes, limitMb, meter };
  const response = await target.egress.fetch(signed, request).catch((error) => {
    throw error instanceof NotSent ? new NotRun(error) : error;
  });
  cookies.keepFrom(response.headers);
  return response;
}

/** Returns the response's body if it is an event stream, and null otherwise. */
export const eventStream = ({ headers, body }: Response) =>
  /^text\/event-stream/i.test(headers.get("content-type") ?? "") ? body : null;

/** Parses JSON-RPC messages. Text that is not JSON has none, and the 2025-03-26 revision allows a list of several. */
export function parseMessages(text: string, { limits }: Target): JsonObject[] {
  try {
    return [parseJson(text, limits.jsonDepth)].flat().filter(isObject);
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

/** Returns the result in a JSON-RPC response, or throws its error. */
export function unwrapResult({ result, error }: JsonObject, target: Target): JsonObject {
  if (error !== undefined && error !== null) throw rpcError(error, target);
  if (!isObject(result)) throw upstreamError("unreadable", "The server's answer holds no result.");
  return result;
}

/** Emits a target's key when its server announces, on any stream, that its tools have changed. */
export const changeNotices = new EventEmitter();

/**
 * Handles a notification or a request from the server. Requests are always answered, or the server would keep waiting.
 */
export function onIncoming(
  { id, method }: JsonObject,
  target: Target,
  reply: (message: JsonObject) => Promise<unknown>,
) {
  if (method === "notifications/tools/list_changed") changeNotices.emit(target.key);
  if (method === undefined || id === undefined) return;
  const answer = method === "ping" ? { result: {} } : { error: { code: -32601, message: "Method not found" } };
  // If the reply is lost, the call that it belongs to times out and reports that.
  reply({ id, ...answer }).catch(() => {});
}

/** Reads a server's title, and whether the server announces changes to its tools. */
export function describeServer(info: unknown, capabilities: unknown): Pick<Session, "title" | "announcesChanges"> {
  const { title, name } = asObject(info);
  return {
    title: [title, name].find((text) => typeof text === "string") ?? "",
    announcesChanges: asObject(asObject(capabilities).tools).listChanged === true,
  };
}
