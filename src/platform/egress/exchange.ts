// Sends one HTTP request and reads its whole answer. It never retries, and it distinguishes a request that was never
// sent from a request that may have arrived.

import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { Dispatcher } from "undici";
import { atDeadline } from "../clock.ts";
import { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { type Meter, type Room, UNMETERED } from "../meter.ts";
import { joinChunks, tooLarge } from "../streams.ts";
import { failure, heldBack, timedOut, toNetworkError } from "./breakdown.ts";
import { createIntake } from "./intake.ts";
import { withUserAgent } from "./user-agent.ts";

export interface OutboundRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer | undefined;
  /**
   * Whether the request changes something. A write gets a new connection, because a pooled connection may be closing,
   * which would make the write's outcome unknown.
   */
  writes: boolean;
  /** Asked just before the first byte, which is sent only if this returns true. */
  mayStart?: () => boolean;
  limitMb: number;
  /** When to give up, in milliseconds since 1970, or on the meter's clock if there is one. */
  deadline: number;
  /** Charges a large answer to the node's budget. */
  meter?: Meter | undefined;
}

export interface OutboundResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Buffer;
}

export type Exchange =
  | { ended: "answered"; response: OutboundResponse }
  /** No byte of the request was sent. */
  | { ended: "not_sent"; error: CountersignError }
  /** The request may have arrived. `status` is set if the answer had begun. */
  | { ended: "broken"; error: CountersignError; status?: number | undefined };

type Decompress = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const decompressors = new Map<unknown, Decompress>([
  ["gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

/** The size is not known in advance, so a body that outgrows its room is decompressed again in a larger one. */
async function decompressWithin(room: Room, limit: number, body: Buffer, decompress: Decompress): Promise<Buffer> {
  for (;;) {
    const maxOutputLength = Math.floor(Math.min(room.size(), limit));
    try {
      return await decompress(body, { maxOutputLength });
    } catch (error) {
      if (!(error instanceof RangeError) || room.size() >= limit) throw error;
      if (!room.tryFit(room.size() + 1)) await room.fit(room.size() + 1);
    }
  }
}

async function decompressed(
  response: OutboundResponse,
  { url, limitMb }: OutboundRequest,
  room: Room,
): Promise<Exchange> {
  const decompress = response.body.length > 0 && decompressors.get(response.headers["content-encoding"]);
  try {
    if (decompress) response.body = await decompressWithin(room, megabytes(limitMb), response.body, decompress);
    room.settle(response.body.length);
    return { ended: "answered", response };
  } catch (thrown) {
    room.settle(0);
    const [what, { status }] = [`The answer from ${url.host}`, response];
    if (thrown instanceof CountersignError) return { ended: "broken", error: thrown, status };
    const error =
      thrown instanceof RangeError
        ? tooLarge(what, limitMb)
        : failure("unreadable", `${what} could not be decompressed.`);
    return { ended: "broken", error, status };
  }
}

// This uses undici's handler interface, because its streams would take a tenth of the time of a whole read through the
// gate.
export function exchangeThrough(dispatcher: Dispatcher, request: OutboundRequest): Promise<Exchange> {
  const { method, url, body, writes, limitMb, deadline, meter = UNMETERED } = request;
  const headers = withUserAgent(request.headers);
  const { promise, resolve } = Promise.withResolvers<Exchange>();
  const chunks: Buffer[] = [];
  const room = meter.openRoom(megabytes(limitMb));
  const intake = createIntake(url.host, limitMb, room, fail);
  let head: Omit<OutboundResponse, "body"> | undefined;
  let inFlight: Dispatcher.DispatchController | undefined;
  let abortReason: Error | undefined;

  function fail(error: Error) {
    cancelTimeout();
    room.settle(0);
    abortReason = error;
    const described = toNetworkError(url.host, error, inFlight !== undefined);
    if (!inFlight) return resolve({ ended: "not_sent", error: described });
    resolve({ ended: "broken", error: described, status: head?.status });
    inFlight.abort(error);
  }
  const cancelTimeout = atDeadline(meter.now, deadline, () => fail(timedOut(url.host)));

  dispatcher.dispatch(
    { origin: url.origin, path: url.pathname + url.search, method, headers, body, idempotent: !writes },
    {
      // Undici calls this on a connected socket, before the first byte. A request that was reported as not sent must
      // not be sent now.
      onRequestStart(controller) {
        if (!abortReason && request.mayStart?.() === false) fail(heldBack());
        if (abortReason) controller.abort(abortReason);
        else inFlight = controller;
      },
      onResponseStart(_controller, status, responseHeaders) {
        head = { status, headers: responseHeaders };
      },
      onResponseData(controller, chunk) {
        if (intake.add(chunk, controller, head?.headers["content-length"])) chunks.push(chunk);
      },
      onResponseEnd() {
        cancelTimeout();
        if (!head) return;
        const response = { status: head.status, headers: head.headers, body: joinChunks(chunks.splice(0)) };
        resolve(decompressed(response, request, room));
      },
      onResponseError: (_controller, error) => abortReason ?? fail(intake.explain(error)),
    },
  );
  return promise;
}
