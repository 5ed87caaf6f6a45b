// This folder holds the only code that opens an outbound connection.
import { Socket } from "node:net";
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { digestOf } from "../json.ts";
import type { AddressPolicy } from "./addresses.ts";
import { checkedSocketOptions, type Dial, type Resolve, resolveByDns } from "./dial.ts";
import { createDispatcher, portOf } from "./dispatchers.ts";
import { type Exchange, exchangeThrough, type OutboundRequest } from "./exchange.ts";
import { type FetchOptions, NotSent, streamThrough } from "./streamed.ts";
import type { Transport } from "./transport.ts";

/**
 * Makes outbound requests with one set of TLS and proxy settings. Every address is checked against the address rules.
 */
export interface Egress {
  /** Sends one request and reads the whole answer. A failure is returned, and not thrown. */
  exchange(request: OutboundRequest): Promise<Exchange>;
  /**
   * Sends a request whose answer streams. It follows no redirect, has no timeout besides its signal, and throws
   * `NotSent` if nothing was sent.
   */
  fetch(url: string | URL, options: FetchOptions): Promise<Response>;
  /** Returns a socket for a driver that connects by itself. Its `connect(port, host)` checks the address first. */
  socket(): Socket;
}

/** Holds the server's outbound connection pools, with one Egress for each combination of TLS and proxy settings. */
export interface Outbound {
  via(transport: Transport): Egress;
  close(): Promise<void>;
}

function checkedSocket(dial: Dial): Socket {
  const socket = new Socket();
  const connect = socket.connect.bind(socket);
  return Object.assign(socket, {
    connect(port: number, host: string) {
      dial(host, port).then(
        (dialling) => socket.destroyed || connect({ ...dialling, host, port }),
        (error) => socket.destroy(error),
      );
      return socket;
    },
  });
}

export function createOutbound(policy: AddressPolicy, publicUrl: string, resolve: Resolve = resolveByDns): Outbound {
  const dial: Dial = (hostname, port) => checkedSocketOptions(policy, resolve, hostname, port);
  const byTransport = new Map<string, Egress>();
  const dispatchers: Dispatcher[] = [];

  function createEgress(transport: Transport): Egress {
    const [pooled, unpooled] = [createDispatcher(dial, transport, true), createDispatcher(dial, transport, false)];
    dispatchers.push(pooled, unpooled);

    async function findRefusal(url: URL): Promise<CountersignError | undefined> {
      if (url.origin === publicUrl)
        return new CountersignError(
          "address_refused",
          `${publicUrl} is Countersign's own address, which is always refused.`,
        );
      if (!transport.proxy) return undefined;
      // The proxy makes the connection, so the address is checked here first. A name that only the proxy can resolve is
      // left to the proxy's own rules.
      return dial(url.hostname, portOf(url)).then(
        () => undefined,
        (error) => (error instanceof CountersignError ? error : undefined),
      );
    }

    return {
      async exchange(request) {
        const error = await findRefusal(request.url);
        return error ? { ended: "not_sent", error } : exchangeThrough(request.writes ? unpooled : pooled, request);
      },
      async fetch(address, options) {
        const url = new URL(address);
        const refusal = await findRefusal(url);
        if (refusal) throw new NotSent(refusal);
        return streamThrough(options.writes ? unpooled : pooled, url, options);
      },
      socket: () => checkedSocket(dial),
    };
  }

  return {
    via(transport) {
      const key = digestOf(transport);
      const egress = byTransport.get(key) ?? createEgress(transport);
      byTransport.set(key, egress);
      return egress;
    },
    async close() {
      await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
    },
  };
}
