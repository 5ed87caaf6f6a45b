// The sessions that a process has with PostgreSQL. A session that is lost fails its statement with `StoreUnavailable`,
// and is never used again. No statement is ever retried.
import { randomBytes } from "node:crypto";
import { DatabaseError, Pool, type PoolClient, type PoolConfig, type QueryResult } from "pg";
import { logger } from "../logger.ts";
import { StoreUnavailable } from "./unavailable.ts";

/** SQLSTATEs of a broken connection, a server that is stopping or ended the session, and a primary that was demoted. */
const SESSION_ENDED = /^(08|57P|25P03|25006)/;

/** A pooler gives all its failures the code 08P01. From PostgreSQL, which names its routine, it means a faulty statement. */
const hasEndedSession = (error: unknown): error is DatabaseError =>
  error instanceof DatabaseError && SESSION_ENDED.test(error.code ?? "") && !(error.code === "08P01" && error.routine);

/** Matches the comment that begins each statement of a server, and captures the ids of its node and its session. */
export const LABEL_PATTERN = String.raw`^/\* countersign (\w+) (\d+) \*/`;

export interface Session {
  id: number;
  isLent: boolean;
  /** Whether a statement awaits its answer. */
  isWaiting: boolean;
  /** How many of the watchdog's checks have passed since anything was heard of that statement. */
  quietChecks: number;
  unsentBytes(): number;
  /** If `text` has several statements, the result has the rows of them all. */
  query(text: string, values?: readonly unknown[]): Promise<QueryResult>;
  release(options?: { discard: boolean }): void;
  /** Closes the session at once, which fails its statement. */
  drop(reason: string): void;
}

/** All the sessions of one process, in whichever pool. */
export interface StoreSessions {
  url: string;
  nodeId: string;
  open: Map<number, Session>;
  /** Set once a watchdog runs: how long PostgreSQL lets a transaction wait for this process. */
  abandonedAfterMs: number | undefined;
  /** How many of the watchdog's checks have passed since any session was heard. */
  quietChecks: number;
  /** While this is true, asking for a session fails at once. */
  isStoreSilent: boolean;
  /** Those who wait for a session, each by the function that fails its wait. */
  queued: Set<(error: Error) => void>;
}

export const createStoreSessions = (url: string): StoreSessions => ({
  url,
  nodeId: randomBytes(6).toString("hex"),
  open: new Map(),
  abandonedAfterMs: undefined,
  quietChecks: 0,
  isStoreSilent: false,
  queued: new Set(),
});

const silence = () => new StoreUnavailable("It has been silent for some seconds.");

/** Fails every wait for a session, now and until the store is heard again. */
export function declareSilence(sessions: StoreSessions): void {
  sessions.isStoreSilent = true;
  for (const fail of sessions.queued) fail(silence());
  sessions.queued.clear();
}

let lastId = 0;

function trackSession(sessions: StoreSessions, client: PoolClient): Session {
  const id = ++lastId;
  const { stream } = client.connection;
  const label = `/* countersign ${sessions.nodeId} ${id} */ `;
  let lostTo: Error | undefined;

  function lose(error: Error) {
    if (!lostTo && session.isLent) logger.warn(`A session of the store was lost: ${error.message}`);
    lostTo ??= error;
  }
  client.on("error", lose).on("end", () => sessions.open.delete(id));

  const session: Session = {
    id,
    isLent: false,
    isWaiting: false,
    quietChecks: 0,
    unsentBytes: () => stream.writableLength,
    async query(text, values = []) {
      if (lostTo) throw new StoreUnavailable(lostTo);
      session.isWaiting = true;
      session.quietChecks = 0;
      try {
        // Only a server's statements are labelled, so no watchdog ends an upgrade, a backup or a restore.
        const result = await client.query(sessions.abandonedAfterMs ? label + text : text, [...values]);
        return Array.isArray(result) ? { ...result.at(-1), rows: result.flatMap(({ rows }) => rows) } : result;
      } catch (error) {
        if (hasEndedSession(error)) lose(error);
        throw lostTo ? new StoreUnavailable(lostTo) : error;
      } finally {
        session.isWaiting = false;
      }
    },
    release(options) {
      session.isLent = false;
      client.release(options?.discard || lostTo !== undefined);
    },
    drop: (reason) => void stream.destroy(new Error(reason)),
  };
  stream.on("data", () => {
    sessions.isStoreSilent = false;
    sessions.quietChecks = 0;
    session.quietChecks = 0;
  });
  sessions.open.set(id, session);
  return session;
}

export type SessionPool = ReturnType<typeof createSessionPool>;

/** With `isWatchdog`, the pool keeps trying a store that is silent. */
export function createSessionPool(sessions: StoreSessions, config: PoolConfig, { isWatchdog = false } = {}) {
  // The pool repeats the errors of its idle sessions. Without a listener, they would end the process.
  const pool = new Pool(config).on("error", () => {});
  const tracked = new WeakMap<PoolClient, Session>();

  function lend(client: PoolClient): Session {
    const session = tracked.get(client) ?? trackSession(sessions, client);
    tracked.set(client, session);
    session.isLent = true;
    return session;
  }

  const acquire = () =>
    new Promise<Session>((resolve, reject) => {
      if (sessions.isStoreSilent && !isWatchdog) throw silence();
      if (!isWatchdog) sessions.queued.add(reject);
      pool.connect((error, client) => {
        const isWanted = isWatchdog || sessions.queued.delete(reject);
        if (!client) reject(new StoreUnavailable(error));
        else if (isWanted) resolve(lend(client));
        else lend(client).release();
      });
    });

  return {
    acquire,
    /** Runs statements on any session. After an error the session is closed, since they may have begun a transaction. */
    async query(text: string, values?: readonly unknown[]): Promise<QueryResult> {
      const session = await acquire();
      let discard = true;
      try {
        const result = await session.query(text, values);
        discard = false;
        return result;
      } finally {
        session.release({ discard });
      }
    },
    end: () => pool.end(),
  };
}
