// A read runs in a read-only transaction that is always rolled back. A write takes effect only through its COMMIT,
// which is sent once, after the whole result has been read. So any earlier failure is known to have changed no row.

import { CountersignError } from "../../platform/errors.ts";
import { megabytes } from "../../platform/limits.ts";
import { UNMETERED } from "../../platform/meter.ts";
import { upstreamError } from "../api/diagnosis.ts";
import type { SqlRequest } from "../requests.ts";
import type { Outcome, Target } from "../target.ts";
import { explainDenial } from "./privileges/grants.ts";
import { type Rows, rowsToJson, withRowLimit } from "./rows.ts";
import type { Bounds, Step, StepResult } from "./session/exchange.ts";
import { failedOutcome, hasState, statementFailure } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";

/** Runs deferred constraints and triggers early. A proof never reaches COMMIT, and no time limit covers COMMIT. */
export const CHECK_DEFERRED: Step = { sql: "SET CONSTRAINTS ALL IMMEDIATE" };

/** Runs a statement read-only and returns its rows. Throws if the statement managed to write. */
export async function runRead(session: Session, request: SqlRequest): Promise<Rows> {
  const [answer, transactionId] = await session.rolledBack("read", [
    withRowLimit(session, request),
    { sql: "SELECT pg_catalog.txid_current_if_assigned()" },
  ]);
  // Older servers let a read-only transaction change large objects, and let a function turn read-only mode off.
  if (transactionId?.rows[0]?.[0]) {
    throw upstreamError(
      "read_only",
      "The statement wrote, but ran as a read, so it was rolled back. If it is meant to write, give it a write's class.",
    );
  }
  return rowsToJson(session, answer);
}

/**
 * Returns how many rows a statement changed. PostgreSQL gives no such count for a write inside a function or a WITH.
 */
export function changedRowCount(answer: StepResult | undefined): number | undefined {
  const [, count] = /^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)$/.exec(answer?.tag ?? "") ?? [];
  return count === undefined ? undefined : Number(count);
}

const NO_COUNT =
  "PostgreSQL does not say how many rows a WITH or a function changed, so this write may have changed none. Check the rows that it returned.";

async function runWrite(session: Session, request: SqlRequest): Promise<Outcome> {
  const [answer] = await session.begin([withRowLimit(session, request), CHECK_DEFERRED]);
  const { output } = await rowsToJson(session, answer);
  await session.target.permit?.confirm();
  try {
    await session.commit();
    const rowCount = changedRowCount(answer);
    return { status: "succeeded", output, rowCount, ...(rowCount === undefined && { notes: [NO_COUNT] }) };
  } catch (error) {
    // These states mean that the transaction was rolled back. Any other error may have come after the commit.
    if (hasState(error, /^(40001|40P01|23)/)) throw error;
    const message = "The database did not confirm the COMMIT, so the write may or may not have taken effect.";
    const { data } = statementFailure(error, session.target);
    return { status: "unknown", error: new CountersignError("upstream_failed", message, data) };
  }
}

const NO_ROOM = new CountersignError("unavailable", "Countersign has no room for this result yet.");

/**
 * Runs a read within the node's budget. A result that finds no room is abandoned, and the read runs again once there is
 * room for any result. To wait half-way would keep a session from other calls, and a transaction open in the database.
 */
async function withinBudget(
  { limits, meter = UNMETERED }: Target,
  read: (onSize: Bounds["onSize"]) => Promise<Outcome>,
) {
  const limit = megabytes(limits.responseMb);
  const room = meter.openRoom(limit);
  let size = 0;
  function onSize(bytes: number) {
    size = Math.max(size, bytes);
    return room.tryFit(bytes) ? undefined : NO_ROOM;
  }
  try {
    return await read(onSize);
  } catch (error) {
    if (error !== NO_ROOM) throw error;
    await room.fit(limit, true);
    return await read(onSize);
  } finally {
    room.settle(size);
  }
}

/** Runs a statement and returns the outcome. A write runs only once. Never throws. */
export function send(request: SqlRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  const run = async (session: Session): Promise<Outcome> =>
    effect === "read" ? { status: "succeeded", ...(await runRead(session, request)) } : runWrite(session, request);
  const explained = (session: Session) =>
    run(session).catch(async (error) => Promise.reject(await explainDenial(error, session, request.sql)));
  const attempt = (onSize?: Bounds["onSize"]) => withSession(target, explained, onSize);
  return (effect === "read" ? withinBudget(target, attempt) : attempt()).catch((error) => failedOutcome(error, target));
}
