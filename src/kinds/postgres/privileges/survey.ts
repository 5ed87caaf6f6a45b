// Follows a statement through the views, defaults, triggers, policies and functions that it reaches, to find which
// privileges its role lacks and whether it writes. The result only proposes a class: the read-only transaction is what
// stops a read from writing.
import { z } from "zod";
import type { Session } from "../session/session.ts";
import { readBody } from "./bodies.ts";
import { columnsRead, defaultsUsed, listNeeds, missingColumns } from "./columns.ts";
import { EVENTS, findRelations, findRoutines, findSchemas, type InSchema, type Relation } from "./objects.ts";
import { collectUsage, splitIdentifiers, type TableUse, type Usage } from "./usage.ts";

interface MissingPrivilege {
  kind: "SCHEMA" | "TABLE" | "SEQUENCE" | "FUNCTION" | "PROCEDURE";
  /** The object's quoted name. `column` is quoted too. */
  object: string;
  privilege: string;
  column?: string | undefined;
  /** False inside a function, where the privilege may be needed only on a branch that is not taken. */
  certain?: boolean;
}

/** The privileges that a role lacks for a statement, and whether the statement writes. */
export interface Survey {
  /** The role's quoted name. */
  role: string;
  lacks: MissingPrivilege[];
  writes: boolean;
}

/** A piece of SQL that the statement reaches, and which of the role's privileges the server checks there. */
interface Piece {
  source: unknown;
  searchPath: string;
  /** False under SECURITY DEFINER, where the server checks none of the role's privileges. */
  asRole: boolean;
  /** The names in a stored expression were resolved when it was stored, so it needs no privilege on schemas. */
  checks: { schemas: boolean; tables: boolean; functions: boolean };
  certain: boolean;
}

const EVERYTHING = { schemas: true, tables: true, functions: true };
const STORED = { ...EVERYTHING, schemas: false };
/** A trigger fires whether or not the role may call its function. */
const TRIGGER = { ...STORED, functions: false };

const roleRow = z.object({ name: z.string(), role: z.string(), searchPath: z.string() });
const CURRENT_ROLE = `SELECT current_user AS name, quote_ident(current_user) AS role, current_setting('search_path') AS "searchPath"`;

interface SurveyStep {
  session: Session;
  piece: Piece;
  usage: Usage;
  path: string[];
  found: Survey;
  follow(source: unknown, changes: Partial<Piece>): void;
}

function recordMissing({ piece, found }: SurveyStep, checked: keyof Piece["checks"], lacking: MissingPrivilege) {
  if (piece.asRole && piece.checks[checked]) found.lacks.push({ ...lacking, certain: piece.certain });
}

function checkSchemaUsage(step: SurveyStep, { usable, quotedSchema }: InSchema) {
  if (!usable) recordMissing(step, "schemas", { kind: "SCHEMA", object: quotedSchema, privilege: "USAGE" });
}

async function surveyRelations(step: SurveyStep) {
  const { session, usage, path, piece, follow } = step;
  const resolveName = await findRelations(session, [...usage.tables, ...usage.sequences], path);
  const relations = new Map<TableUse, Relation>();
  for (const use of usage.tables) for (const relation of resolveName(use).slice(0, 1)) relations.set(use, relation);
  const read = columnsRead(usage, relations);

  for (const [use, relation] of relations) {
    checkSchemaUsage(step, relation);
    const needs = listNeeds(use, relation, read.get(use));
    for (const need of needs) {
      for (const column of missingColumns(need, relation))
        recordMissing(step, "tables", { kind: "TABLE", object: relation.sql, privilege: need.privilege, column });
    }
    if (relation.view) follow(relation.view, { checks: { ...STORED, tables: relation.invoker } });
    for (const expression of defaultsUsed(use, relation)) follow(`SELECT ${expression}`, { checks: STORED });
    for (const { kind, events, sql } of relation.attached) {
      const applies =
        needs.some(({ privilege }) => events & EVENTS[privilege]) && (kind !== "policy" || piece.checks.tables);
      if (applies) follow(sql, { checks: kind === "trigger" ? TRIGGER : STORED });
    }
  }
  for (const { privilege, ...name } of usage.sequences) {
    for (const sequence of resolveName(name).slice(0, 1)) {
      checkSchemaUsage(step, sequence);
      if (!sequence.held.includes(privilege))
        recordMissing(step, "functions", { kind: "SEQUENCE", object: sequence.sql, privilege });
    }
  }
}

async function surveyRoutines(step: SurveyStep) {
  const { session, usage, path, piece, found, follow } = step;
  const resolveName = await findRoutines(session, usage.functions, path);
  const routines = usage.functions.flatMap(({ count, ...name }) =>
    resolveName(name).filter(({ fewest, most }) => fewest <= count && count <= (most ?? count)),
  );
  for (const routine of new Set(routines)) {
    checkSchemaUsage(step, routine);
    if (!routine.held)
      recordMissing(step, "functions", { kind: routine.kind, object: routine.sql, privilege: "EXECUTE" });
    const { parts, hidden } = await readBody(routine);
    found.writes ||= hidden && routine.volatile;
    const inside = { asRole: piece.asRole && !routine.definer, searchPath: routine.searchPath ?? piece.searchPath };
    for (const part of parts)
      follow(part, { ...inside, certain: false, checks: typeof part === "string" ? EVERYTHING : STORED });
  }
}

/** Finds the privileges that the role lacks for these statements, and whether they write. Runs none of them. */
export async function survey(session: Session, ...statements: string[]): Promise<Survey> {
  const { parse } = await import("libpg-query");
  const { name, role, searchPath } = roleRow.parse((await session.lookUp(roleRow, CURRENT_ROLE))[0]);
  const found: Survey = { role, lacks: [], writes: false };
  // The map grows while it is iterated. Its keys drop duplicates, so a recursive function is visited only once.
  const pieces = new Map<string, Piece>();
  const add = (piece: Piece) => pieces.set(JSON.stringify(piece), piece);
  for (const source of statements) add({ source, searchPath, asRole: true, checks: EVERYTHING, certain: true });

  for (const piece of pieces.values()) {
    // A function's body may not be valid SQL, and such a body does nothing.
    const usage = collectUsage(
      typeof piece.source === "string" ? await parse(piece.source).catch(() => null) : piece.source,
    );
    const path = [
      "pg_catalog",
      ...splitIdentifiers(piece.searchPath).map((schema) => (schema === "$user" ? name : schema)),
    ];
    const follow: SurveyStep["follow"] = (source, changes) => add({ ...piece, source, ...changes });
    const step = { session, piece, usage, path, found, follow };
    found.writes ||= usage.writes;
    for (const schema of await findSchemas(session, usage.schemas)) checkSchemaUsage(step, schema);
    await surveyRelations(step);
    await surveyRoutines(step);
  }
  return found;
}
