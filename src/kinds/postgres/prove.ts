// A proof checks privileges first, then runs the statement in a transaction that is always rolled back.

import type { SqlRequest } from "../requests.ts";
import type { Outcome, Success, Target } from "../target.ts";
import { explainDenial, grantStatements, requirePrivileges } from "./privileges/grants.ts";
import { survey } from "./privileges/survey.ts";
import { rowsToJson, withRowLimit } from "./rows.ts";
import { CHECK_DEFERRED, changedRowCount, runRead } from "./send.ts";
import { failedOutcome } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";

/**
 * Lists the sequences used. nextval and setval lock a sequence until the transaction ends, wherever they are called.
 */
const SEQUENCES_USED = `SELECT DISTINCT c.oid::regclass::text FROM pg_locks JOIN pg_class c ON c.oid = relation
  WHERE pid = pg_backend_pid() AND relkind = 'S' AND mode = 'RowExclusiveLock' ORDER BY 1`;

async function tryWrite(session: Session, request: SqlRequest): Promise<Omit<Success, "status">> {
  const steps = [withRowLimit(session, request), CHECK_DEFERRED, { sql: SEQUENCES_USED }];
  const [answer, , used] = await session.rolledBack("write", steps);
  const count = changedRowCount(answer);
  const touched = count === undefined ? "" : ` It would have changed ${count} ${count === 1 ? "row" : "rows"}.`;
  const sequences = session.target.redact.text(used?.rows.join(", ") ?? "");
  const notes = [`The statement was rolled back, so rows are unchanged.${touched}`];
  if (sequences) notes.push(`A sequence may have advanced, which PostgreSQL never rolls back: ${sequences}.`);
  return { ...(await rowsToJson(session, answer)), notes };
}

/** Runs a statement without changing any row. Fails with the GRANT statements if the role lacks privileges. */
export function prove(request: SqlRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  return withSession(target, async (session): Promise<Outcome> => {
    const found = await survey(session, request.sql);
    await requirePrivileges(session, request, found);
    try {
      const result: Omit<Success, "status"> =
        effect === "read" ? await runRead(session, request) : await tryWrite(session, request);
      const grants = grantStatements(target, found);
      if (grants.length === 0) return { status: "succeeded", ...result };
      const warning = `With other input it may also need: ${grants.join(" ")}`;
      return { status: "succeeded", ...result, notes: [...(result.notes ?? []), warning] };
    } catch (error) {
      throw await explainDenial(error, session, request.sql);
    }
  }).catch((error) => failedOutcome(error, target));
}
