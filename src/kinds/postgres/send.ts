// A read runs in a read-only transaction that is always rolled back. A write takes effect only by its COMMIT, which is
// sent once, after its result has been read whole: any failure before that is known to have changed no row.
import { CountersignError } from "../../platform/errors.ts";
import type { Outcome, Target } from "../connector.ts";
import type { SqlRequest } from "../requests.ts";
import { withGrants } from "./privileges/grants.ts";
import { limited, outputOf } from "./rows.ts";
import type { Answer, Step } from "./session/exchange.ts";
import { failed, hasState, statementFailure } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";

/** Deferred constraints and triggers would otherwise run at COMMIT, which a proof never reaches and no time limit covers. */
export const CHECK_DEFERRED: Step = { sql: "SET CONSTRAINTS ALL IMMEDIATE" };

export async function read(session: Session, request: SqlRequest): Promise<unknown> {
  const [answer, transactionId] = await session.rolledBack("read", [
    limited(session, request),
    { sql: "SELECT pg_catalog.txid_current_if_assigned()" },
  ]);
  // Older servers let a read-only transaction change large objects, or a function switch read-only off.
  if (transactionId?.rows[0]?.[0]) {
    throw new CountersignError(
      "upstream_failed",
      "The statement wrote, but ran as a read, so it was rolled back. If it is meant to write, give it a write's class.",
      { cause: "read_only" },
    );
  }
  return outputOf(session, answer);
}

/** A statement that writes inside a function or a WITH has no count: PostgreSQL reports only the rows that it returned. */
export function rowCountOf(answer: Answer | undefined): number | undefined {
  const [, count] = /^(?:INSERT \d+|UPDATE|DELETE|MERGE) (\d+)$/.exec(answer?.tag ?? "") ?? [];
  return count === undefined ? undefined : Number(count);
}

const NO_COUNT =
  "PostgreSQL does not say how many rows a WITH or a function changed, so this may have changed none. Its answer is all that is known.";

async function write(session: Session, request: SqlRequest): Promise<Outcome> {
  const [answer] = await session.begin([limited(session, request), CHECK_DEFERRED]);
  const output = await outputOf(session, answer);
  try {
    await session.commit();
    const rowCount = rowCountOf(answer);
    return { status: "succeeded", output, rowCount, ...(rowCount === undefined && { notes: [NO_COUNT] }) };
  } catch (error) {
    // These say that the transaction was rolled back. Any other may have come after it was committed.
    if (hasState(error, /^(40001|40P01|23)/)) throw error;
    const message = "The database did not confirm the COMMIT, so the write may or may not have taken effect.";
    const { data } = statementFailure(error, session.target);
    return { status: "unknown", error: new CountersignError("upstream_failed", message, data) };
  }
}

export function send(request: SqlRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  const run = async (session: Session): Promise<Outcome> =>
    effect === "read" ? { status: "succeeded", output: await read(session, request) } : write(session, request);
  return withSession(target, (session) =>
    run(session).catch(async (error) => Promise.reject(await withGrants(error, session, request.sql))),
  ).catch((error) => failed(error, target));
}
