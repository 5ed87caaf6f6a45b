// One HTTP request whose answer streams. It is not built on `fetch`, which sends a request again after a 421 and cannot
// tell one that never left from one that may have arrived.
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { tooLarge } from "../streams.ts";
import { breakdownOf } from "./breakdown.ts";

export interface FetchOptions {
  method?: string | undefined;
  /** By their names in lower case. */
  headers?: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
  /** Of the whole body. It is asked for uncompressed, so that each part can be read as it comes. */
  limitMb: number;
  writes?: boolean | undefined;
}

/** No byte of the request left. */
export class NotSent extends CountersignError {
  constructor({ code, message, data }: CountersignError) {
    super(code, message, data);
  }
}

const WITHOUT_BODY = new Set([204, 205, 304]);
/** A reader often has all that it wants just before the end. Waiting for that keeps the connection for the next request. */
const LINGER_MS = 250;

export function streamThrough(dispatcher: Dispatcher, url: URL, options: FetchOptions): Promise<Response> {
  const { method = "GET", body, signal, limitMb, writes } = options;
  const headers = { ...options.headers, "accept-encoding": "identity" };
  const { promise, resolve, reject } = Promise.withResolvers<Response>();
  let reader: ReadableStreamDefaultController<Uint8Array> | undefined;
  let underWay: Dispatcher.DispatchController | undefined;
  let ended = false;
  let size = 0;

  function end() {
    ended = true;
    signal.removeEventListener("abort", onAbort);
  }
  function fail(thrown: unknown) {
    if (ended) return;
    end();
    const error = breakdownOf(url.host, thrown, underWay !== undefined);
    reject(underWay ? error : new NotSent(error));
    reader?.error(error);
    underWay?.abort(error);
  }
  const onAbort = () => fail(signal.reason);
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      reader = controller;
    },
    cancel() {
      reader = undefined;
      if (!ended) setTimeout(fail, LINGER_MS, "it was no longer read").unref();
    },
  });

  signal.addEventListener("abort", onAbort);
  if (signal.aborted) onAbort();
  else
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body, idempotent: !writes },
      {
        // Called on a connected socket, before the first byte. A request already reported as not sent must stay so.
        onRequestStart(controller) {
          if (ended) controller.abort(new Error("Given up."));
          else underWay = controller;
        },
        onResponseStart(_controller, status, given) {
          if (status < 200) return;
          const pairs = Object.entries(given).map(([name, value]): [string, string] => [
            name,
            [value].flat().join(", "),
          ]);
          resolve(new Response(WITHOUT_BODY.has(status) ? null : stream, { status, headers: pairs }));
        },
        onResponseData(_controller, chunk) {
          size += chunk.length;
          if (size > megabytes(limitMb)) fail(tooLarge(`The answer from ${url.host}`, limitMb));
          else if (!ended) reader?.enqueue(chunk);
        },
        onResponseEnd() {
          if (!ended) reader?.close();
          end();
        },
        onResponseError: (_controller, error) => fail(error),
      },
    );
  return promise;
}
