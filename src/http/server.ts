// Listens for HTTP, and starts and stops the services behind it.

import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Services } from "../actions/services.ts";
import { openData, type ServiceSettings, startServices } from "../app/start.ts";
import { issueSetupSecret } from "../identity/setup-link.ts";
import { hasUsers } from "../identity/users.ts";
import { createMcpEndpoint } from "../mcp/endpoint.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { interruptModels } from "../runs/models/supervise.ts";
import { type AppSettings, createApp } from "./app.ts";

export interface ServerSettings extends ServiceSettings, AppSettings {
  host: string;
  port: number;
  publicUrl?: string | undefined;
}

export interface RunningServer {
  /** The address that the server listens on. Behind a proxy, this differs from the public URL. */
  url: string;
  /** The link for creating the first account. It is undefined once any account exists. */
  setupUrl: string | undefined;
  services: Services;
  /** Stops the server, after the requests and sends in progress have ended. */
  stop(): Promise<void>;
}

/** Longer than the 60 seconds for which proxies commonly keep a connection, so that the proxy closes it first. */
const KEEP_ALIVE_MS = 65_000;

async function listen(server: Server, { host, port }: ServerSettings): Promise<{ url: string; port: number }> {
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new CountersignError(
      "unavailable",
      `Could not listen (${messageOf(error)}). Choose another --port or --host.`,
    );
  });
  const address = server.address();
  const bound = typeof address === "object" && address ? address.port : port;
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return { url: new URL(`http://${name.includes(":") ? `[${name}]` : name}:${bound}`).origin, port: bound };
}

export async function startServer(settings: ServerSettings): Promise<RunningServer> {
  const data = await openData(settings);

  // The services need the port, so the server listens first, and early requests wait until the app is ready.
  const listener = Promise.withResolvers<RequestListener>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
    listener.promise.then((handle) => handle(request, response)),
  );
  const { url, port } = await listen(server, settings);
  const publicUrl = settings.publicUrl ?? url;

  const { services, stopServices } = await startServices(data, settings, { publicUrl, port });
  const { store, limits } = services;

  const setupSecret =
    !(await hasUsers(store.db)) && (await issueSetupSecret(store.db, secondsFromNow(limits.invitationSeconds)));
  const endpoint = createMcpEndpoint();
  listener.resolve(getRequestListener(createApp(services, endpoint, settings).fetch));

  return {
    url,
    setupUrl: setupSecret ? `${publicUrl}/setup#${setupSecret}` : undefined,
    services,
    async stop() {
      services.stopping.abort();
      const closed = new Promise((done) => server.close(done));
      const idle = setInterval(() => server.closeIdleConnections(), 100);
      await endpoint.close();
      await interruptModels(services);
      await closed;
      clearInterval(idle);
      await stopServices();
    },
  };
}
