// If a provider has a built-in integration, a custom connection to that provider cannot be used to avoid the built-in's
// guards. This holds whether or not the built-in is connected.

import { classifyRoute, findTiedProvider, isOtherProvider, leftToPersonError } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { matchRoute } from "../kinds/builtins/routes.ts";
import { type BuiltIn, connectorOf, integrations } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Prepared } from "./prepare.ts";

/** For the log: the built-in method that does the same as this call, or the built-in that has no such method. */
export type RouteNote = { builtInMethod: string } | { missingFrom: BuiltIn };

export function applyRouteRule(
  snapshot: Snapshot,
  publicUrl: string,
  { connection, operation, request }: Pick<Prepared, "connection" | "operation" | "request">,
): { refusal?: CountersignError; note?: RouteNote } {
  const provider = findTiedProvider(connection);
  if (!provider) return {};
  const integration = integrations[provider];
  const http = connectorOf(connection).asHttp?.(request);
  if (http && isOtherProvider(connection, provider, new URL(http.url))) return {};
  const route = http && matchRoute(integration.routes, http);
  // Some steps cannot be undone, and must be done by hand in the provider's own app.
  if (route?.leftToPerson) return { refusal: leftToPersonError(provider, route.leftToPerson) };

  const marks = route && classifyRoute(integration, route);
  if (marks?.writes && route?.method)
    return { refusal: builtInRequiredError(snapshot, publicUrl, provider, route.method) };
  if (marks?.money || operation.money) {
    const unless = marks?.money ? "" : " If it is not money, an Admin can clear that mark.";
    const advice = `It is money, and no built-in method does it, so do it in ${integration.title} itself.${unless}`;
    return { refusal: leftToPersonError(provider, advice) };
  }
  return { note: route?.method ? { builtInMethod: `${provider}.${route.method}` } : { missingFrom: provider } };
}

function builtInRequiredError(
  snapshot: Snapshot,
  publicUrl: string,
  provider: BuiltIn,
  name: string,
): CountersignError {
  const connections = [...snapshot.connectionsById.values()].filter(
    (each) => connectorOf(each).integration === integrations[provider],
  );
  const working = connections.find(
    (each) => ["ok", "unchecked"].includes(connectionStatus(each).status) && snapshot.enabled.has(`${each.id}.${name}`),
  );
  const linked = working ?? connections[0];
  const pageUrl = `${publicUrl}/orgs/${snapshot.name}/${linked ? `connections/${linked.name}` : "integrations"}`;
  const { title } = integrations[provider];
  const remedy = working
    ? "If you do not hold that method, ask an Admin to add it to your resources"
    : linked
      ? `The ${title} integration is not working, or the method is turned off. Ask an Admin to fix that`
      : `The ${title} integration is not connected yet. Ask an Admin to connect it`;
  const method = `${provider}.${name}`;
  const message = `Use ${method} for this write, because it has the safety checks. ${remedy}: ${pageUrl}`;
  return new CountersignError("use_builtin", message, { method, pageUrl });
}
