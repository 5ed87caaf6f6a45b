// Stores what calls show about a login's health. A call that shows nothing new writes nothing. Each change raises the
// organization's revision, so the changes of a system that keeps going up and down are stored at a slower pace.
import { type Health, type HealthSignal, healthAfter, isSameHealth, signalOfError } from "../catalog/health.ts";
import { findLogin, type Login, updateLogin } from "../catalog/logins.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { lockOrganization, whileLocked } from "../identity/organizations.ts";
import { SYSTEM } from "../identity/principal.ts";
import type { Outcome } from "../kinds/target.ts";
import { changeLogger } from "../log/changes.ts";
import { logger } from "../platform/logger.ts";
import type { Store } from "../platform/store/store.ts";

/** This many changes are stored without delay. The count starts again once the health has been steady for `STEADY_MS`. */
const UNDELAYED_CHANGES = 20;
const STEADY_MS = 60_000;
/** After that many, a health other than `ok` stays for this long before the next change is stored. */
export const FLAPPING_PAUSE_MS = 10_000;

/** What this node has recently seen of one version of a login. */
interface History {
  version: number;
  faults: number;
  changes: number;
  changedAt: number;
  /** Stores the newest signal when the pause is over. */
  postponed?: NodeJS.Timeout;
}

const historyByLogin = new Map<string, History>();

function historyOf({ id, version }: Login): History {
  const known = historyByLogin.get(id);
  const history = known?.version === version ? known : { version, faults: 0, changes: 0, changedAt: 0 };
  historyByLogin.set(id, history);
  return history;
}

/** The first working call, and a new reason for the same health, need no entry: the log has the call itself. */
const isWorthLogging = ({ health: before }: Health, { health: after }: Health) =>
  after !== before && !(before === "unchecked" && after === "ok");

function storeSignal(
  store: Store,
  { connection, endpoint, login }: ResolvedConnection,
  signal: HealthSignal,
  history: History,
) {
  const { orgId, name } = connection;
  return whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    // Concurrent calls all saw the same earlier health, and only the first of them changes it.
    const before = await findLogin(tx, login.id);
    const after = before && healthAfter(before, signal, history.faults);
    if (!after || isSameHealth(before, after)) return;

    const { health, healthReason } = after;
    if (!(await updateLogin(tx, login, { health, healthReason }))) return;
    history.changes = Date.now() - history.changedAt > STEADY_MS ? 1 : history.changes + 1;
    history.changedAt = Date.now();
    await lockOrganization(tx, orgId, { raiseRevision: true });
    const detail = { environment: endpoint.environment, health, reason: healthReason };
    if (isWorthLogging(before, after)) await changeLogger(tx, orgId, SYSTEM)("connection.health", name, detail);
  });
}

/** Updates the login's health. Does nothing if the login has been replaced since the call began. */
export async function recordSignal(store: Store, resolved: ResolvedConnection, signal: HealthSignal): Promise<void> {
  const { login } = resolved;
  const history = historyOf(login);
  if (signal.kind === "ok") history.faults = 0;
  if (signal.kind === "faulted") history.faults++;
  // An answer such as a 404 does not replace what an earlier call showed.
  if (signal.kind !== "answered") clearTimeout(history.postponed);
  if (isSameHealth(login, healthAfter(login, signal, history.faults))) return;

  const save = () => storeSignal(store, resolved, signal, history);
  const pauseLeft = history.changedAt + FLAPPING_PAUSE_MS - Date.now();
  if (login.health === "ok" || history.changes < UNDELAYED_CHANGES || pauseLeft <= 0) return save();
  if (signal.kind === "answered") return;
  const saveLater = () => save().catch((err) => logger.error({ err }, "A connection's health was not stored"));
  history.postponed = setTimeout(saveLater, pauseLeft).unref();
}

/** Updates the login's health from a call's outcome. */
export async function recordHealth(store: Store, resolved: ResolvedConnection, outcome: Outcome): Promise<void> {
  const signal: HealthSignal | undefined =
    outcome.status === "succeeded" ? { kind: "ok" } : signalOfError(outcome.error);
  if (signal) await recordSignal(store, resolved, signal);
}
