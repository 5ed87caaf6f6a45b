// This folder holds the only code that opens an outbound connection.
import { Agent, buildConnector } from "undici";
import { CountersignError } from "../errors.ts";
import type { AddressPolicy } from "./addresses.ts";
import { checkedDialling, type Resolve, resolveByDns } from "./dial.ts";
import { type Exchange, exchangeThrough, type OutboundRequest } from "./exchange.ts";

export interface Egress {
  exchange(request: OutboundRequest): Promise<Exchange>;
  close(): Promise<void>;
}

export interface EgressOptions {
  policy: AddressPolicy;
  publicUrl: string;
  resolve?: Resolve;
}

export function createEgress({ policy, publicUrl, resolve = resolveByDns }: EgressOptions): Egress {
  const options: Agent.Options = {
    allowH2: false,
    // Each request has one deadline of its own instead.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(target, done) {
      const port = Number(target.port) || (target.protocol === "https:" ? 443 : 80);
      checkedDialling(policy, resolve, target.hostname, port)
        .then((dialling) => buildConnector({ ...dialling, allowH2: false })(target, done))
        .catch((error) => done(error, null));
    },
  };
  const kept = new Agent(options);
  const single = new Agent({ ...options, pipelining: 0 });

  return {
    async exchange(request) {
      if (request.url.origin !== publicUrl) return exchangeThrough(request.writes ? single : kept, request);
      const message = `${publicUrl} is Countersign's own address, which is always refused.`;
      return { ended: "not_sent", error: new CountersignError("address_refused", message) };
    },
    async close() {
      await Promise.all([kept.destroy(), single.destroy()]);
    },
  };
}
