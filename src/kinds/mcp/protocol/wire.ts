// JSON-RPC over HTTP. The credential goes only to the connection's origin, and nothing here sends a request twice.
// The official client is not used: it rounds large integers, and decides by itself when to send a call again.
import { EventEmitter } from "node:events";
import { breakdownOf } from "../../../platform/egress/breakdown.ts";
import { NotSent } from "../../../platform/egress/streamed.ts";
import { asObject, isObject, type JsonObject, parseJson } from "../../../platform/json.ts";
import { version } from "../../../platform/package.ts";
import { withCredential } from "../../api/credential.ts";
import type { Target } from "../../connector.ts";
import { fault, NotRun, rpcFault } from "./faults.ts";

export const CLIENT_INFO = { name: "countersign", version };

/** One use of a server. A session outlives an access token, so each use brings its own target. */
export interface Use {
  target: Target;
  signal: AbortSignal;
  writes?: boolean;
}

export interface Rpc {
  method: string;
  params: JsonObject;
  /** Copies of its values, which the 2026-07-28 revision wants in headers. */
  headers?: Record<string, string> | undefined;
}

/** A way to a server, in the revision and transport that it speaks. */
export interface Session {
  title: string;
  announcesChanges: boolean;
  /** Gives the result, not yet redacted. */
  request(use: Use, rpc: Rpc): Promise<JsonObject>;
  /** Holds a stream open for notices, until either side ends it. */
  listen(use: Use, onOpen: () => void): Promise<void>;
  /** Settles when a transport with one lasting stream has lost it. */
  ended?: Promise<unknown>;
  close?(use: Use): Promise<unknown>;
}

export const withDeadline = (target: Target): Use => ({
  target,
  signal: AbortSignal.timeout(Math.ceil(target.limits.upstreamSeconds * 1000)),
});

/** Waits for something that others wait for too, and so cannot be aborted itself. */
export function waitFor<Value>(shared: Promise<Value>, { target, signal }: Use): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(breakdownOf(new URL(target.address).host, signal.reason, true));
    if (signal.aborted) giveUp();
    signal.addEventListener("abort", giveUp);
    shared.then(resolve, reject).finally(() => signal.removeEventListener("abort", giveUp));
  });
}

let lastId = 0;
export const nextId = () => ++lastId;

interface HttpOptions {
  method: "GET" | "POST" | "DELETE";
  headers?: Record<string, string>;
  message?: JsonObject;
  /** A stream that stays open is limited by the event, not as a whole. */
  lasting?: boolean;
}

export async function http({ target, signal, writes }: Use, url: URL, options: HttpOptions): Promise<Response> {
  const { method, message, lasting } = options;
  if (url.origin !== new URL(target.address).origin) {
    const advice = "The server points to another origin, where the credential may not go. Enter that address instead.";
    throw new NotRun(fault("redirect", advice, { body: target.redact.text(url.origin) }));
  }
  const own = {
    "user-agent": `countersign/${version}`,
    accept: message ? "application/json, text/event-stream" : "text/event-stream",
    ...(message && { "content-type": "application/json" }),
    ...options.headers,
  };
  // A server that echoes its query into an address would otherwise get the key twice.
  const bare = new URL(url);
  if (target.credential?.type === "query") bare.searchParams.delete(target.credential.name);
  const { url: signed, headers } = withCredential(bare, own, target.credential);
  const body = message && JSON.stringify({ jsonrpc: "2.0", ...message });
  const limitMb = lasting ? Number.POSITIVE_INFINITY : target.limits.responseMb;
  return target.egress.fetch(signed, { method, headers, body, signal, writes, limitMb }).catch((error) => {
    throw error instanceof NotSent ? new NotRun(error) : error;
  });
}

export const eventStreamOf = ({ headers, body }: Response) =>
  /^text\/event-stream/i.test(headers.get("content-type") ?? "") ? body : null;

/** Text that is not JSON holds no message. The 2025-03-26 revision allows several in a list. */
export function messagesIn(text: string, { limits }: Target): JsonObject[] {
  try {
    return [parseJson(text, limits.jsonDepth)].flat().filter(isObject);
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

export function resultOf({ result, error }: JsonObject, target: Target): JsonObject {
  if (error !== undefined && error !== null) throw rpcFault(error, target);
  if (!isObject(result)) throw fault("unreadable", "The server's answer holds no result.");
  return result;
}

/** Emits a target's key when its server says that its tools have changed, on whichever stream. */
export const changeNotices = new EventEmitter();

/** Deals with what a server says unasked. Its own requests are answered, or it would wait for them. */
export function overhear({ id, method }: JsonObject, target: Target, reply: (message: JsonObject) => Promise<unknown>) {
  if (method === "notifications/tools/list_changed") changeNotices.emit(target.key);
  if (method === undefined || id === undefined) return;
  const answer = method === "ping" ? { result: {} } : { error: { code: -32601, message: "Method not found" } };
  // If the reply is lost, the call that it belongs to runs out of time and says so.
  reply({ id, ...answer }).catch(() => {});
}

export function introduction(info: unknown, capabilities: unknown): Pick<Session, "title" | "announcesChanges"> {
  const { title, name } = asObject(info);
  return {
    title: [title, name].find((text) => typeof text === "string") ?? "",
    announcesChanges: asObject(asObject(capabilities).tools).listChanged === true,
  };
}
