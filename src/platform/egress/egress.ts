// The only code that opens an outbound connection. It dials exactly the addresses that it checked, never retries, and
// tells apart a request that never left from one that may have arrived.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { Socket } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { Agent, buildConnector } from "undici";
import { CountersignError, messageOf } from "../errors.ts";
import { readAtMost } from "../streams.ts";
import { type AddressPolicy, refusalOf, withoutBrackets } from "./addresses.ts";

export interface OutboundRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body?: string | undefined;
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

export interface Egress {
  exchange(request: OutboundRequest): Promise<Exchange>;
  close(): Promise<void>;
}

export interface EgressOptions {
  policy: AddressPolicy;
  publicUrl: string;
  connectSeconds: number;
  resolve?: (hostname: string) => Promise<LookupAddress[]>;
}

const decompressors = new Map<unknown, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

class NotConnected extends Error {}

function unreachable(url: URL, cause: unknown): CountersignError {
  if (cause instanceof CountersignError) return cause;
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  const message = `Could not reach ${url.host} (${reason}). Check the connection's address, and that the system is running.`;
  return new CountersignError("upstream_failed", message, { cause: "unreachable" });
}

function interrupted(url: URL, error: unknown, timedOut: boolean): CountersignError {
  if (error instanceof CountersignError) return error;
  return timedOut
    ? new CountersignError("upstream_failed", `${url.host} did not answer in time.`, { cause: "timeout" })
    : new CountersignError("upstream_failed", `The answer from ${url.host} broke off (${messageOf(error)}).`, {
        cause: "dropped",
      });
}

export function createEgress(options: EgressOptions): Egress {
  const { policy, publicUrl, connectSeconds, resolve = (hostname) => lookup(hostname, { all: true }) } = options;

  async function dial(target: buildConnector.Options): Promise<Socket> {
    const port = Number(target.port) || (target.protocol === "https:" ? 443 : 80);
    const addresses = await resolve(withoutBrackets(target.hostname));
    const refusal = addresses.map(({ address }) => refusalOf(address, port, policy)).find(Boolean);
    if (refusal) throw new CountersignError("address_refused", refusal);
    const connect = buildConnector({
      timeout: connectSeconds * 1000,
      autoSelectFamily: true,
      lookup: (_hostname, _options, found) => process.nextTick(found, null, addresses),
    });
    return new Promise((connected, failed) =>
      connect(target, (error, socket) => (error ? failed(error) : connected(socket))),
    );
  }

  const agentOptions: Agent.Options = {
    allowH2: false,
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (target, done) =>
      void dial(target).then(
        (socket) => done(null, socket),
        (cause) => done(new NotConnected("not connected", { cause }), null),
      ),
  };
  const kept = new Agent(agentOptions);
  const single = new Agent({ ...agentOptions, pipelining: 0 });

  async function exchange({
    method,
    url,
    headers,
    body,
    writes,
    limitMb,
    deadline,
  }: OutboundRequest): Promise<Exchange> {
    if (url.origin === publicUrl) {
      const message = `${url.origin} is Countersign's own address, which is always refused.`;
      return { ended: "not_sent", error: new CountersignError("address_refused", message) };
    }
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), deadline - Date.now());
    let status: number | undefined;
    try {
      const response = await (writes ? single : kept).request({
        origin: url.origin,
        path: url.pathname + url.search,
        method,
        headers,
        body,
        idempotent: !writes,
        signal: abort.signal,
      });
      status = response.statusCode;
      const decompress = method !== "HEAD" && status !== 204 && decompressors.get(response.headers["content-encoding"]);
      const stream: Readable = decompress
        ? pipeline(response.body, decompress(), () => {})
        : response.body.on("error", () => {});
      const bytes = await readAtMost(stream, limitMb, `The answer from ${url.host}`);
      return { ended: "answered", response: { status, headers: response.headers, body: bytes } };
    } catch (error) {
      if (error instanceof NotConnected) return { ended: "not_sent", error: unreachable(url, error.cause) };
      const timedOut = abort.signal.aborted;
      abort.abort();
      return { ended: "broken", error: interrupted(url, error, timedOut), status };
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    exchange,
    async close() {
      await Promise.all([kept.destroy(), single.destroy()]);
    },
  };
}
