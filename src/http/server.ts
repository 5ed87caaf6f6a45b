// Listens for HTTP, and starts and stops the services behind it.

import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Services } from "../actions/services.ts";
import { openData, type ServiceSettings, startServices } from "../app/start.ts";
import { issueSetupSecret } from "../identity/setup-link.ts";
import { hasUsers } from "../identity/users.ts";
import { createMcpEndpoint } from "../mcp/endpoint.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { interruptModels } from "../runs/models/supervise.ts";
import { type AppSettings, createApp } from "./app.ts";
import { listen } from "./listener.ts";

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
  /** Takes no new work, and stops the server when the requests, jobs and sends in progress have ended. */
  stop(): Promise<void>;
}

const INTERRUPT_MS = 50;

export async function startServer(settings: ServerSettings): Promise<RunningServer> {
  const data = await openData(settings);

  // The services need the port, so the server listens first, and early requests wait until the app is ready.
  const listener = Promise.withResolvers<RequestListener>();
  const { url, port, drain } = await listen(settings, listener.promise);
  const publicUrl = settings.publicUrl ?? url;

  const { services, stopServices } = await startServices(data, settings, { publicUrl, port });
  const { store, limits } = services;

  const setupSecret =
    !(await hasUsers(store.db)) && (await issueSetupSecret(store.db, secondsFromNow(limits.invitationSeconds)));
  const endpoint = createMcpEndpoint();
  const app = createApp(services, endpoint, settings);
  listener.resolve(getRequestListener((request, env) => services.requests.track(app.fetch(request, env))));

  async function endRequests() {
    // A model may work for minutes, so it is interrupted. A request or a trigger that is under way can still start one.
    const interrupting = setInterval(interruptModels, INTERRUPT_MS, services);
    await services.requests.ended();
    await services.triggered.ended();
    clearInterval(interrupting);
    await interruptModels(services);
    // This ends the streams that MCP clients keep open, and would cut off a call that had not been answered.
    await endpoint.close();
  }

  return {
    url,
    setupUrl: setupSecret ? `${publicUrl}/setup#${setupSecret}` : undefined,
    services,
    stop: () => stopServices(() => drain(endRequests)),
  };
}
