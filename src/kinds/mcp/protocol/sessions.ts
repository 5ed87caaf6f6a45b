// Keeps one session for each target, shared by its calls. A write is sent a second time only if the server rejected the
// first attempt because it no longer knew the session.
import type { JsonObject } from "../../../platform/json.ts";
import { publicError } from "../../../platform/logger.ts";
import { isDropped } from "../../api/diagnosis.ts";
import type { Target } from "../../target.ts";
import { NotRun, SessionExpired } from "./faults.ts";
import { negotiate } from "./negotiate.ts";
import { type Call, type Rpc, type Session, waitFor, withDeadline } from "./wire.ts";

const IDLE_MS = 5 * 60_000;
const CLOSE_TIMEOUT_MS = 1000;
/** After one of these statuses, the server may have been replaced by one that speaks another revision. */
const MAY_HAVE_CHANGED = new Set<unknown>([400, 404, 405]);

interface Entry {
  session: Promise<Session>;
  target: Target;
  users: number;
  /** Aborted when this stops being the target's current session. */
  retired: AbortController;
  idle?: NodeJS.Timeout;
}

const sessions = new Map<string, Entry>();

/** Takes a session out of use. Calls in progress continue, and the last of them closes the session. */
async function retire(entry: Entry): Promise<void> {
  if (sessions.get(entry.target.key) === entry) sessions.delete(entry.target.key);
  entry.retired.abort();
  clearTimeout(entry.idle);
  if (entry.users > 0) return;
  const closing = { target: entry.target, signal: AbortSignal.timeout(CLOSE_TIMEOUT_MS) };
  // If the server misses the request to close, it expires the session by itself.
  await waitFor(entry.session, closing)
    .then((session) => session.close?.(closing))
    .catch(() => {});
}

function open(target: Target): Entry {
  const entry: Entry = { session: negotiate(withDeadline(target)), target, users: 0, retired: new AbortController() };
  sessions.set(target.key, entry);
  const end = () => (entry.retired.signal.aborted ? undefined : retire(entry));
  entry.session.then(({ ended }) => ended?.then(end), end);
  return entry;
}

/** Runs `work` with the target's shared session, which is opened if necessary. */
export async function withSession<Result>(
  call: Call,
  work: (session: Session, retired: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const entry = sessions.get(call.target.key) ?? open(call.target);
  entry.target = call.target;
  entry.users++;
  clearTimeout(entry.idle);
  try {
    const session = await waitFor(entry.session, call).catch((error) => {
      throw new NotRun(publicError(error));
    });
    return await work(session, entry.retired.signal);
  } catch (error) {
    if (error instanceof NotRun && MAY_HAVE_CHANGED.has(error.data.status)) void retire(entry);
    throw error;
  } finally {
    entry.users--;
    if (entry.users === 0 && entry.retired.signal.aborted) void retire(entry);
    else if (entry.users === 0) entry.idle = setTimeout(retire, IDLE_MS, entry).unref();
  }
}

/** Sends a request and returns its result. Retries once if the session had expired, or if a read was dropped. */
export function sendRpc(call: Call, rpc: Rpc): Promise<JsonObject> {
  const attempt = () => withSession(call, (session) => session.request(call, rpc));
  return attempt().catch((error) => {
    if (error instanceof SessionExpired || (isDropped(error) && !call.writes)) return attempt();
    throw error;
  });
}

export async function closeSessions(): Promise<void> {
  await Promise.all([...sessions.values()].map(retire));
}
