// Appends to the run log, which records every call, every step of a write or a run, and every change of configuration.
import type { Generated, Selectable } from "kysely";
import type { Actor } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";
import { compileInsert } from "../platform/store/compiled.ts";
import type { Db, Json, Tables } from "../platform/store/store.ts";
import type { Answers, Entry } from "./entry-schema.ts";
import { mayNeedNotice, queueNotices } from "./notices.ts";

export * from "./entry-schema.ts";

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

/** An entry as it is read back from the log. */
export type LoggedEntry = Selectable<Tables["log"]>;

const toRow = (entry: Entry) => ({
  orgId: entry.orgId,
  at: entry.at ?? Date.now(),
  kind: entry.kind,
  action: entry.action,
  // Only the gate needs to know when a session or token was issued.
  actor: JSON.stringify({ ...entry.actor, issuedAt: undefined }),
  subject: entry.subject,
  outcome: entry.outcome,
  answers: entry.answers ? JSON.stringify(entry.answers) : null,
  durationMs: entry.durationMs === undefined ? null : Math.round(entry.durationMs * 10) / 10,
  runId: entry.runId ?? null,
  writeId: entry.writeId ?? null,
  detail: JSON.stringify(entry.detail ?? {}),
});

type Row = ReturnType<typeof toRow>;

const insertRows = compileInsert((db, rows: Row[]) => db.insertInto("log").values(rows));

/** Appends entries to the log, and queues a notice for each event that people should be told about. */
export async function appendEntries(db: Db, entries: Entry[]): Promise<void> {
  await insertRows(db, entries.map(toRow));
  if (entries.some(mayNeedNotice)) await queueNotices(db, entries);
}
