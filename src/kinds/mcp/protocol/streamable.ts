// The parts of Streamable HTTP that every revision shares. The response to a POST is one JSON message, or an event
// stream that ends with that message.
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../../platform/json.ts";
import { HEADER_VALUE } from "../../api/call.ts";
import { isDropped, upstreamError } from "../../api/diagnosis.ts";
import { readEvents, type ServerEvent } from "./events.ts";
import { httpError, refuseWebPage } from "./faults.ts";
import {
  type Call,
  type Channel,
  eventStream,
  http,
  onIncoming,
  parseMessages,
  unwrapResult,
  waitFor,
  withDeadline,
} from "./wire.ts";

export const SESSION_HEADER = "mcp-session-id";
const DEFAULT_RETRY_MS = 250;
const MAX_RETRY_MS = 60_000;

/** Returns a 2xx response unchanged, and throws for any other. */
export async function requireOk(response: Response, { target }: Call, { headers }: Channel): Promise<Response> {
  if (!response.ok) throw await httpError(response, target, SESSION_HEADER in headers);
  return response;
}

/** Posts a message, and throws unless the response is 2xx. */
export const post = async (call: Call, channel: Channel, message: JsonObject, lasting = false) =>
  requireOk(await http(call, channel, { method: "POST", message, lasting }), call, channel);

/** Posts a message that expects no response. */
export const notify = async (call: Call, channel: Channel, message: JsonObject) =>
  (await post(call, channel, message)).body?.cancel();

/**
 * Reads a response until the message with this id arrives, and returns that message. Returns undefined if none does.
 */
export async function readUntil(
  id: number | undefined,
  response: Response,
  { target }: Call,
  channel: Channel,
  onEvent?: (event: ServerEvent) => void,
): Promise<JsonObject | undefined> {
  const stream = eventStream(response);
  if (!stream) {
    const text = await response.text();
    const messages = parseMessages(text, target);
    if (messages.length === 0) refuseWebPage(response, text, target);
    // A server that could not parse a request does not know the request's id.
    return messages.find((message) => !message.method && (message.id === id || (message.id === null && message.error)));
  }
  for await (const event of readEvents(stream, target.limits.responseMb)) {
    onEvent?.(event);
    for (const message of event.type === "message" ? parseMessages(event.data, target) : []) {
      if (id !== undefined && message.id === id && !message.method) return message;
      onIncoming(message, target, (reply) => notify(withDeadline(target), channel, reply));
    }
  }
  return undefined;
}

/**
 * Returns the result of the request with this id. Before 2026-07-28, a stream that ends early can be resumed
 * (`resumes`), which does not call the tool again.
 */
export async function awaitResult(id: number, first: Response, call: Call, channel: Channel, resumes: boolean) {
  const dropped = () => upstreamError("dropped", "The server's stream ended before it had answered.");
  let last: ServerEvent | undefined;
  const rememberEvent = (event: ServerEvent) => {
    if (resumes && event.id && HEADER_VALUE.test(event.id)) last = event;
  };
  for (let response = first; ; ) {
    const answer = await readUntil(id, response, call, channel, rememberEvent).catch((error) => {
      if (!last || !isDropped(error)) throw error;
    });
    if (answer) return unwrapResult(answer, call.target);
    if (!eventStream(response)) throw upstreamError("unreadable", "The server's answer is not an MCP message.");
    if (!last?.id) throw dropped();
    const headers = { ...channel.headers, "last-event-id": last.id };

    await waitFor(sleep(Math.min(last.retryMs ?? DEFAULT_RETRY_MS, MAX_RETRY_MS), null, { ref: false }), call);
    // The call has already reached the server, so no error from here on may count as `NotRun`.
    response = await http(call, { ...channel, headers }, { method: "GET" })
      .then((resumed) => requireOk(resumed, call, channel))
      .catch(() => Promise.reject(dropped()));
  }
}
