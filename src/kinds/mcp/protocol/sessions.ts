// One session for each target, shared by its calls. A write is sent a second time only when the server has turned the
// first away for naming a session that it no longer knows.
import type { JsonObject } from "../../../platform/json.ts";
import { publicError } from "../../../platform/logger.ts";
import type { Target } from "../../connector.ts";
import { Expired, isDropped, NotRun } from "./faults.ts";
import { negotiate } from "./negotiate.ts";
import { type Rpc, type Session, type Use, waitFor, withDeadline } from "./wire.ts";

const IDLE_MS = 5 * 60_000;
const FAREWELL_MS = 1000;
/** After one of these the server may have been replaced by one that speaks another revision. */
const MAY_HAVE_CHANGED = new Set<unknown>([400, 404, 405]);

interface Kept {
  session: Promise<Session>;
  target: Target;
  users: number;
  /** Aborted when it is no longer the target's session. */
  retired: AbortController;
  idle?: NodeJS.Timeout;
}

const sessions = new Map<string, Kept>();

/** Calls under way go on, and the last of them closes it. */
async function retire(kept: Kept): Promise<void> {
  if (sessions.get(kept.target.key) === kept) sessions.delete(kept.target.key);
  kept.retired.abort();
  clearTimeout(kept.idle);
  if (kept.users > 0) return;
  const farewell = { target: kept.target, signal: AbortSignal.timeout(FAREWELL_MS) };
  // A server that misses the farewell ends the session by itself.
  await waitFor(kept.session, farewell)
    .then((session) => session.close?.(farewell))
    .catch(() => {});
}

function open(target: Target): Kept {
  const kept: Kept = { session: negotiate(withDeadline(target)), target, users: 0, retired: new AbortController() };
  sessions.set(target.key, kept);
  const end = () => (kept.retired.signal.aborted ? undefined : retire(kept));
  kept.session.then(({ ended }) => ended?.then(end), end);
  return kept;
}

export async function inSession<Result>(
  use: Use,
  work: (session: Session, retired: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const kept = sessions.get(use.target.key) ?? open(use.target);
  kept.target = use.target;
  kept.users++;
  clearTimeout(kept.idle);
  try {
    const session = await waitFor(kept.session, use).catch((error) => {
      throw new NotRun(publicError(error));
    });
    return await work(session, kept.retired.signal);
  } catch (error) {
    if (error instanceof NotRun && MAY_HAVE_CHANGED.has(error.data.status)) void retire(kept);
    throw error;
  } finally {
    kept.users--;
    if (kept.users === 0 && kept.retired.signal.aborted) void retire(kept);
    else if (kept.users === 0) kept.idle = setTimeout(retire, IDLE_MS, kept).unref();
  }
}

export function ask(use: Use, rpc: Rpc): Promise<JsonObject> {
  const attempt = () => inSession(use, (session) => session.request(use, rpc));
  return attempt().catch((error) => {
    if (error instanceof Expired || (isDropped(error) && !use.writes)) return attempt();
    throw error;
  });
}

export async function closeSessions(): Promise<void> {
  await Promise.all([...sessions.values()].map(retire));
}
