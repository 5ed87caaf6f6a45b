// What every revision of Streamable HTTP shares: a POST whose answer is one JSON message, or a stream that ends in it.
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../../platform/json.ts";
import { HEADER_VALUE } from "../../api/call.ts";
import { eventsOf, type ServerEvent } from "./events.ts";
import { fault, httpFault, isDropped, refuseWebPage } from "./faults.ts";
import { eventStreamOf, http, messagesIn, overhear, resultOf, type Use, waitFor, withDeadline } from "./wire.ts";

export const SESSION_HEADER = "mcp-session-id";
const USUAL_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 60_000;

/** Where messages go, and the headers that each one carries. */
export interface Line {
  url: URL;
  headers: Record<string, string>;
}

export async function accepted(response: Response, { target }: Use, { headers }: Line): Promise<Response> {
  if (!response.ok) throw await httpFault(response, target, SESSION_HEADER in headers);
  return response;
}

export const post = async (use: Use, line: Line, message: JsonObject, lasting = false) =>
  accepted(await http(use, line.url, { method: "POST", headers: line.headers, message, lasting }), use, line);

/** For a message that has no answer. */
export const tell = async (use: Use, line: Line, message: JsonObject) =>
  (await post(use, line, message)).body?.cancel();

/** Reads until the answer with this id, or else to the end. */
export async function readUntil(
  id: number | undefined,
  response: Response,
  { target }: Use,
  line: Line,
  onEvent?: (event: ServerEvent) => void,
): Promise<JsonObject | undefined> {
  const stream = eventStreamOf(response);
  if (!stream) {
    const text = await response.text();
    const messages = messagesIn(text, target);
    if (messages.length === 0) refuseWebPage(response, text, target);
    // A server that could not read a request does not know its id.
    return messages.find((message) => !message.method && (message.id === id || (message.id === null && message.error)));
  }
  for await (const event of eventsOf(stream, target.limits.responseMb)) {
    onEvent?.(event);
    for (const message of event.type === "message" ? messagesIn(event.data, target) : []) {
      if (id !== undefined && message.id === id && !message.method) return message;
      overhear(message, target, (reply) => tell(withDeadline(target), line, reply));
    }
  }
  return undefined;
}

/** Before 2026-07-28 the rest of a stream that ended early can be fetched. That is no second call. */
export async function answerTo(id: number, first: Response, use: Use, line: Line, resumes: boolean) {
  const dropped = () => fault("dropped", "The server's stream ended before it had answered.");
  let last: ServerEvent | undefined;
  const note = (event: ServerEvent) => {
    if (resumes && event.id && HEADER_VALUE.test(event.id)) last = event;
  };
  for (let response = first; ; ) {
    const answer = await readUntil(id, response, use, line, note).catch((error) => {
      if (!last || !isDropped(error)) throw error;
    });
    if (answer) return resultOf(answer, use.target);
    if (!eventStreamOf(response)) throw fault("unreadable", "The server's answer is not an MCP message.");
    if (!last?.id) throw dropped();

    await waitFor(sleep(Math.min(last.retryMs ?? USUAL_PAUSE_MS, LONGEST_PAUSE_MS), null, { ref: false }), use);
    // Whatever goes wrong from here on, the call itself has arrived.
    response = await http(use, line.url, { method: "GET", headers: { ...line.headers, "last-event-id": last.id } })
      .then((resumed) => accepted(resumed, use, line))
      .catch(() => Promise.reject(dropped()));
  }
}
