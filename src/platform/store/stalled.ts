// Finds the transactions that a frozen or cut-off node has left open, so that its locks hold up no other node.
import { z } from "zod";
import { LABEL_PATTERN, type SessionPool } from "./sessions.ts";

const activitySchema = z.object({
  pid: z.number(),
  nodeId: z.string(),
  sessionId: z.number(),
  /** `Client` if PostgreSQL waits for the node to send or to read, and `Lock` if it waits for another transaction. */
  waitsFor: z.string().nullable(),
  /** The time since the session's last statement began or ended. */
  quietMs: z.number(),
  blockedBy: z.array(z.number()),
});

/** What PostgreSQL says of one open transaction of a server. */
export type Activity = z.infer<typeof activitySchema>;

// The label is in the statement's text, because a pooler hides everything else that could tell nodes apart.
const OPEN_TRANSACTIONS = `
  select pid, label[1] as "nodeId", label[2]::float8 as "sessionId",
    case when state = 'active' then wait_event_type else 'Client' end as "waitsFor",
    extract(epoch from now() - state_change)::float8 * 1000 as "quietMs",
    case when wait_event_type = 'Lock' then pg_blocking_pids(pid) else '{}' end as "blockedBy"
  from pg_stat_activity, regexp_match(query, $1) as label
  where datname = current_database() and usename = session_user and xact_start is not null and label is not null`;

export const readActivity = async (pool: SessionPool): Promise<Activity[]> =>
  z.array(activitySchema).parse((await pool.query(OPEN_TRANSACTIONS, [LABEL_PATTERN])).rows);

interface Observer {
  nodeId: string;
  /** The observing node's open sessions, by id. */
  open: ReadonlyMap<number, unknown>;
  silenceMs: number;
  abandonedAfterMs: number;
}

/**
 * Picks the transactions to end. A node that is only busy cannot be told from a frozen one. So until a transaction
 * counts as abandoned, it is ended only if another node is waiting for it.
 */
export function findStalled(all: Activity[], { nodeId, open, silenceMs, abandonedAfterMs }: Observer): Activity[] {
  const [own, others] = [all.filter((each) => each.nodeId === nodeId), all.filter((each) => each.nodeId !== nodeId)];
  const blockers = new Set(all.flatMap(({ blockedBy }) => blockedBy));
  const isKeptWaiting = own.some(({ waitsFor }) => waitsFor === "Lock");
  const silent = others.filter(
    ({ pid, waitsFor, quietMs }) =>
      waitsFor === "Client" && quietMs >= (isKeptWaiting && blockers.has(pid) ? silenceMs : abandonedAfterMs),
  );
  // Each of a frozen node's waiting transactions would get the lock in turn, and hold it just as long.
  const queued = others.filter(
    (each) =>
      each.waitsFor === "Lock" && each.quietMs >= silenceMs / 2 && silent.some(({ nodeId }) => nodeId === each.nodeId),
  );
  const dropped = own.filter(({ sessionId }) => !open.has(sessionId));
  return [...queued, ...silent, ...dropped];
}

/** PostgreSQL rolls these transactions back. A pooler may have lent a session on meanwhile, so the label is checked. */
export async function endTransactions(pool: SessionPool, stalled: Activity[]): Promise<void> {
  await pool.query(
    `select pg_terminate_backend(pid) from pg_stat_activity, regexp_match(query, $1) as label
     where concat_ws(' ', pid, label[1], label[2]) = any($2) and xact_start is not null`,
    [LABEL_PATTERN, stalled.map(({ pid, nodeId, sessionId }) => `${pid} ${nodeId} ${sessionId}`)],
  );
}
