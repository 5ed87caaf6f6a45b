// The HTTP+SSE transport of 2024: every answer comes on one lasting stream, whose first event says where to post.
import type { JsonObject } from "../../../platform/json.ts";
import { eventsOf } from "./events.ts";
import { Expired, fault, httpFault, refuseWebPage } from "./faults.ts";
import { agreed, INITIALIZE, INITIALIZED } from "./handshake.ts";
import {
  eventStreamOf,
  http,
  messagesIn,
  nextId,
  overhear,
  type Rpc,
  resultOf,
  type Session,
  type Use,
  waitFor,
  withDeadline,
} from "./wire.ts";

export async function openOldSse(opening: Use, url: URL): Promise<Session> {
  const hangUp = new AbortController();
  const endpoint = Promise.withResolvers<URL>();
  const waiting = new Map<unknown, PromiseWithResolvers<JsonObject>>();
  let latest = opening.target;
  let headers = {};
  let lost = false;

  async function post(use: Use, message: JsonObject) {
    latest = use.target;
    const response = await http(use, await waitFor(endpoint.promise, use), { method: "POST", headers, message });
    if (!response.ok) throw await httpFault(response, use.target, true);
    if (eventStreamOf(response)) await response.body?.cancel();
    else refuseWebPage(response, await response.text(), use.target);
  }

  async function read() {
    const response = await http({ target: latest, signal: hangUp.signal }, url, { method: "GET", lasting: true });
    if (!response.ok) throw await httpFault(response, latest, false);
    const stream = eventStreamOf(response);
    if (!stream) {
      refuseWebPage(response, await response.text(), latest);
      throw fault("unreadable", "The server's answer is not a stream of events.");
    }
    for await (const { type, data } of eventsOf(stream, latest.limits.responseMb)) {
      if (type === "endpoint" && URL.canParse(data, url.href)) endpoint.resolve(new URL(data, url));
      for (const message of type === "message" ? messagesIn(data, latest) : []) {
        if (!message.method) waiting.get(message.id)?.resolve(message);
        overhear(message, latest, (reply) => post(withDeadline(latest), reply));
      }
    }
    throw fault("dropped", "The server ended its stream before it had answered.");
  }

  const ended = read().catch((error) => {
    lost = true;
    hangUp.abort();
    for (const { reject } of [endpoint, ...waiting.values()]) reject(error);
  });

  async function request(use: Use, { method, params }: Rpc) {
    if (lost) throw new Expired(fault("dropped", "The server has ended its stream."));
    const [id, answer] = [nextId(), Promise.withResolvers<JsonObject>()];
    waiting.set(id, answer);
    // The POST's own fault says more than the stream's, so the answer is looked at only after it.
    answer.promise.catch(() => {});
    try {
      await post(use, { id, method, params });
      return resultOf(await waitFor(answer.promise, use), use.target);
    } finally {
      waiting.delete(id);
    }
  }

  try {
    const agreement = agreed(await request(opening, INITIALIZE));
    headers = agreement.headers;
    await post(opening, INITIALIZED);
    return {
      ...agreement.about,
      ended,
      request,
      async listen(use, onOpen) {
        onOpen();
        await waitFor(ended, use);
      },
      close: async () => hangUp.abort(),
    };
  } catch (error) {
    hangUp.abort();
    throw error;
  }
}
