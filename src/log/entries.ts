// The run log: every call, every step of a write or a run, and every change of configuration. It holds no response body and no secret.
import type { Generated, Selectable } from "kysely";
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";
import { compiledOnce } from "../platform/store/compiled.ts";
import type { Db, Json, Tables } from "../platform/store/store.ts";
import { leaveNotices, mayBeNews } from "./notices.ts";

export const entryKindSchema = z.enum(["call", "write", "run", "change"]);

/** The gate's three questions. Null means that the call stopped before this one was asked. */
export const answersSchema = z.object({
  enabled: z.enum(["yes", "no"]),
  offered: z.enum(["yes", "no", "skipped"]),
  approved: z.enum(["yes", "waiting", "not_required"]).nullable(),
});
export type Answers = z.infer<typeof answersSchema>;

export interface Entry {
  orgId: string;
  kind: z.infer<typeof entryKindSchema>;
  action: string;
  actor: Actor;
  subject: string;
  outcome: string;
  answers?: Answers | undefined;
  durationMs?: number | undefined;
  runId?: string | null | undefined;
  writeId?: string | undefined;
  detail?: JsonObject | undefined;
  /** Now, unless given. */
  at?: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    log: Pick<Entry, "orgId" | "kind" | "action" | "subject" | "outcome"> & {
      id: Generated<number>;
      at: number;
      actor: Json<Actor>;
      answers: Json<Answers | null>;
      durationMs: number | null;
      runId: string | null;
      writeId: string | null;
      detail: Json<JsonObject>;
    };
  }
}

export type LoggedEntry = Selectable<Tables["log"]>;

const rowOf = ({
  orgId,
  kind,
  action,
  actor,
  subject,
  outcome,
  answers,
  durationMs,
  runId,
  writeId,
  detail,
  at = Date.now(),
}: Entry) => ({
  orgId,
  at,
  kind,
  action,
  // Only the gate needs to know when a session or token was issued.
  actor: JSON.stringify({ ...actor, issuedAt: undefined }),
  subject,
  outcome,
  answers: answers ? JSON.stringify(answers) : null,
  durationMs: durationMs === undefined ? null : Math.round(durationMs * 10) / 10,
  runId: runId ?? null,
  writeId: writeId ?? null,
  detail: JSON.stringify(detail ?? {}),
});

type Row = ReturnType<typeof rowOf>;

const insertionOf = (db: Db, rows: Row[]) => db.insertInto("log").values(rows);

/** One statement for each number of rows that is usual. */
const inserts = Array.from({ length: 32 }, () => compiledOnce(insertionOf, (rows) => rows.flatMap(Object.values)));

export async function appendEntries(db: Db, entries: Entry[]): Promise<void> {
  const rows = entries.map(rowOf);
  await (inserts[rows.length - 1]?.(db, rows) ?? insertionOf(db, rows).execute());
  if (entries.some(mayBeNews)) await leaveNotices(db, entries);
}
