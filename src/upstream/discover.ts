// Asks a system which operations it offers.

import type { Connection } from "../catalog/connections.ts";
import { type HealthSignal, signalOfError } from "../catalog/health.ts";
import { type ResolvedConnection, resolveConnection } from "../catalog/resolve.ts";
import type { Actor } from "../identity/principal.ts";
import type { DescriptionSource, Listing } from "../kinds/definition.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { Target } from "../kinds/target.ts";
import type { Exchange } from "../platform/egress/exchange.ts";
import { recordHealth, recordSignal } from "./health.ts";
import { ownCall } from "./own-calls.ts";
import { whilePermitted } from "./permitted.ts";
import { asFailure, renewIfRejected, withExchangeListener } from "./reach.ts";
import type { UpstreamServices } from "./services.ts";
import { openTarget } from "./target.ts";

type List = (target: Target) => Promise<Listing>;

/** Lists the operations, and does so once more with a new token if the system rejects the first. */
const listWithRenewal = (services: UpstreamServices, resolved: ResolvedConnection, target: Target, list: List) =>
  list(target).catch(async (error) => {
    const renewed = await renewIfRejected(services, resolved, target, asFailure(error));
    if (!renewed) throw error;
    return list(renewed);
  });

const signalOfFetch = (result: Exchange): HealthSignal | undefined =>
  result.ended === "answered"
    ? { kind: "answered", reason: "The system answered Discover, but no call of an operation has worked yet." }
    : signalOfError(result.error);

/**
 * A description is often public or on another host, so fetching it needs no sign-in and does not show that the credential
 * works. A request to the system's own origin shows only that the system can be reached.
 */
async function listFromDescription(services: UpstreamServices, resolved: ResolvedConnection, list: List) {
  const target = await openTarget(services, resolved, { signInOptional: true }).catch((error) => {
    if (asFailure(error).error.code !== "needs_sign_in") throw error;
    const login = { ...resolved.login, health: "needs_sign_in" as const };
    return openTarget(services, { ...resolved, login }, { signInOptional: true });
  });
  let signal: HealthSignal | undefined;
  function onExchange({ origin }: URL, result: Exchange) {
    if (origin === new URL(target.address).origin) signal = signalOfFetch(result);
  }
  try {
    return await listWithRenewal(services, resolved, target, (each) => list(withExchangeListener(each, onExchange)));
  } finally {
    if (signal) await recordSignal(services.store, resolved, signal);
  }
}

/** Like `fetchListing`, but it logs nothing and does not check that the connection is on. For scheduled listings. */
export async function fetchListingUnlogged(
  services: UpstreamServices,
  resolved: ResolvedConnection,
  source: DescriptionSource,
): Promise<Listing> {
  const { discover, hasDescription } = connectorOf(resolved.connection);
  const list: List = (opened) =>
    whilePermitted({ resolved }, opened, (target) =>
      discover(target, { ...source, lastUrl: resolved.connection.discovery?.url }),
    );
  if (hasDescription) return listFromDescription(services, resolved, list);
  try {
    const listing = await listWithRenewal(services, resolved, await openTarget(services, resolved), list);
    await recordSignal(services.store, resolved, { kind: "ok" });
    return listing;
  } catch (error) {
    await recordHealth(services.store, resolved, asFailure(error));
    throw error;
  }
}

export function fetchListing(
  services: UpstreamServices,
  actor: Actor,
  connection: Connection,
  source: DescriptionSource,
) {
  const resolved = resolveConnection(connection, { actor });
  const call = { actor, action: "discover", resolved, detail: { url: source.url?.split("?")[0] } };
  return ownCall(services, call, () => fetchListingUnlogged(services, resolved, source));
}
