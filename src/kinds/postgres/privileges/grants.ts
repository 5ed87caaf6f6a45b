// The survey says what a statement seems to need, and the server says whether anything is lacking. So an admin is
// never sent for a privilege to a statement that would have run without it.
import { z } from "zod";
import type { Target } from "../../connector.ts";
import type { SqlRequest } from "../../requests.ts";
import { hasState, missingPrivilege } from "../session/failures.ts";
import type { Session } from "../session/session.ts";
import { type Survey, survey } from "./survey.ts";

const DENIED = /^42501/;
/** What lies in a schema that is on the search path, but which the role may not use, seems not to exist. */
const DENIED_OR_HIDDEN = /^42(501|P01|883)/;

const ORDER = ["SCHEMA", "TABLE", "SEQUENCE", "FUNCTION", "PROCEDURE"];

export function grantsFor(target: Target, { role, lacks }: Survey): string[] {
  const sorted = lacks.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  return [...Map.groupBy(sorted, ({ kind, object }) => `${kind} ${object}`)].map(([on, ofObject]) => {
    const privileges = [...Map.groupBy(ofObject, ({ privilege }) => privilege)].map(([privilege, same]) => {
      const columns = new Set(same.map(({ column }) => column));
      return columns.has(undefined) ? privilege : `${privilege} (${[...columns].join(", ")})`;
    });
    return target.redact.text(`GRANT ${privileges.join(", ")} ON ${on} TO ${role};`);
  });
}

/** EXPLAIN has the server check schemas, tables, columns and functions without running anything. It misses sequences. */
export async function requirePrivileges(session: Session, { sql, values }: SqlRequest, found: Survey): Promise<void> {
  if (found.lacks.length === 0) return;
  const denied =
    found.lacks.some(({ kind, certain }) => kind === "SEQUENCE" && certain) ||
    (await session.rolledBack("read", [{ sql: `EXPLAIN ${sql}`, values }]).then(
      () => false,
      (error) => hasState(error, DENIED_OR_HIDDEN),
    ));
  if (denied) throw missingPrivilege(grantsFor(session.target, found));
}

/** What the survey cannot foresee, such as SQL that a function builds, the server's refusal often names. */
async function namedBy(session: Session, { message, where = "" }: { message: string; where?: string | undefined }) {
  const [, sequence] = /^permission denied for sequence (.*)$/s.exec(message) ?? [];
  if (!sequence) return /^SQL statement "(.*?)"\nPL\/pgSQL/s.exec(where)?.slice(1) ?? [];
  const uses = await session.lookUp(
    z.object({ sql: z.string() }),
    "SELECT format('SELECT nextval(%L)', oid::regclass) AS sql FROM pg_class WHERE relkind = 'S' AND relname = $1",
    sequence,
  );
  return uses.length === 1 ? uses.map(({ sql }) => sql) : [];
}

/** Gives `missing_privilege` for a refusal that GRANT statements would end, and any other error as it is. */
export async function withGrants(error: unknown, session: Session, sql: string): Promise<unknown> {
  if (!hasState(error, DENIED_OR_HIDDEN)) return error;
  const found = await survey(session, sql, ...(await namedBy(session, error)));
  const explained = found.lacks.some(({ kind }) => kind === "SCHEMA" || DENIED.test(error.code ?? ""));
  return explained ? missingPrivilege(grantsFor(session.target, found)) : error;
}
