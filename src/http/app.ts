import { Hono } from "hono";
import type { Services } from "../actions/services.ts";
import { ownOrigins } from "../identity/own-origins.ts";
import { createSessions } from "../identity/sessions.ts";
import type { SsoSettings } from "../identity/sso/issuer.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";
import { reclaimBySso } from "../people/end-access.ts";
import type { Network } from "../platform/egress/addresses.ts";
import { CountersignError } from "../platform/errors.ts";
import { publicError } from "../platform/logger.ts";
import { HOOKS_PATH } from "../triggers/webhook.ts";
import { API_PREFIX, createApi, noSuchRoute } from "./api.ts";
import { createAskerIdentifier } from "./askers.ts";
import { authRoutes } from "./auth.ts";
import { consoleRoutes } from "./console.ts";
import { mcpRoute } from "./mcp.ts";
import { metricsRoute } from "./metrics.ts";
import { oauthRoutes } from "./oauth.ts";
import { checkOrigin } from "./origin.ts";
import type { Env } from "./request.ts";
import { webhookRoute } from "./webhooks.ts";

/**
 * No other page may frame the console, which could trick a person into approving. The console loads nothing from other
 * hosts.
 */
const SECURITY_HEADERS = new Map([
  [
    "content-security-policy",
    // The browser itself writes style attributes when text is replaced in the code editor.
    "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; object-src 'none'",
  ],
  ["x-frame-options", "DENY"],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
  ["cache-control", "no-store"],
]);

export interface AppSettings {
  sso?: SsoSettings | undefined;
  metricsToken?: string | undefined;
  /** The proxies whose X-Forwarded-For entries are trusted. */
  trustProxy?: Network[];
}

export function createApp(services: Services, endpoint: McpEndpoint, settings: AppSettings): Hono<Env> {
  const { sso, metricsToken, trustProxy = [] } = settings;
  const sessions = createSessions(
    { ...services, onFirstLink: (tx, person) => reclaimBySso(tx, services, person) },
    sso,
  );
  const identifyAsker = createAskerIdentifier(trustProxy, sessions);
  const origins = ownOrigins(services.publicUrl);
  let description: Promise<object> | undefined;

  const app = new Hono<Env>();
  // MCP comes before the middleware: no browser renders its answers, and agents are waiting for them.
  for (const path of ["/mcp", "/mcp/admin"]) app.all(path, mcpRoute(services, endpoint, origins));
  app.use((http, next) => {
    http.env.outgoing.setHeaders(SECURITY_HEADERS);
    checkOrigin(http, origins);
    return next();
  });

  app.get("/healthz", (http) => http.json({ status: "ok" }));
  app.get("/readyz", async (http) => {
    await services.store.db
      .selectFrom("settings")
      .select("name")
      .execute()
      .catch(() => Promise.reject(new CountersignError("unavailable", "The store does not answer.")));
    return http.json({ status: "ready" });
  });

  app.route("/", oauthRoutes(services));
  app.get("/metrics", metricsRoute(services, metricsToken));

  app.post(`${HOOKS_PATH}/:id`, webhookRoute(services));

  app.route("/api/auth", authRoutes(services, sessions, identifyAsker));
  app.get(`${API_PREFIX}/openapi.json`, async (http) => {
    description ??= import("./openapi.ts").then(({ describeApi }) => describeApi(services.publicUrl + API_PREFIX));
    return http.json(await description);
  });
  app.all(`${API_PREFIX}/*`, createApi(services, sessions, identifyAsker));
  for (const path of ["/api/*", "/mcp/*", "/.well-known/*", `${HOOKS_PATH}/*`])
    app.all(path, (http) => http.notFound());
  app.route("/", consoleRoutes());

  app.notFound((http) => http.json(noSuchRoute(http).toJSON(), 404));
  app.onError((thrown, http) => {
    const error = publicError(thrown);
    if (error.data.retryAfterSeconds) http.header("retry-after", String(error.data.retryAfterSeconds));
    return http.json(error.toJSON(), error.status);
  });
  return app;
}
