// Where a provider has a built-in, a custom connection is no way round it, whether or not the built-in is connected.
import type { Connection } from "../catalog/connections.ts";
import type { Operation } from "../catalog/operations.ts";
import { marksOf, tieOf } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { routeAmong } from "../kinds/builtins/routes.ts";
import { integrations } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { type BuiltIn, isBuiltIn } from "../sandbox/protocol.ts";

export interface Routing {
  refusal?: CountersignError;
  /** For the log: the method that does the same, or the built-in that lacks one. */
  note?: { builtInMethod: string } | { missingFrom: BuiltIn };
}

const leftToPerson = (provider: BuiltIn, what: string) =>
  new CountersignError("left_to_person", `This step is left to a person. ${what}`, { provider });

function toBuiltIn(snapshot: Snapshot, publicUrl: string, provider: BuiltIn, name: string): CountersignError {
  const own = [...snapshot.connectionsById.values()].filter(({ kind }) => kind === provider);
  const serving = own.find(
    (each) => ["ok", "unchecked"].includes(connectionStatus(each).status) && snapshot.enabled.has(`${each.id}.${name}`),
  );
  const shown = serving ?? own[0];
  const pageUrl = `${publicUrl}/orgs/${snapshot.name}/${shown ? `connections/${shown.name}` : "integrations"}`;
  const remedy = serving
    ? "If you do not hold it, an Admin can add it to your resources"
    : shown
      ? "It cannot serve just now, and an Admin can mend that"
      : "It is not connected yet, and an Admin can connect it";
  const method = `${provider}.${name}`;
  return new CountersignError("use_builtin", `Use ${method} for this write: it has the guards. ${remedy}: ${pageUrl}`, {
    method,
    pageUrl,
  });
}

/** One host may serve several providers, as Google's does. */
const isElsewhere = (connection: Connection, provider: BuiltIn, url: URL) =>
  connection.provider !== provider &&
  integrations[provider].isAt(new URL("/", url)) &&
  !integrations[provider].isAt(url);

export function routingOf(
  snapshot: Snapshot,
  publicUrl: string,
  { connection, operation, request }: { connection: Connection; operation: Operation; request: PreparedRequest },
): Routing {
  const provider = tieOf(connection);
  if (!provider) return {};
  const integration = integrations[provider];
  if ("url" in request && isElsewhere(connection, provider, new URL(request.url))) return {};
  const route = "url" in request ? routeAmong(integration.routes, request) : undefined;
  if (route?.leftToPerson) return { refusal: leftToPerson(provider, route.leftToPerson) };

  const known = route && marksOf(integration, route);
  if (known?.writes && route?.method) return { refusal: toBuiltIn(snapshot, publicUrl, provider, route.method) };
  if (known?.money || operation.money) {
    const unless = known?.money ? "" : " If it is not money, an Admin can clear that mark.";
    const what = `It is money, and no built-in method does it, so do it in ${integration.title} itself.${unless}`;
    return { refusal: leftToPerson(provider, what) };
  }
  return { note: route?.method ? { builtInMethod: `${provider}.${route.method}` } : { missingFrom: provider } };
}

/** Some GETs issue, lock, save or book a document. */
function barOn(provider: BuiltIn, method: string, url: URL): CountersignError | undefined {
  const integration = integrations[provider];
  const route = routeAmong(integration.routes, { method, url: url.href });
  if (route?.leftToPerson) return leftToPerson(provider, route.leftToPerson);
  const writesUnseen = route && (method === "GET" || method === "HEAD") && marksOf(integration, route).writes;
  const message = `This address can change something in ${integration.title}, so it is not read. Check the address.`;
  return writesUnseen ? new CountersignError("guard_refused", message, { provider }) : undefined;
}

const barring = (egress: Egress, providersAt: (url: URL) => BuiltIn[]): Egress => ({
  ...egress,
  async exchange(request) {
    const error = providersAt(request.url)
      .map((provider) => barOn(provider, request.method, request.url))
      .find(Boolean);
    return error ? { ended: "not_sent", error } : egress.exchange(request);
  },
});

/** For requests that are no operation's own: Discover, the account check, a redirect, a next page. */
export function keptOnRoute(connection: Connection, egress: Egress): Egress {
  const provider = tieOf(connection);
  return provider ? barring(egress, (url) => (isElsewhere(connection, provider, url) ? [] : [provider])) : egress;
}

/** For a request of no connection. A connection's address may be a proxy that signs in for whoever calls it. */
export const keptOnEveryRoute = ({ connectionsById }: Snapshot, egress: Egress): Egress =>
  barring(egress, ({ origin }) =>
    [...connectionsById.values()]
      .filter(({ live, test }) => [live, test].some((end) => end && URL.parse(end.address)?.origin === origin))
      .flatMap((connection) => (isBuiltIn(connection.kind) ? connection.kind : (tieOf(connection) ?? []))),
  );
