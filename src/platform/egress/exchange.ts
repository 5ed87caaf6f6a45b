// One HTTP request and its answer. It never retries, and tells apart a request that never left from one that may have arrived.
import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import type { Dispatcher } from "undici";
import type { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { tooLarge } from "../streams.ts";
import { breakdownOf, failure, timedOut } from "./breakdown.ts";

export interface OutboundRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | Buffer | undefined;
  /** A write gets a connection of its own: a kept one may be closing, which would make its outcome unknown. */
  writes: boolean;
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
  /** No byte of the request left. */
  | { ended: "not_sent"; error: CountersignError }
  /** The request may have arrived. `status` is there when the answer had begun. */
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

// Written against undici's handler rather than its streams, which cost a tenth of a whole governed read.
export function exchangeThrough(dispatcher: Dispatcher, request: OutboundRequest): Promise<Exchange> {
  const { method, url, headers, body, writes, limitMb, deadline } = request;
  const { promise, resolve } = Promise.withResolvers<Exchange>();
  const chunks: Buffer[] = [];
  let size = 0;
  let head: Omit<OutboundResponse, "body"> | undefined;
  let underWay: Dispatcher.DispatchController | undefined;
  let gaveUp: Error | undefined;

  function fail(error: Error) {
    clearTimeout(timer);
    gaveUp = error;
    const known = breakdownOf(url.host, error, underWay !== undefined);
    if (!underWay) return resolve({ ended: "not_sent", error: known });
    resolve({ ended: "broken", error: known, status: head?.status });
    underWay.abort(error);
  }
  const timer = setTimeout(() => fail(timedOut(url.host)), deadline - Date.now());

  dispatcher.dispatch(
    { origin: url.origin, path: url.pathname + url.search, method, headers, body, idempotent: !writes },
    {
      // Called on a connected socket, before the first byte. A request already reported as not sent must stay so.
      onRequestStart(controller) {
        if (gaveUp) controller.abort(gaveUp);
        else underWay = controller;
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
      onResponseError: (_controller, error) => gaveUp ?? fail(error),
    },
  );
  return promise;
}
