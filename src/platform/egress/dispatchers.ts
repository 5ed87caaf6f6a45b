import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici";
import type { Dial } from "./dial.ts";
import type { Transport } from "./transport.ts";
import { USER_AGENT } from "./user-agent.ts";

export const portOf = ({ port, protocol }: { port: string; protocol: string }) =>
  Number(port) || (protocol === "https:" ? 443 : 80);

const checkedConnector =
  (dial: Dial, options: buildConnector.BuildOptions): buildConnector.connector =>
  (target, done) =>
    void dial(target.hostname, portOf(target))
      .then((dialling) => buildConnector({ ...options, ...dialling, allowH2: false })(target, done))
      .catch((error) => done(error, null));

/**
 * Creates an undici dispatcher that connects only to checked addresses. With `keepAlive` off, each request gets a new
 * connection.
 */
export function createDispatcher(dial: Dial, { tls, proxy }: Transport, keepAlive: boolean): Dispatcher {
  const trust = { ca: tls?.ca, cert: tls?.certificate, key: tls?.key };
  // Undici's timeouts are off, because each request has its own deadline.
  const options = { allowH2: false, headersTimeout: 0, bodyTimeout: 0, pipelining: keepAlive ? 1 : 0 };
  if (!proxy) return new Agent({ ...options, connect: checkedConnector(dial, trust) });
  return new ProxyAgent({
    ...options,
    uri: proxy,
    proxyTunnel: true,
    headers: USER_AGENT,
    requestTls: { ...trust, allowH2: false },
    clientFactory: (origin) => new Pool(origin, { connect: checkedConnector(dial, {}) }),
  });
}
