// A server never waits long for a session that has gone silent, or for a node that has frozen. A statement may still
// take as long as it needs: the watchdog asks PostgreSQL, on a session of its own, which statements are being worked on.
import { messageOf } from "../errors.ts";
import { logger } from "../logger.ts";
import { connectionSettings } from "./postgres-url.ts";
import { createSessionPool, declareSilence, type Session, type StoreSessions } from "./sessions.ts";
import { type Activity, endTransactions, findStalled, readActivity } from "./stalled.ts";

/** Silence is counted in checks, not by the clock, so a time in which this process did not run counts only once. */
const CHECKS_PER_SILENCE = 5;
/** A transaction that nobody waits for is left alone for this many times the limit on silence. */
const ABANDONED_AFTER = 6;
/** Nothing is heard while a statement is uploaded, so a large one gets one more check for each of these. */
const UPLOAD_BYTES_PER_CHECK = 512 * 1024;

/** Counts one more check for the session's statement, and returns whether it has now been silent for too long. */
const hasGoneSilent = (session: Session): boolean =>
  session.isWaiting && ++session.quietChecks > CHECKS_PER_SILENCE + session.unsentBytes() / UPLOAD_BYTES_PER_CHECK;

/** Starts watching a server's sessions. Returns the function that stops it. */
export function startWatchdog(sessions: StoreSessions, silenceSeconds: number): () => Promise<void> {
  const silenceMs = Math.ceil(silenceSeconds * 1000);
  const abandonedAfterMs = silenceMs * ABANDONED_AFTER;
  sessions.abandonedAfterMs = abandonedAfterMs;
  const pool = createSessionPool(sessions, { ...connectionSettings(sessions.url), max: 1 }, { isWatchdog: true });
  let isAsking = false;
  let lastFailure: string | undefined;

  function noteWork(activity: Activity[]) {
    const own = activity.filter(({ nodeId }) => nodeId === sessions.nodeId);
    const working = new Set(own.filter(({ waitsFor }) => waitsFor !== "Client").map(({ sessionId }) => sessionId));
    // The watchdog's own statement is always listed, unless `track_activities` is off and nothing can be known.
    for (const session of sessions.open.values())
      if (working.has(session.id) || own.length === 0) session.quietChecks = 0;
  }

  async function ask() {
    const activity = await readActivity(pool);
    lastFailure = undefined;
    noteWork(activity);
    const stalled = findStalled(activity, { ...sessions, silenceMs, abandonedAfterMs });
    if (stalled.length === 0) return;
    logger.warn(`Ending ${stalled.length} of the store's transactions, because their node has gone silent.`);
    await endTransactions(pool, stalled);
  }

  function report(error: unknown) {
    if (messageOf(error) !== lastFailure) logger.warn(messageOf(error));
    lastFailure = messageOf(error);
  }

  async function check() {
    const all = [...sessions.open.values()];
    const silent = all.filter(hasGoneSilent);
    // After a failover the idle sessions are dead too, and each would keep one more call waiting.
    const idle = silent.length > 0 ? all.filter(({ isLent }) => !isLent) : [];
    for (const session of [...silent, ...idle]) session.drop(`Nothing was heard for ${silenceSeconds} s.`);
    if (++sessions.quietChecks > CHECKS_PER_SILENCE) declareSilence(sessions);

    if (isAsking) return;
    isAsking = true;
    await ask().catch(report);
    isAsking = false;
  }

  const timer = setInterval(check, silenceMs / CHECKS_PER_SILENCE).unref();
  return async () => {
    clearInterval(timer);
    // Nothing would end a wait for a silent session now.
    for (const session of sessions.open.values()) if (session.isWaiting) session.drop("The server is stopping.");
    await pool.end();
  };
}
