// The route rule (access/route-rule.ts) judges an operation's own request. Discover, the account check, a redirect and a
// next page make other requests, and at some providers even a GET can issue, lock or book a document. This stops those.

import type { Connection } from "../catalog/connections.ts";
import { classifyRoute, findTiedProvider, isOtherProvider, leftToPersonError } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { matchRoute } from "../kinds/builtins/routes.ts";
import { BUILT_INS, type BuiltIn, connectorOf, integrations } from "../kinds/registry.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";

function whyForbidden(provider: BuiltIn, method: string, url: URL): Refusal {
  const integration = integrations[provider];
  const route = matchRoute(integration.routes, { method, url: url.href });
  if (route?.leftToPerson) return leftToPersonError(provider, route.leftToPerson);
  const isHiddenWrite = route && (method === "GET" || method === "HEAD") && classifyRoute(integration, route).writes;
  const message = `This address can change something in ${integration.title}, so it is not read. Check the address.`;
  return isHiddenWrite ? new CountersignError("guard_refused", message, { provider }) : undefined;
}

const filterEgress = (egress: Egress, providersAt: (url: URL) => BuiltIn[]): Egress => ({
  ...egress,
  async exchange(request) {
    const error = providersAt(request.url)
      .map((provider) => whyForbidden(provider, request.method, request.url))
      .find(Boolean);
    return error ? { ended: "not_sent", error } : egress.exchange(request);
  },
});

/** Filters the requests of a connection that is tied to a provider. */
export function withRouteFilter(connection: Connection, egress: Egress): Egress {
  const provider = findTiedProvider(connection);
  return provider
    ? filterEgress(egress, (url) => (isOtherProvider(connection, provider, url) ? [] : [provider]))
    : egress;
}

/** Filters a request that belongs to no connection. A connection's address may be a proxy that signs in for any caller. */
export const withEveryRouteFilter = ({ connectionsById }: Snapshot, egress: Egress): Egress =>
  filterEgress(egress, ({ origin }) =>
    [...connectionsById.values()]
      .filter(({ live, test }) =>
        [live, test].some((endpoint) => endpoint && URL.parse(endpoint.address)?.origin === origin),
      )
      .flatMap((connection) =>
        BUILT_INS.filter(
          (name) => integrations[name] === connectorOf(connection).integration || name === findTiedProvider(connection),
        ),
      ),
  );
