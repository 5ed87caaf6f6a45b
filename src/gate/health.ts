// Stores what calls show of an endpoint's health. A call that shows nothing new writes nothing. A change raises the
// organization's revision, so a system that keeps going up and down has its changes stored at a slower pace.
import { findEndpoint, updateEndpoint } from "../catalog/endpoints.ts";
import { type Health, healthAfter, isSameHealth, type Sign } from "../catalog/health.ts";
import { lockOrganization, whileLocked } from "../identity/organizations.ts";
import { SYSTEM } from "../identity/principal.ts";
import { appendEntries } from "../log/entries.ts";
import type { JsonObject } from "../platform/json.ts";
import { logger } from "../platform/logger.ts";
import type { Db } from "../platform/store/store.ts";
import type { Gate } from "./gate.ts";
import type { Place } from "./target.ts";

/** This many changes are stored at once, until the health has stayed the same for `CALM_MS`. */
const PROMPT_CHANGES = 20;
const CALM_MS = 60_000;
/** After those, a health that is not `ok` is kept for this long before the next change is stored. */
export const PAUSE_MS = 10_000;

/** What this node has lately seen of one endpoint, with the login that it has now. */
interface Recent {
  loginVersion: number;
  faults: number;
  changes: number;
  changedAt: number;
  /** Stores the newest sign when the pause is over. */
  postponed?: NodeJS.Timeout;
}

const recentByEndpoint = new Map<string, Recent>();

function recentOf({ endpoint: { id, loginVersion } }: Place): Recent {
  const known = recentByEndpoint.get(id);
  if (known?.loginVersion === loginVersion) return known;
  const recent = { loginVersion, faults: 0, changes: 0, changedAt: 0 };
  recentByEndpoint.set(id, recent);
  return recent;
}

export const logEndpointChange = (tx: Db, { connection, endpoint }: Place, action: string, detail: JsonObject) =>
  appendEntries(tx, [
    {
      orgId: connection.orgId,
      kind: "change",
      action,
      actor: SYSTEM,
      subject: connection.name,
      outcome: "done",
      detail: { environment: endpoint.environment, ...detail },
    },
  ]);

/** A first call that works, and a new reason for the same health, are no news: the log has the call itself. */
const isNews = ({ health: before }: Health, { health: after }: Health) =>
  after !== before && !(before === "unchecked" && after === "ok");

function storeSign(gate: Gate, place: Place, sign: Sign, recent: Recent): Promise<void> {
  const { orgId } = place.connection;
  return whileLocked(gate.store, orgId, { raiseRevision: false }, async (tx) => {
    // Calls that ran side by side all saw the same earlier health, and only the first of them changes it.
    const before = await findEndpoint(tx, place.endpoint.id);
    const after = before && healthAfter(before, sign, recent.faults);
    if (!after || isSameHealth(before, after)) return;

    const { health, healthReason } = after;
    if (!(await updateEndpoint(tx, place.endpoint, { health, healthReason }))) return;
    recent.changes = Date.now() - recent.changedAt > CALM_MS ? 1 : recent.changes + 1;
    recent.changedAt = Date.now();
    await lockOrganization(tx, orgId, { raiseRevision: true });
    if (isNews(before, after))
      await logEndpointChange(tx, place, "connection.health", { health, reason: healthReason });
  });
}

/** Does nothing if the endpoint has had a new address or credential since the call began. */
export async function noteSign(gate: Gate, place: Place, sign: Sign): Promise<void> {
  const { endpoint } = place;
  const recent = recentOf(place);
  if (sign.kind === "ok") recent.faults = 0;
  if (sign.kind === "faulted") recent.faults++;
  // A mere answer does not take back what an earlier call showed.
  if (sign.kind !== "answered") clearTimeout(recent.postponed);
  if (isSameHealth(endpoint, healthAfter(endpoint, sign, recent.faults))) return;

  const pauseLeft = recent.changedAt + PAUSE_MS - Date.now();
  if (endpoint.health === "ok" || recent.changes < PROMPT_CHANGES || pauseLeft <= 0)
    return storeSign(gate, place, sign, recent);
  if (sign.kind === "answered") return;
  const storeLater = () =>
    storeSign(gate, place, sign, recent).catch((err) => logger.error({ err }, "A connection's health was not stored"));
  recent.postponed = setTimeout(storeLater, pauseLeft).unref();
}
