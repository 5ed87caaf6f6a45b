// The `runs` table. A run's input and output are stored encrypted, and are erased when results expire.

import type { Generated } from "kysely";
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import type { CountersignError, ErrorBody } from "../platform/errors.ts";
import { createGrouper } from "../platform/grouper.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { compileInsert, compileRowQuery, ROWS_PER_CACHED_INSERT } from "../platform/store/compiled.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { WriteScope } from "../writes/index.ts";
import type { HostedEntry, Usage } from "./models/transcript.ts";
import type { Provenance } from "./results/provenance.ts";
import type { RunServices } from "./services.ts";
import type { ResumeState } from "./waiting/state.ts";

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
  /** When the run times out, or once it has ended, when its contents are erased. Null while it waits for writes. */
  deadline: number | null;
  /** How often a node has claimed the run to resume it. A node holds the run only while this is unchanged. */
  resumes: number;
  /** Whether the run was unfinished in a backup that has been restored. It may have gone on after that was made. */
  isRestored: boolean;
}

/** A run that this node is working on. */
export type RunRef = Pick<Run, "id" | "kind" | "name" | "resumes">;

export interface RunContents {
  code?: string | undefined;
  input?: JsonObject | undefined;
  /** Whether the input is a webhook's delivery or a poll's item, which a model must take as data. */
  isOutsideInput?: boolean | undefined;
  /** The outputs of a script's finished stages, by stage name. */
  outputs?: JsonObject | undefined;
  output?: unknown;
  error?: ErrorBody | undefined;
  logs?: string[] | undefined;
  /** The writes that the run's calls returned, but which belong to another run. */
  otherWrites?: string[] | undefined;
  provenance?: Provenance | undefined;
  /** Only a hosted agent's run has a transcript and usage. */
  transcript?: HostedEntry[] | undefined;
  usage?: Usage | undefined;
  /** Only a run that has a journal has this. */
  resume?: ResumeState | undefined;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    runs: Omit<Run, "actor" | "resumes" | "isRestored"> & {
      seq: Generated<number>;
      actor: Json<Actor>;
      resumes: Generated<number>;
      isRestored: Generated<boolean>;
    };
  }
}

export type RecordServices = Pick<RunServices, "store" | "secrets" | "limits">;

export const decryptRunContents = ({ secrets }: Pick<RunServices, "secrets">, { id, sealed }: Run): RunContents =>
  sealed === null ? {} : secrets.open<RunContents>(sealed, id);

function nextDeadline(limits: Limits, status: Status): number {
  if (status === "running")
    return secondsFromNow(limits.runSeconds + limits.upstreamSeconds + limits.leaseGraceSeconds);
  return secondsFromNow(status === "waiting" ? limits.stageSeconds : limits.resultRetentionSeconds);
}

export function finalStatus(error: CountersignError | undefined): Status {
  if (!error) return "succeeded";
  return error.code === "cancelled" ? "cancelled" : "failed";
}

export type NewRun = Pick<
  Run,
  "id" | "orgId" | "actor" | "callerKey" | "purpose" | "kind" | "name" | "version" | "createdAt"
>;

/** The columns that are set when a run changes status. */
export type StatusChange = Pick<Run, "status" | "stage" | "errorCode" | "sealed" | "updatedAt" | "deadline">;

export const statusChange = (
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

/** Inserts a hosted run's row as part of a transaction, with its first lease. */
export function insertRun(
  services: RecordServices,
  tx: Db,
  run: NewRun & Pick<Run, "resumes">,
  contents: RunContents,
): Promise<Run> {
  const row = rowOf(run, statusChange(services, run.id, "running", null, contents));
  return tx
    .insertInto("runs")
    .values({ ...row, resumes: run.resumes, deadline: secondsFromNow(services.limits.leaseGraceSeconds) })
    .returningAll()
    .executeTakeFirstOrThrow();
}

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

export const isOverdue = ({ status, deadline }: Pick<Run, "status" | "deadline">): boolean =>
  (status === "running" || status === "waiting") && deadline !== null && deadline <= Date.now();

const eraseEndedQuery = (db: Db) =>
  db
    .updateTable("runs")
    .set({ sealed: null, deadline: null })
    .where("status", "in", ["succeeded", "failed", "cancelled"]);

/** Erases these runs' contents before they expire. Unfinished runs are skipped, because they still need theirs. */
export async function eraseEndedRuns(db: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await eraseEndedQuery(db).where("id", "in", ids).execute();
}

export const eraseExpiredRuns = (db: Db) => eraseEndedQuery(db).where("deadline", "<=", Date.now()).execute();
