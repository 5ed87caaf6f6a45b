// Sends one HTTP request and reads its whole answer. It never retries, and it distinguishes a request that was never
// sent from a request that may have arrived.
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { Dispatcher } from "undici";
import type { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { tooLarge } from "../streams.ts";
import { failure, heldBack, timedOut, toNetworkError } from "./breakdown.ts";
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
  /** When to give up, in milliseconds since 1970. */
  deadline: number;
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

const decompressors = new Map<unknown, (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>>([
  ["gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

async function decompressed(response: OutboundResponse, { url, limitMb }: OutboundRequest): Promise<Exchange> {
  const decompress = response.body.length > 0 && decompressors.get(response.headers["content-encoding"]);
  try {
    if (decompress)
      response.body = await decompress(response.body, { maxOutputLength: Math.floor(megabytes(limitMb)) });
    return { ended: "answered", response };
  } catch (thrown) {
    const what = `The answer from ${url.host}`;
    const error =
      thrown instanceof RangeError
        ? tooLarge(what, limitMb)
        : failure("unreadable", `${what} could not be decompressed.`);
    return { ended: "broken", error, status: response.status };
  }
}

// This uses undici's handler interface, because its streams would take a tenth of the time of a whole read through the
// gate.
export function exchangeThrough(dispatcher: Dispatcher, request: OutboundRequest): Promise<Exchange> {
  const { method, url, body, writes, limitMb, deadline } = request;
  const headers = withUserAgent(request.headers);
  const { promise, resolve } = Promise.withResolvers<Exchange>();
  const chunks: Buffer[] = [];
  let size = 0;
  let head: Omit<OutboundResponse, "body"> | undefined;
  let inFlight: Dispatcher.DispatchController | undefined;
  let abortReason: Error | undefined;

  function fail(error: Error) {
    clearTimeout(timer);
    abortReason = error;
    const described = toNetworkError(url.host, error, inFlight !== undefined);
    if (!inFlight) return resolve({ ended: "not_sent", error: described });
    resolve({ ended: "broken", error: described, status: head?.status });
    inFlight.abort(error);
  }
  const timer = setTimeout(() => fail(timedOut(url.host)), deadline - Date.now());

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
      onResponseData(_controller, chunk) {
        size += chunk.length;
        if (size > megabytes(limitMb)) fail(tooLarge(`The answer from ${url.host}`, limitMb));
        else chunks.push(chunk);
      },
      onResponseEnd() {
        clearTimeout(timer);
        if (head)
          resolve(decompressed({ status: head.status, headers: head.headers, body: Buffer.concat(chunks) }, request));
      },
      onResponseError: (_controller, error) => abortReason ?? fail(error),
    },
  );
  return promise;
}
