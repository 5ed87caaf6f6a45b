// The HTTP+SSE transport of 2024. Every response arrives on one long-lived stream, whose first event says where to
// post.

import type { JsonObject } from "../../../platform/json.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import type { Target } from "../../target.ts";
import { cancelOnTimeout } from "./cancel.ts";
import { readEvents } from "./events.ts";
import { httpError, refuseWebPage, SessionExpired } from "./faults.ts";
import { INITIALIZE, INITIALIZED, readInitializeResult } from "./handshake.ts";
import {
  type Call,
  type Channel,
  eventStream,
  http,
  nextId,
  onIncoming,
  parseMessages,
  type Rpc,
  type Session,
  unwrapResult,
  waitFor,
  withDeadline,
} from "./wire.ts";

export async function openOldSse(opening: Call, start: Channel): Promise<Session> {
  const { url, cookies } = start;
  const hangUp = new AbortController();
  const endpoint = Promise.withResolvers<URL>();
  const waiting = new Map<unknown, PromiseWithResolvers<JsonObject> & Pick<Target, "meter">>();
  let latestTarget = opening.target;
  let headers = {};
  let lost = false;

  async function post(call: Call, message: JsonObject) {
    latestTarget = call.target;
    const channel = { url: await waitFor(endpoint.promise, call), headers, cookies };
    const response = await http(call, channel, { method: "POST", message });
    if (!response.ok) throw await httpError(response, call.target, true);
    if (eventStream(response)) await response.body?.cancel();
    else refuseWebPage(response, await response.text(), call.target);
  }

  async function read() {
    const response = await http({ target: latestTarget, signal: hangUp.signal }, start, {
      method: "GET",
      lasting: true,
    });
    if (!response.ok) throw await httpError(response, latestTarget, false);
    const stream = eventStream(response);
    if (!stream) {
      refuseWebPage(response, await response.text(), latestTarget);
      throw upstreamError("unreadable", "The server's answer is not a stream of events.");
    }
    for await (const { type, data } of readEvents(stream, latestTarget.limits.responseMb)) {
      if (type === "endpoint" && URL.canParse(data, url.href)) endpoint.resolve(new URL(data, url));
      for (const message of type === "message" ? parseMessages(data, latestTarget) : []) {
        const asker = message.method ? undefined : waiting.get(message.id);
        asker?.meter?.count(data.length);
        asker?.resolve(message);
        onIncoming(message, latestTarget, (reply) => post(withDeadline(latestTarget), reply));
      }
    }
    throw upstreamError("dropped", "The server ended its stream before it had answered.");
  }

  const ended = read().catch((error) => {
    lost = true;
    hangUp.abort();
    for (const { reject } of [endpoint, ...waiting.values()]) reject(error);
  });

  async function request(call: Call, { method, params }: Rpc, id = nextId()) {
    if (lost) throw new SessionExpired(upstreamError("dropped", "The server has ended its stream."));
    const answer = Promise.withResolvers<JsonObject>();
    waiting.set(id, { ...answer, meter: call.target.meter });
    // The POST's error says more than the stream's, so the answer is awaited only after the POST has succeeded.
    answer.promise.catch(() => {});
    try {
      await post(call, { id, method, params });
      return unwrapResult(await waitFor(answer.promise, call), call.target);
    } finally {
      waiting.delete(id);
    }
  }

  try {
    const agreement = readInitializeResult(await request(opening, INITIALIZE));
    headers = agreement.headers;
    await post(opening, INITIALIZED);
    return {
      ...agreement.about,
      ended,
      request(call, rpc) {
        const id = nextId();
        return cancelOnTimeout(call, id, request(call, rpc, id), post);
      },
      async listen(call, onOpen) {
        onOpen();
        await waitFor(ended, call);
      },
      close: async () => hangUp.abort(),
    };
  } catch (error) {
    hangUp.abort();
    throw error;
  }
}
