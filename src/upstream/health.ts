// Stores what calls show about a login's health. A call that shows nothing new writes nothing. Each change raises the
// organization's revision, so the changes of a system that keeps going up and down are stored at a slower pace.
import { type Health, type HealthSignal, healthAfter, isSameHealth, signalOfError } from "../catalog/health.ts";
import { findLogin, type Login, updateLogin } from "../catalog/logins.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { lockOrganization, whileLocked } from "../identity/organizations.ts";
import { SYSTEM } from "../identity/principal.ts";
import type { Outcome } from "../kinds/target.ts";
import { changeLogger } from "../log/changes.ts";
import { createGrouper } from "../platform/grouper.ts";
import { logger } from "../platform/logger.ts";
import type { Db, Store } from "../platform/store/store.ts";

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

/** A signal, with the number of faults in a row at the time of its call. */
interface Report {
  store: Store;
  resolved: ResolvedConnection;
  signal: HealthSignal;
  faults: number;
}
type Reports = [Report, ...Report[]];

/** The health after these calls, if it differs from the stored one. */
async function findChange(db: Db, reports: Reports) {
  const before = await findLogin(db, reports[0].resolved.login.id);
  if (!before) return undefined;
  const after = reports.reduce<Health>((health, { signal, faults }) => healthAfter(health, signal, faults), before);
  return isSameHealth(before, after) ? undefined : { before, after };
}

function storeChange(reports: Reports, history: History): Promise<void> {
  const [{ store, resolved }] = reports;
  const { connection, endpoint, login } = resolved;
  const { orgId, name } = connection;
  return whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    // Another node may have changed the health meanwhile.
    const change = await findChange(tx, reports);
    if (!change) return;

    const { health, healthReason } = change.after;
    if (!(await updateLogin(tx, login, { health, healthReason }))) return;
    history.changes = Date.now() - history.changedAt > STEADY_MS ? 1 : history.changes + 1;
    history.changedAt = Date.now();
    await lockOrganization(tx, orgId, { raiseRevision: true });
    const detail = { environment: endpoint.environment, health, reason: healthReason };
    if (isWorthLogging(change.before, change.after))
      await changeLogger(tx, orgId, SYSTEM)("connection.health", name, detail);
  });
}

/** Judges by the stored health, because calls that waited long for their answers all remember an earlier one. */
async function storeOrPostpone(reports: Reports): Promise<void> {
  const [{ store, resolved }] = reports;
  const history = historyOf(resolved.login);
  const change = await findChange(store.db, reports);
  if (!change) return;
  const pauseLeft = history.changedAt + FLAPPING_PAUSE_MS - Date.now();
  if (change.before.health === "ok" || history.changes < UNDELAYED_CHANGES || pauseLeft <= 0)
    return storeChange(reports, history);
  if (reports.every(({ signal }) => signal.kind === "answered")) return;
  const saveLater = () =>
    storeChange(reports, history).catch((err) => logger.error({ err }, "A connection's health was not stored"));
  clearTimeout(history.postponed);
  history.postponed = setTimeout(saveLater, pauseLeft).unref();
}

/** Calls that end together make one change between them. */
const reportTogether = createGrouper<Report, Report>(Infinity, async (reports) => {
  await storeOrPostpone(reports);
  return reports;
});

/** Updates the login's health. Does nothing if the login has been replaced since the call began. */
export async function recordSignal(store: Store, resolved: ResolvedConnection, signal: HealthSignal): Promise<void> {
  const { login } = resolved;
  const history = historyOf(login);
  if (signal.kind === "ok") history.faults = 0;
  if (signal.kind === "faulted") history.faults++;
  // An answer such as a 404 does not replace what an earlier call showed.
  if (signal.kind !== "answered") clearTimeout(history.postponed);
  const { faults } = history;
  if (isSameHealth(login, healthAfter(login, signal, faults))) return;
  await reportTogether(`${login.id} ${login.version}`, { store, resolved, signal, faults });
}

/** Updates the login's health from a call's outcome. */
export async function recordHealth(store: Store, resolved: ResolvedConnection, outcome: Outcome): Promise<void> {
  const signal: HealthSignal | undefined =
    outcome.status === "succeeded" ? { kind: "ok" } : signalOfError(outcome.error);
  if (signal) await recordSignal(store, resolved, signal);
}
