// A run's row. What it was given and what it made are encrypted, and are erased when results expire.

import type { Generated } from "kysely";
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import { CountersignError, type ErrorBody } from "../platform/errors.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import type { JsonObject } from "../platform/json.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { compileRowQuery } from "../platform/store/compiled.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { WriteScope } from "../writes/store/queries.ts";
import type { HostedEntry, Usage } from "./models/transcript.ts";
import type { RunServices } from "./services.ts";

export const runStatusSchema = z.enum(["running", "waiting", "succeeded", "failed", "cancelled"]);
export const runKindSchema = z.enum(["code", "function", "script", "agent"]);

export interface Run {
  id: string;
  orgId: string;
  actor: Actor;
  callerKey: string;
  purpose: "call" | "test";
  kind: z.infer<typeof runKindSchema>;
  name: string | null;
  version: number | null;
  status: z.infer<typeof runStatusSchema>;
  /** The stage at which a script waits, or a hosted agent's model works. */
  stage: string | null;
  errorCode: string | null;
  sealed: string | null;
  createdAt: number;
  updatedAt: number;
  /** When it is given up, or, once it has ended, when its contents are erased. */
  deadline: number | null;
}

export interface Contents {
  code?: string | undefined;
  input?: JsonObject | undefined;
  /** A script's stages so far, by name. */
  outputs?: JsonObject | undefined;
  output?: unknown;
  error?: ErrorBody | undefined;
  logs?: string[] | undefined;
  /** Of a hosted agent. */
  transcript?: HostedEntry[] | undefined;
  usage?: Usage | undefined;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    runs: Omit<Run, "actor"> & { seq: Generated<number>; actor: Json<Actor> };
  }
}

export const contentsOf = ({ secrets }: RunServices, { id, sealed }: Run): Contents =>
  sealed === null ? {} : secrets.open<Contents>(sealed, id);

function deadlineOf({ limits }: RunServices, status: Run["status"]): number {
  if (status === "running")
    return secondsFromNow(limits.runSeconds + limits.upstreamSeconds + limits.leaseGraceSeconds);
  return secondsFromNow(status === "waiting" ? limits.stageSeconds : limits.resultRetentionSeconds);
}

export type NewRun = Pick<
  Run,
  "id" | "orgId" | "actor" | "callerKey" | "purpose" | "kind" | "name" | "version" | "createdAt"
>;

type Move = Pick<Run, "status" | "stage" | "errorCode" | "sealed" | "updatedAt" | "deadline">;

const moveOf = (
  services: RunServices,
  id: string,
  status: Run["status"],
  stage: string | null,
  contents?: Contents,
): Move => ({
  status,
  stage,
  errorCode: contents?.error?.code ?? null,
  sealed: contents ? services.secrets.seal(contents, id) : null,
  updatedAt: Date.now(),
  deadline: deadlineOf(services, status),
});

const rowOf = ({ id, orgId, actor, callerKey, purpose, kind, name, version, createdAt }: NewRun, move: Move) => ({
  ...{ id, orgId, actor: JSON.stringify(actor), callerKey, purpose, kind, name, version, createdAt },
  ...move,
});

const insertOne = compileRowQuery(
  (db, row: ReturnType<typeof rowOf>) => db.insertInto("runs").values(row),
  Object.values,
);

export const insertRun = (services: RunServices, run: NewRun, status: Run["status"] = "running", contents?: Contents) =>
  insertOne(services.store.db, rowOf(run, moveOf(services, run.id, status, null, contents)));

const updateOne = compileRowQuery(
  (db, { id, ...changes }: Move & { id: string }) => db.updateTable("runs").set(changes).where("id", "=", id),
  Object.values,
);

export const saveRun = (
  services: RunServices,
  id: string,
  status: Run["status"],
  stage: string | null,
  contents: Contents,
) => updateOne(services.store.db, { ...moveOf(services, id, status, stage, contents), id });

export const isWaiting = ({ status, deadline }: Pick<Run, "status" | "deadline">): boolean =>
  status === "waiting" && (deadline ?? 0) > Date.now();

export const stageOfRun = compileRowQuery((db, id: string) =>
  db.selectFrom("runs").select(["status", "stage", "deadline"]).where("id", "=", id),
);

/** Of all who try to end the same stage, on any node, one gets true. */
export async function claimStage(services: RunServices, { id, stage }: Run): Promise<boolean> {
  const { numUpdatedRows } = await services.store.transaction((tx) =>
    tx
      .updateTable("runs")
      .set({ status: "running", deadline: deadlineOf(services, "running") })
      .where((row) => row.and({ id, stage, status: "waiting" }))
      .executeTakeFirstOrThrow(),
  );
  return numUpdatedRows > 0;
}

async function whileRunning({ store }: RunServices, id: string, changes: Partial<Move>): Promise<boolean> {
  const { numUpdatedRows } = await store.db
    .updateTable("runs")
    .set(changes)
    .where((row) => row.and({ id, status: "running" }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Gives false once a hosted run has been cancelled or given up. */
export const renewLease = (services: RunServices, id: string) =>
  whileRunning(services, id, { deadline: secondsFromNow(services.limits.leaseGraceSeconds) });

export const noteProgress = (services: RunServices, id: string, stage: string | null, contents: Contents) =>
  whileRunning(services, id, { stage, sealed: services.secrets.seal(contents, id), updatedAt: Date.now() });

/** Of a run's own end and its cancelling, on whichever nodes, one gets true. */
export const claimEnd = (services: RunServices, id: string, status: Run["status"], errorCode: string | null) =>
  whileRunning(services, id, {
    status,
    errorCode,
    stage: null,
    updatedAt: Date.now(),
    deadline: deadlineOf(services, status),
  });

const inScope = (db: Db, { orgId, callerKey }: WriteScope) =>
  db.selectFrom("runs").where((row) => row.and({ orgId, callerKey }));

export const findRun = (db: Db, scope: WriteScope, id: string): Promise<Run | undefined> =>
  inScope(db, scope).selectAll().where("id", "=", id).executeTakeFirst();

export const orgOfRun = async (db: Db, id: string) =>
  (await db.selectFrom("runs").select("orgId").where("id", "=", id).executeTakeFirst())?.orgId;

export async function pageRuns(
  db: Db,
  scope: WriteScope,
  { limit, cursor, status }: PageRequest<number> & { status?: Run["status"] | undefined },
) {
  let query = inScope(db, scope).select([
    "seq",
    "id",
    "actor",
    "purpose",
    "kind",
    "name",
    "version",
    "status",
    "stage",
    "errorCode",
    "createdAt",
    "updatedAt",
  ]);
  if (status) query = query.where("status", "=", status);
  if (cursor !== undefined) query = query.where("seq", "<", cursor);
  return toPage(
    await query
      .orderBy("seq", "desc")
      .limit(limit + 1)
      .execute(),
    limit,
    ({ seq }) => seq,
  );
}

const GIVEN_UP = {
  running: "Countersign stopped while this was running. Its writes are listed; start it again for the rest.",
  waiting: "Its stage was not finished in time. Start the script again.",
};

export const isOverdue = ({ status, deadline }: Run): boolean =>
  (status === "running" || status === "waiting") && (deadline ?? 0) <= Date.now();

/** Leaves a run alone that has moved on since it was read. */
export async function giveUp(services: RunServices, run: Run): Promise<void> {
  const code = run.kind === "agent" ? "unavailable" : "limit_exceeded";
  const error = new CountersignError(code, GIVEN_UP[run.status === "waiting" ? "waiting" : "running"]);
  const { id, status, deadline } = run;
  await services.store.db
    .updateTable("runs")
    .set(moveOf(services, id, "failed", null, { ...contentsOf(services, run), error: error.toJSON() }))
    .where((row) => row.and({ id, status, deadline }))
    .execute();
}

const erasingEnded = (db: Db) =>
  db
    .updateTable("runs")
    .set({ sealed: null, deadline: null })
    .where("status", "in", ["succeeded", "failed", "cancelled"]);

/** Erases what these runs were given and made, ahead of its expiry. A run that has not ended still needs it. */
export async function eraseEndedRuns(db: Db, ids: string[]): Promise<void> {
  if (ids.length > 0) await erasingEnded(db).where("id", "in", ids).execute();
}

export const endRunsJob = (services: RunServices): Job => ({
  name: "end-runs",
  everyMinutes: 1,
  async run() {
    const { db } = services.store;
    for (const run of await db
      .selectFrom("runs")
      .selectAll()
      .where("deadline", "<=", Date.now())
      .where("status", "in", ["running", "waiting"])
      .execute()) {
      await giveUp(services, run);
    }
    await erasingEnded(db).where("deadline", "<=", Date.now()).execute();
  },
});
