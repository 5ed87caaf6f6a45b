// This folder holds the only code that opens an outbound connection.
import { Socket } from "node:net";
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { digestOf } from "../json.ts";
import type { AddressPolicy } from "./addresses.ts";
import { checkedDialling, type Dial, type Resolve, resolveByDns } from "./dial.ts";
import { dispatcherFor, portOf } from "./dispatchers.ts";
import { type Exchange, exchangeThrough, type OutboundRequest } from "./exchange.ts";
import { type FetchOptions, NotSent, streamThrough } from "./streamed.ts";
import type { Transport } from "./transport.ts";

export interface Egress {
  exchange(request: OutboundRequest): Promise<Exchange>;
  /** For an answer that streams. It follows no redirect, has no deadline but its signal, and throws `NotSent` if nothing left. */
  fetch(url: string | URL, options: FetchOptions): Promise<Response>;
  /** For a driver that connects a socket itself: one whose `connect(port, host)` is checked like any other. */
  socket(): Socket;
}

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
  const dial: Dial = (hostname, port) => checkedDialling(policy, resolve, hostname, port);
  const byTransport = new Map<string, Egress>();
  const dispatchers: Dispatcher[] = [];

  function egressOver(transport: Transport): Egress {
    const [kept, single] = [dispatcherFor(dial, transport, true), dispatcherFor(dial, transport, false)];
    dispatchers.push(kept, single);

    async function refusalOf(url: URL): Promise<CountersignError | undefined> {
      if (url.origin === publicUrl)
        return new CountersignError(
          "address_refused",
          `${publicUrl} is Countersign's own address, which is always refused.`,
        );
      if (!transport.proxy) return undefined;
      // The proxy does the dialling. A name that only it can resolve is left to its own rules.
      return dial(url.hostname, portOf(url)).then(
        () => undefined,
        (error) => (error instanceof CountersignError ? error : undefined),
      );
    }

    return {
      async exchange(request) {
        const error = await refusalOf(request.url);
        return error ? { ended: "not_sent", error } : exchangeThrough(request.writes ? single : kept, request);
      },
      async fetch(address, options) {
        const url = new URL(address);
        const refusal = await refusalOf(url);
        if (refusal) throw new NotSent(refusal);
        return streamThrough(options.writes ? single : kept, url, options);
      },
      socket: () => checkedSocket(dial),
    };
  }

  return {
    via(transport) {
      const key = digestOf(transport);
      const egress = byTransport.get(key) ?? egressOver(transport);
      byTransport.set(key, egress);
      return egress;
    },
    async close() {
      await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
    },
  };
}
