// Sends one HTTP request whose answer streams. It does not use `fetch`, which resends a request after a 421, and which
// cannot distinguish a request that was never sent from a request that may have arrived.
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { type Meter, UNMETERED } from "../meter.ts";
import { heldBack, toNetworkError } from "./breakdown.ts";
import { createIntake } from "./intake.ts";
import { withUserAgent } from "./user-agent.ts";

export interface FetchOptions {
  method?: string | undefined;
  /** Header names must be in lower case. */
  headers?: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
  /** Asked just before the first byte, which is sent only if this returns true. */
  mayStart?: () => boolean;
  /**
   * The size limit of the whole body. The body is requested uncompressed, so that each chunk can be read as it arrives.
   */
  limitMb: number;
  writes?: boolean | undefined;
  /** Charges a large answer to the node's budget. */
  meter?: Meter | undefined;
}

/** The error for a request of which no byte was sent. */
export class NotSent extends CountersignError {
  constructor({ code, message, data }: CountersignError) {
    super(code, message, data);
  }
}

const WITHOUT_BODY = new Set([204, 205, 304]);
/**
 * How long to wait for the end of a body after its reader has stopped. A reader often stops just before the end, and a
 * body that ends leaves its connection reusable.
 */
const LINGER_MS = 250;

export function streamThrough(dispatcher: Dispatcher, url: URL, options: FetchOptions): Promise<Response> {
  const { method = "GET", body, signal, limitMb, writes, meter = UNMETERED } = options;
  const headers = { ...withUserAgent(options.headers), "accept-encoding": "identity" };
  const { promise, resolve, reject } = Promise.withResolvers<Response>();
  let reader: ReadableStreamDefaultController<Uint8Array> | undefined;
  let inFlight: Dispatcher.DispatchController | undefined;
  let ended = false;
  let length: unknown;
  const room = meter.openRoom(megabytes(limitMb));
  const intake = createIntake(url.host, limitMb, room, fail);

  function end() {
    ended = true;
    room.settle(intake.size());
    signal.removeEventListener("abort", onAbort);
  }
  function fail(thrown: unknown) {
    if (ended) return;
    end();
    const error = toNetworkError(url.host, thrown, inFlight !== undefined);
    reject(inFlight ? error : new NotSent(error));
    reader?.error(error);
    inFlight?.abort(error);
  }
  const onAbort = () => fail(signal.reason);
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      reader = controller;
    },
    cancel() {
      reader = undefined;
      room.settle(intake.size());
      if (!ended) setTimeout(fail, LINGER_MS, "it was no longer read").unref();
    },
  });

  signal.addEventListener("abort", onAbort);
  if (signal.aborted) onAbort();
  else
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body, idempotent: !writes },
      {
        // Undici calls this on a connected socket, before the first byte. A request that was reported as not sent must
        // not be sent now.
        onRequestStart(controller) {
          if (options.mayStart?.() === false) fail(heldBack());
          if (ended) controller.abort(new Error("Given up."));
          else inFlight = controller;
        },
        onResponseStart(_controller, status, received) {
          if (status < 200) return;
          length = received["content-length"];
          // Repeated headers stay apart, because cookies cannot be split again once they are joined.
          const pairs = Object.entries(received).flatMap(([name, values = []]) =>
            [values].flat().map((value): [string, string] => [name, value]),
          );
          resolve(new Response(WITHOUT_BODY.has(status) ? null : stream, { status, headers: pairs }));
        },
        onResponseData(controller, chunk) {
          if (!ended && reader && intake.add(chunk, controller, length)) reader.enqueue(chunk);
        },
        onResponseEnd() {
          if (!ended) reader?.close();
          end();
        },
        onResponseError: (_controller, error) => fail(intake.explain(error)),
      },
    );
  return promise;
}
