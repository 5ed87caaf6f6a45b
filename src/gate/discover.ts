import type { Connection } from "../catalog/connections.ts";
import type { DescriptionSource, Listing } from "../connectors/connector.ts";
import type { Actor } from "../identity/principal.ts";
import { connectors } from "../integrations/registry.ts";
import { callerKeyOf } from "../writes/write.ts";
import type { Gate } from "./gate.ts";
import { logged } from "./own-calls.ts";
import { asFailure, noteHealth, renewedAfter } from "./reach.ts";
import { openTarget } from "./target.ts";

/** For a listing that nobody asked for, which is logged only if it changes something. The connection must be on. */
export async function fetchListingQuietly(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  source: DescriptionSource,
): Promise<Listing> {
  const place = { connection, endpoint: connection.live };
  const callerKey = callerKeyOf(actor);
  const { discover } = connectors[connection.kind];
  const full = { ...source, lastUrl: connection.discovery?.url };
  // An API's description is often public, or elsewhere, so it neither needs a sign-in nor says anything of the system's health.
  const separate = connection.kind === "api";

  async function withoutToken(error: unknown) {
    const failure = asFailure(error);
    if (!separate || failure.error.code !== "needs_sign_in") throw error;
    await noteHealth(gate, place, failure);
    const endpoint = { ...place.endpoint, health: "needs_sign_in" as const };
    return openTarget(gate, { connection, endpoint }, callerKey, { unsigned: true });
  }

  async function attempt() {
    const target = await openTarget(gate, place, callerKey, { unsigned: separate }).catch(withoutToken);
    return discover(target, full).catch(async (error) => {
      const renewed = await renewedAfter(gate, place, callerKey, target, asFailure(error));
      if (!renewed) throw error;
      return discover(renewed, full);
    });
  }

  if (separate) return attempt();
  const listing = await attempt().catch(async (error) => {
    await noteHealth(gate, place, asFailure(error));
    throw error;
  });
  await noteHealth(gate, place, { status: "succeeded", output: null });
  return listing;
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
