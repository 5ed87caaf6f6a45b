// Follows a statement through the views, defaults, triggers, policies and functions that it reaches, to tell what its
// role lacks and whether it writes. It only proposes a class: what keeps a read from writing is its transaction.
import { z } from "zod";
import type { Session } from "../session/session.ts";
import { bodyOf } from "./bodies.ts";
import { columnsRead, defaultsUsed, needsOf, unmet } from "./columns.ts";
import { EVENTS, findRelations, findRoutines, findSchemas, type InSchema, type Relation } from "./objects.ts";
import { identifiersIn, type TableUse, type Usage, usageOf } from "./usage.ts";

interface Lack {
  kind: "SCHEMA" | "TABLE" | "SEQUENCE" | "FUNCTION" | "PROCEDURE";
  /** Quoted, as is the column. */
  object: string;
  privilege: string;
  column?: string | undefined;
  /** False inside a function, where it may lie on a branch that is not taken. */
  certain?: boolean;
}

export interface Survey {
  /** Quoted. */
  role: string;
  lacks: Lack[];
  writes: boolean;
}

/** A piece of SQL, with what the server checks of our role when it gets there. */
interface Piece {
  source: unknown;
  searchPath: string;
  /** False under SECURITY DEFINER, where nothing is checked of our role. */
  asRole: boolean;
  /** The names in a stored expression were resolved when it was stored, so it needs no schema. */
  checks: { schemas: boolean; tables: boolean; functions: boolean };
  certain: boolean;
}

const EVERYTHING = { schemas: true, tables: true, functions: true };
const STORED = { ...EVERYTHING, schemas: false };
/** A trigger fires whether or not the role may call its function. */
const TRIGGER = { ...STORED, functions: false };

const whoRow = z.object({ name: z.string(), role: z.string(), searchPath: z.string() });
const WHO = `SELECT current_user AS name, quote_ident(current_user) AS role, current_setting('search_path') AS "searchPath"`;

interface Step {
  session: Session;
  piece: Piece;
  usage: Usage;
  path: string[];
  found: Survey;
  follow(source: unknown, changes: Partial<Piece>): void;
}

function lack({ piece, found }: Step, checked: keyof Piece["checks"], lacking: Lack) {
  if (piece.asRole && piece.checks[checked]) found.lacks.push({ ...lacking, certain: piece.certain });
}

function needSchema(step: Step, { usable, quotedSchema }: InSchema) {
  if (!usable) lack(step, "schemas", { kind: "SCHEMA", object: quotedSchema, privilege: "USAGE" });
}

async function surveyRelations(step: Step) {
  const { session, usage, path, piece, follow } = step;
  const meaning = await findRelations(session, [...usage.tables, ...usage.sequences], path);
  const relations = new Map<TableUse, Relation>();
  for (const use of usage.tables) for (const relation of meaning(use).slice(0, 1)) relations.set(use, relation);
  const read = columnsRead(usage, relations);

  for (const [use, relation] of relations) {
    needSchema(step, relation);
    const needs = needsOf(use, relation, read.get(use));
    for (const need of needs) {
      for (const column of unmet(need, relation))
        lack(step, "tables", { kind: "TABLE", object: relation.sql, privilege: need.privilege, column });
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
    for (const sequence of meaning(name).slice(0, 1)) {
      needSchema(step, sequence);
      if (!sequence.held.includes(privilege))
        lack(step, "functions", { kind: "SEQUENCE", object: sequence.sql, privilege });
    }
  }
}

async function surveyRoutines(step: Step) {
  const { session, usage, path, piece, found, follow } = step;
  const meaning = await findRoutines(session, usage.functions, path);
  const routines = usage.functions.flatMap(({ count, ...name }) =>
    meaning(name).filter(({ fewest, most }) => fewest <= count && count <= (most ?? count)),
  );
  for (const routine of new Set(routines)) {
    needSchema(step, routine);
    if (!routine.held) lack(step, "functions", { kind: routine.kind, object: routine.sql, privilege: "EXECUTE" });
    const { parts, hidden } = await bodyOf(routine);
    found.writes ||= hidden && routine.volatile;
    const inside = { asRole: piece.asRole && !routine.definer, searchPath: routine.searchPath ?? piece.searchPath };
    for (const part of parts)
      follow(part, { ...inside, certain: false, checks: typeof part === "string" ? EVERYTHING : STORED });
  }
}

export async function survey(session: Session, ...statements: string[]): Promise<Survey> {
  const { parse } = await import("libpg-query");
  const { name, role, searchPath } = whoRow.parse((await session.lookUp(whoRow, WHO))[0]);
  const found: Survey = { role, lacks: [], writes: false };
  // A map is iterated while it grows, and its keys end the circle of a function that calls itself.
  const pieces = new Map<string, Piece>();
  const add = (piece: Piece) => pieces.set(JSON.stringify(piece), piece);
  for (const source of statements) add({ source, searchPath, asRole: true, checks: EVERYTHING, certain: true });

  for (const piece of pieces.values()) {
    // What a function holds need not be valid SQL, and then it does nothing.
    const usage = usageOf(
      typeof piece.source === "string" ? await parse(piece.source).catch(() => null) : piece.source,
    );
    const path = [
      "pg_catalog",
      ...identifiersIn(piece.searchPath).map((schema) => (schema === "$user" ? name : schema)),
    ];
    const follow: Step["follow"] = (source, changes) => add({ ...piece, source, ...changes });
    const step = { session, piece, usage, path, found, follow };
    found.writes ||= usage.writes;
    for (const schema of await findSchemas(session, usage.schemas)) needSchema(step, schema);
    await surveyRelations(step);
    await surveyRoutines(step);
  }
  return found;
}
