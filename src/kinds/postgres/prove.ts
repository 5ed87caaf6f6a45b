// A proof checks privileges first, and its transaction is always rolled back.
import type { Outcome, Success, Target } from "../connector.ts";
import type { SqlRequest } from "../requests.ts";
import { grantsFor, requirePrivileges, withGrants } from "./privileges/grants.ts";
import { survey } from "./privileges/survey.ts";
import { limited, outputOf } from "./rows.ts";
import { CHECK_DEFERRED, read, rowCountOf } from "./send.ts";
import { failed } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";

/** nextval and setval lock their sequence until the transaction ends, wherever they were called from. */
const SEQUENCES_USED = `SELECT DISTINCT c.oid::regclass::text FROM pg_locks JOIN pg_class c ON c.oid = relation
  WHERE pid = pg_backend_pid() AND relkind = 'S' AND mode = 'RowExclusiveLock' ORDER BY 1`;

async function tryWrite(session: Session, request: SqlRequest): Promise<Omit<Success, "status">> {
  const steps = [limited(session, request), CHECK_DEFERRED, { sql: SEQUENCES_USED }];
  const [answer, , used] = await session.rolledBack("write", steps);
  const count = rowCountOf(answer);
  const touched = count === undefined ? "" : ` It would have changed ${count} ${count === 1 ? "row" : "rows"}.`;
  const sequences = session.target.redact.text(used?.rows.join(", ") ?? "");
  const notes = [`The statement was rolled back, so rows are unchanged.${touched}`];
  if (sequences) notes.push(`A sequence may have advanced, which PostgreSQL never rolls back: ${sequences}.`);
  return { output: await outputOf(session, answer), notes };
}

export function prove(request: SqlRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  return withSession(target, async (session): Promise<Outcome> => {
    const found = await survey(session, request.sql);
    await requirePrivileges(session, request, found);
    try {
      const result = effect === "read" ? { output: await read(session, request) } : await tryWrite(session, request);
      const grants = grantsFor(target, found);
      if (grants.length === 0) return { status: "succeeded", ...result };
      const warning = `With other input it may also need: ${grants.join(" ")}`;
      return { status: "succeeded", ...result, notes: [...(result.notes ?? []), warning] };
    } catch (error) {
      throw await withGrants(error, session, request.sql);
    }
  }).catch((error) => failed(error, target));
}
