// The `runs` table. A run's input and output are stored encrypted, and are erased when results expire.

import type { Generated } from "kysely";
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import { CountersignError, type ErrorBody } from "../platform/errors.ts";
import { createGrouper } from "../platform/grouper.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { compileInsert, compileRowQuery, ROWS_PER_CACHED_INSERT } from "../platform/store/compiled.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { WriteScope } from "../writes/index.ts";
import type { HostedEntry, Usage } from "./models/transcript.ts";
import type { RunServices } from "./services.ts";

export const runStatusSchema = z.enum(["running", "waiting", "succeeded", "failed", "cancelled"]);
export const runKindSchema = z.enum(["code", "function", "script", "agent"]);

type Status = z.infer<typeof runStatusSchema>;

export interface Run {
  id: string;
  orgId: string;
  actor: Actor;
  callerKey: string;
  purpose: "call" | "test";
  kind: z.infer<typeof runKindSchema>;
  name: string | null;
  version: number | null;
  status: Status;
  /** The stage at which a script is waiting, or on which a hosted agent's model is working. */
  stage: string | null;
  errorCode: string | null;
  /** The run's `RunContents`, encrypted. */
  sealed: string | null;
  createdAt: number;
  updatedAt: number;
  /** For an unfinished run, when it times out. For a run that has ended, when its contents are erased. */
  deadline: number | null;
}

export interface RunContents {
  code?: string | undefined;
  input?: JsonObject | undefined;
  /** The outputs of a script's finished stages, by stage name. */
  outputs?: JsonObject | undefined;
  output?: unknown;
  error?: ErrorBody | undefined;
  logs?: string[] | undefined;
  /** Only a hosted agent's run has a transcript and usage. */
  transcript?: HostedEntry[] | undefined;
  usage?: Usage | undefined;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    runs: Omit<Run, "actor"> & { seq: Generated<number>; actor: Json<Actor> };
  }
}

type RecordServices = Pick<RunServices, "store" | "secrets" | "limits">;

export const decryptRunContents = ({ secrets }: Pick<RunServices, "secrets">, { id, sealed }: Run): RunContents =>
  sealed === null ? {} : secrets.open<RunContents>(sealed, id);

function nextDeadline(limits: Limits, status: Status): number {
  if (status === "running")
    return secondsFromNow(limits.runSeconds + limits.upstreamSeconds + limits.leaseGraceSeconds);
  return secondsFromNow(status === "waiting" ? limits.stageSeconds : limits.resultRetentionSeconds);
}

export type NewRun = Pick<
  Run,
  "id" | "orgId" | "actor" | "callerKey" | "purpose" | "kind" | "name" | "version" | "createdAt"
>;

/** The columns that are set when a run changes status. */
type StatusChange = Pick<Run, "status" | "stage" | "errorCode" | "sealed" | "updatedAt" | "deadline">;

const statusChange = (
  services: RecordServices,
  id: string,
  status: Status,
  stage: string | null,
  contents?: RunContents,
): StatusChange => ({
  status,
  stage,
  errorCode: contents?.error?.code ?? null,
  sealed: contents ? services.secrets.seal(contents, id) : null,
  updatedAt: Date.now(),
  deadline: nextDeadline(services.limits, status),
});

function rowOf(run: NewRun, change: StatusChange) {
  const { id, orgId, actor, callerKey, purpose, kind, name, version, createdAt } = run;
  return { id, orgId, actor: JSON.stringify(actor), callerKey, purpose, kind, name, version, createdAt, ...change };
}

type Row = ReturnType<typeof rowOf>;
type Storing = { db: Db; row: Row };

const upsertRows = compileInsert((db, rows: Row[]) =>
  db
    .insertInto("runs")
    .values(rows)
    .onConflict((conflict) =>
      conflict.column("id").doUpdateSet(({ ref }) => ({
        status: ref("excluded.status"),
        errorCode: ref("excluded.errorCode"),
        sealed: ref("excluded.sealed"),
        updatedAt: ref("excluded.updatedAt"),
        deadline: ref("excluded.deadline"),
      })),
    ),
);

const storeTogether = createGrouper(ROWS_PER_CACHED_INSERT, async (group: [Storing, ...Storing[]]) => {
  const rows = group.map(({ row }) => row);
  await upsertRows(group[0].db, rows);
  return rows;
});

/** Inserts a run's row, or updates it. An organization's runs that begin or end together share one commit. */
export async function storeRun(
  services: RecordServices,
  run: NewRun,
  status: Status = "running",
  contents?: RunContents,
) {
  const row = rowOf(run, statusChange(services, run.id, status, null, contents));
  await storeTogether(run.orgId, { db: services.store.db, row });
}

const updateOne = compileRowQuery(
  (db, { id, ...changes }: StatusChange & { id: string }) => db.updateTable("runs").set(changes).where("id", "=", id),
  Object.values,
);

export const saveRun = (
  services: RecordServices,
  id: string,
  status: Status,
  stage: string | null,
  contents: RunContents,
) => updateOne(services.store.db, { ...statusChange(services, id, status, stage, contents), id });

/** Whether the run is waiting at a stage and has not timed out. */
export const isWaiting = ({ status, deadline }: Pick<Run, "status" | "deadline">): boolean =>
  status === "waiting" && (deadline ?? 0) > Date.now();

export const readRunStage = compileRowQuery((db, id: string) =>
  db.selectFrom("runs").select(["status", "stage", "deadline"]).where("id", "=", id),
);

/**
 * Moves a waiting run back to `running`. If several requests on any nodes finish the same stage, only one gets true.
 */
export async function claimStage(services: RecordServices, { id, stage }: Run): Promise<boolean> {
  const { numUpdatedRows } = await services.store.transaction((tx) =>
    tx
      .updateTable("runs")
      .set({ status: "running", deadline: nextDeadline(services.limits, "running") })
      .where((row) => row.and({ id, stage, status: "waiting" }))
      .executeTakeFirstOrThrow(),
  );
  return numUpdatedRows > 0;
}

/** Updates the run only if its status is `running`, and returns whether it was. */
async function updateIfRunning(db: Db, id: string, changes: Partial<StatusChange>): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set(changes)
    .where((row) => row.and({ id, status: "running" }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Extends a hosted run's deadline. Returns false once the run has been cancelled or has timed out. */
export const renewLease = (services: RecordServices, id: string) =>
  updateIfRunning(services.store.db, id, { deadline: secondsFromNow(services.limits.leaseGraceSeconds) });

/** Stores a hosted run's current stage and contents, unless the run has ended. */
export const saveProgress = (services: RecordServices, id: string, stage: string | null, contents: RunContents) =>
  updateIfRunning(services.store.db, id, { stage, sealed: services.secrets.seal(contents, id), updatedAt: Date.now() });

/** Ends a running run. If its own end races with a cancellation, on any nodes, only one of them gets true. */
export const tryEndRun = (services: RecordServices, id: string, status: Status, errorCode: string | null) =>
  updateIfRunning(services.store.db, id, {
    status,
    errorCode,
    stage: null,
    updatedAt: Date.now(),
    deadline: nextDeadline(services.limits, status),
  });

const selectRuns = (db: Db, { orgId, callerKey }: WriteScope) =>
  db.selectFrom("runs").where((row) => row.and({ orgId, callerKey }));

export const findRun = (db: Db, scope: WriteScope, id: string): Promise<Run | undefined> =>
  selectRuns(db, scope).selectAll().where("id", "=", id).executeTakeFirst();

export const findRunOrgId = async (db: Db, id: string) =>
  (await db.selectFrom("runs").select("orgId").where("id", "=", id).executeTakeFirst())?.orgId;

export async function pageRuns(
  db: Db,
  scope: WriteScope,
  { limit, cursor, status }: PageRequest<number> & { status?: Status | undefined },
) {
  let query = selectRuns(db, scope)
    .select(["seq", "id", "actor", "purpose", "kind", "name", "version"])
    .select(["status", "stage", "errorCode", "createdAt", "updatedAt"])
    .orderBy("seq", "desc")
    .limit(limit + 1);
  if (status) query = query.where("status", "=", status);
  if (cursor !== undefined) query = query.where("seq", "<", cursor);
  return toPage(await query.execute(), limit, ({ seq }) => seq);
}

const OVERDUE_MESSAGES = {
  running: "Countersign stopped while this was running. Its writes are listed; start it again for the rest.",
  waiting: "The script's stage was not finished in time. Start the script again.",
};

export const isOverdue = ({ status, deadline }: Run): boolean =>
  (status === "running" || status === "waiting") && (deadline ?? 0) <= Date.now();

/** Marks an overdue run as failed. Does nothing if the run's status or deadline has changed since it was read. */
export async function failOverdueRun(services: RecordServices, run: Run): Promise<void> {
  const code = run.kind === "agent" ? "unavailable" : "limit_exceeded";
  const error = new CountersignError(code, OVERDUE_MESSAGES[run.status === "waiting" ? "waiting" : "running"]);
  const { id, status, deadline } = run;
  await services.store.db
    .updateTable("runs")
    .set(statusChange(services, id, "failed", null, { ...decryptRunContents(services, run), error: error.toJSON() }))
    .where((row) => row.and({ id, status, deadline }))
    .execute();
}

const eraseEndedQuery = (db: Db) =>
  db
    .updateTable("runs")
    .set({ sealed: null, deadline: null })
    .where("status", "in", ["succeeded", "failed", "cancelled"]);

/** Erases these runs' contents before they expire. Unfinished runs are skipped, because they still need theirs. */
export async function eraseEndedRuns(db: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await eraseEndedQuery(db).where("id", "in", ids).execute();
}

/** The job that fails overdue runs and erases expired contents. */
export const endRunsJob = (services: RecordServices): Job => ({
  name: "end-runs",
  everyMinutes: 1,
  async run() {
    const { db } = services.store;
    const overdue = db.selectFrom("runs").selectAll().where("deadline", "<=", Date.now());
    for (const run of await overdue.where("status", "in", ["running", "waiting"]).execute())
      await failOverdueRun(services, run);
    await eraseEndedQuery(db).where("deadline", "<=", Date.now()).execute();
  },
});
