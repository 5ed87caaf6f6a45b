// Where a provider has a built-in, a custom connection is no way round it, whether or not the built-in is connected.
import type { Connection } from "../catalog/connections.ts";
import type { Operation } from "../catalog/operations.ts";
import { marksOf, tieOf } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { PreparedRequest } from "../connectors/requests.ts";
import { integrations } from "../integrations/registry.ts";
import { routeAmong } from "../integrations/routes.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import type { BuiltIn } from "../sandbox/protocol.ts";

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
    ({ id, disabled, live }) => !disabled && live.health === "ok" && snapshot.enabled.has(`${id}.${name}`),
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

export function routingOf(
  snapshot: Snapshot,
  publicUrl: string,
  { connection, operation, request }: { connection: Connection; operation: Operation; request: PreparedRequest },
): Routing {
  const provider = tieOf(connection);
  if (!provider) return {};
  const integration = integrations[provider];
  // One host may serve several providers, as Google's does.
  const isElsewhere =
    "url" in request &&
    connection.provider !== provider &&
    integration.isAt(new URL("/", request.url)) &&
    !integration.isAt(new URL(request.url));
  if (isElsewhere) return {};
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

/** For requests that are no operation's own: Discover, a redirect, a next page. Some GETs issue or lock a document. */
export function keptFromPersonsSteps(connection: Connection, egress: Egress): Egress {
  const provider = tieOf(connection);
  if (!provider) return egress;
  return {
    ...egress,
    async exchange(request) {
      const { method, url } = request;
      const step = routeAmong(integrations[provider].routes, { method, url: url.href })?.leftToPerson;
      return step ? { ended: "not_sent", error: leftToPerson(provider, step) } : egress.exchange(request);
    },
  };
}
