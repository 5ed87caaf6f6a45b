import type { Connection } from "../catalog/connections.ts";
import { type Sign, signOfError } from "../catalog/health.ts";
import type { Actor } from "../identity/principal.ts";
import type { DescriptionSource, Listing, Target } from "../kinds/connector.ts";
import { connectors } from "../kinds/registry.ts";
import type { Exchange } from "../platform/egress/exchange.ts";
import { callerKeyOf } from "../writes/write.ts";
import type { Gate } from "./gate.ts";
import { noteSign } from "./health.ts";
import { logged } from "./own-calls.ts";
import { asFailure, noteHealth, overheard, renewedAfter } from "./reach.ts";
import { openTarget, type Place } from "./target.ts";

type List = (target: Target) => Promise<Listing>;

/** Lists again with a renewed token if the system turns the first away. */
const listRenewing = (gate: Gate, place: Place, callerKey: string, target: Target, list: List) =>
  list(target).catch(async (error) => {
    const renewed = await renewedAfter(gate, place, callerKey, target, asFailure(error));
    if (!renewed) throw error;
    return list(renewed);
  });

const signOfFetch = (result: Exchange): Sign | undefined =>
  result.ended === "answered"
    ? { kind: "answered", reason: "The system answered Discover, but no call of an operation has worked yet." }
    : signOfError(result.error);

/**
 * An API's description is often public, or elsewhere, so it needs no sign-in, and getting it does not show that the
 * credential works. Only a request to the API's own origin shows something: whether the API can be reached.
 */
async function fetchDescription(gate: Gate, place: Place, callerKey: string, list: List): Promise<Listing> {
  const target = await openTarget(gate, place, callerKey, { unsigned: true }).catch(async (error) => {
    const failure = asFailure(error);
    await noteHealth(gate, place, failure);
    if (failure.error.code !== "needs_sign_in") throw error;
    const endpoint = { ...place.endpoint, health: "needs_sign_in" as const };
    return openTarget(gate, { ...place, endpoint }, callerKey, { unsigned: true });
  });
  let sign: Sign | undefined;
  function onExchange({ origin }: URL, result: Exchange) {
    if (origin === new URL(target.address).origin) sign = signOfFetch(result);
  }
  try {
    return await listRenewing(gate, place, callerKey, target, (each) => list(overheard(each, onExchange)));
  } finally {
    if (sign) await noteSign(gate, place, sign);
  }
}

/** For a listing that nobody asked for, which is logged only if it changes something. The connection must be on. */
export async function fetchListingQuietly(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  source: DescriptionSource,
): Promise<Listing> {
  const place = { connection, endpoint: connection.live };
  const callerKey = callerKeyOf(actor);
  const list: List = (target) =>
    connectors[connection.kind].discover(target, { ...source, lastUrl: connection.discovery?.url });
  if (connection.kind === "api") return fetchDescription(gate, place, callerKey, list);

  try {
    const listing = await listRenewing(gate, place, callerKey, await openTarget(gate, place, callerKey), list);
    await noteSign(gate, place, { kind: "ok" });
    return listing;
  } catch (error) {
    await noteHealth(gate, place, asFailure(error));
    throw error;
  }
}

/** Asks a system what it offers. */
export function fetchListing(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  source: DescriptionSource,
): Promise<Listing> {
  const place = { connection, endpoint: connection.live };
  return logged(gate, { actor, action: "discover", place, detail: { url: source.url?.split("?")[0] } }, () =>
    fetchListingQuietly(gate, actor, connection, source),
  );
}
