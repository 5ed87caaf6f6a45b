// Turns missing privileges into GRANT statements. The survey predicts what a statement needs, and the server confirms
// that something is missing, so an admin is never asked for a privilege that the statement can run without.
import { z } from "zod";
import type { SqlRequest } from "../../requests.ts";
import type { Target } from "../../target.ts";
import { hasState, missingPrivilege } from "../session/failures.ts";
import type { Session } from "../session/session.ts";
import { type Survey, survey } from "./survey.ts";

const DENIED = /^42501/;
/** Also matches "does not exist": objects are invisible in a schema on the search path that the role may not use. */
const DENIED_OR_HIDDEN = /^42(501|P01|883)/;

const ORDER = ["SCHEMA", "TABLE", "SEQUENCE", "FUNCTION", "PROCEDURE"];

/** Returns one GRANT statement for each object on which the survey found a privilege missing. */
export function grantStatements(target: Target, { role, lacks }: Survey): string[] {
  const sorted = lacks.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  return [...Map.groupBy(sorted, ({ kind, object }) => `${kind} ${object}`)].map(([on, ofObject]) => {
    const privileges = [...Map.groupBy(ofObject, ({ privilege }) => privilege)].map(([privilege, same]) => {
      const columns = new Set(same.map(({ column }) => column));
      return columns.has(undefined) ? privilege : `${privilege} (${[...columns].join(", ")})`;
    });
    return target.redact.text(`GRANT ${privileges.join(", ")} ON ${on} TO ${role};`);
  });
}

/**
 * Throws `missing_privilege` if the role cannot run the statement. EXPLAIN makes the server check schemas, tables,
 * columns and functions without running anything. EXPLAIN does not check sequences.
 */
export async function requirePrivileges(session: Session, { sql, values }: SqlRequest, found: Survey): Promise<void> {
  if (found.lacks.length === 0) return;
  const denied =
    found.lacks.some(({ kind, certain }) => kind === "SEQUENCE" && certain) ||
    (await session.rolledBack("read", [{ sql: `EXPLAIN ${sql}`, values }]).then(
      () => false,
      (error) => hasState(error, DENIED_OR_HIDDEN),
    ));
  if (denied) throw missingPrivilege(grantStatements(session.target, found));
}

/**
 * Returns SQL that the server's error points to and the survey could not predict, such as SQL that a function builds.
 */
async function sqlFromError(
  session: Session,
  { message, where = "" }: { message: string; where?: string | undefined },
) {
  const [, sequence] = /^permission denied for sequence (.*)$/s.exec(message) ?? [];
  if (!sequence) return /^SQL statement "(.*?)"\nPL\/pgSQL/s.exec(where)?.slice(1) ?? [];
  const uses = await session.lookUp(
    z.object({ sql: z.string() }),
    "SELECT format('SELECT nextval(%L)', oid::regclass) AS sql FROM pg_class WHERE relkind = 'S' AND relname = $1",
    sequence,
  );
  return uses.length === 1 ? uses.map(({ sql }) => sql) : [];
}

/** Converts a refusal that GRANT statements would fix into `missing_privilege`. Returns any other error unchanged. */
export async function explainDenial(error: unknown, session: Session, sql: string): Promise<unknown> {
  if (!hasState(error, DENIED_OR_HIDDEN)) return error;
  const found = await survey(session, sql, ...(await sqlFromError(session, error)));
  const explained = found.lacks.some(({ kind }) => kind === "SCHEMA" || DENIED.test(error.code ?? ""));
  return explained ? missingPrivilege(grantStatements(session.target, found)) : error;
}
