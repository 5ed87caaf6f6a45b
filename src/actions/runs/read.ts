// An Admin or Auditor sees every run, and anyone else sees only their own. A run's contents (its code, input, output and
// writes) are shown only to its caller and to Admins.

import { z } from "zod";
import { referenceOf, type Snapshot } from "../../catalog/snapshot.ts";
import { actorSchema } from "../../identity/principal.ts";
import { listEntries } from "../../log/search.ts";
import { id } from "../../platform/input.ts";
import { time } from "../../platform/time.ts";
import { listWritesOfRun, waitForNews } from "../../runs/follow.ts";
import { getVisibleRun, withWaits } from "../../runs/inspect.ts";
import { hostedEntrySchema, usageSchema, withoutOpenSteps } from "../../runs/models/transcript.ts";
import { linkToPlan } from "../../runs/plan-link.ts";
import { decryptRunContents, pageRuns, runKindSchema, runStatusSchema } from "../../runs/record.ts";
import { runResultSchema, waitingForSchema } from "../../runs/result.ts";
import { currentStage } from "../../runs/scripts/run.ts";
import { createRunner } from "../../runs/start.ts";
import { errorSchema, listWaitsOfRuns, statusSchema, viewsOfWrites, writeSchema } from "../../writes/index.ts";
import { type Access, orgAction, readmit } from "../action.ts";
import { waitEnd, waitSecondsInQuery } from "../long-poll.ts";
import { entrySchema, inOrg, listOf, pagingByNumber } from "../schemas.ts";
import { isOwnRun, scopeOf, seesAllContents } from "./scope.ts";

const TIMELINE_LENGTH = 5000;

const READERS: Access = { ability: "inspect", tokens: ["agent", "use", "admin"] };

const runSchema = z.object({
  runId: z.string(),
  actor: actorSchema,
  purpose: z.enum(["call", "test"]),
  kind: runKindSchema,
  name: z.string().nullable(),
  version: z.number().nullable(),
  status: runStatusSchema,
  stage: z.string().nullable(),
  waitingFor: waitingForSchema.optional(),
  errorCode: z.string().nullable(),
  createdAt: time,
  updatedAt: time,
});

const waitedWritesSchema = z
  .array(z.object({ operation: z.string(), status: statusSchema, runId: z.string().nullable(), count: z.number() }))
  .describe("The writes in waitingFor, counted by operation, status and the run that made them");

type Waits = Awaited<ReturnType<typeof listWaitsOfRuns>>;

function describeWaits(snapshot: Snapshot, waits: Waits, waiter: string) {
  const writes = waits.get(waiter);
  if (!writes) return undefined;
  const groups = new Map<string, z.infer<typeof waitedWritesSchema>[number]>();
  for (const { connectionId, operationName, status, runId } of writes) {
    const operation = referenceOf(snapshot, { connectionId, operation: operationName });
    const key = `${operation} ${status} ${runId}`;
    groups.set(key, { operation, status, runId, count: 1 + (groups.get(key)?.count ?? 0) });
  }
  return { waitingFor: { writes: writes.map(({ writeId }) => writeId) }, waitedWrites: [...groups.values()] };
}

export const list = orgAction("GET", "/runs", "List runs, newest first", READERS)
  .input(inOrg.extend({ ...pagingByNumber, status: runStatusSchema.optional() }))
  .output(listOf(runSchema.extend({ waitedWrites: waitedWritesSchema.optional() })))
  .handler(async ({ context, input }) => {
    const { store, snapshots } = context.services;
    const page = await pageRuns(store.db, scopeOf(context), input);
    const waiting = page.items.filter(({ status }) => status === "waiting").map(({ id }) => id);
    const [waits, snapshot] = [await listWaitsOfRuns(store.db, waiting), await snapshots.current(context.org.id)];
    return {
      ...page,
      items: page.items.map((run) => ({ ...run, runId: run.id, ...describeWaits(snapshot, waits, run.id) })),
    };
  });

export const get = orgAction(
  "GET",
  "/runs/{runId}",
  "Show a run with its timeline and its writes, or wait for news of it",
  READERS,
)
  .input(inOrg.extend({ runId: id, waitSeconds: waitSecondsInQuery }))
  .output(
    runSchema.extend({
      timeline: z.array(entrySchema).describe("The run's log entries, oldest first"),
      writes: z.array(writeSchema),
      planUrl: runResultSchema.shape.planUrl,
      waitingAt: runResultSchema.shape.stage,
      code: z.string().optional(),
      input: z.unknown().optional(),
      outputs: z.record(z.string(), z.unknown()).optional().describe("The outputs of a script's stages"),
      output: z.unknown().optional(),
      error: errorSchema.optional(),
      logs: z.array(z.string()).optional(),
      transcript: z.array(hostedEntrySchema).optional().describe("What a hosted agent's model said and did"),
      usage: usageSchema.optional(),
      prepared: z
        .array(z.object({ operation: z.string(), input: z.record(z.string(), z.unknown()) }))
        .optional()
        .describe("The writes that a try of an agent prepared. None was held or sent."),
    }),
  )
  .handler(async ({ context: asked, input: { runId, waitSeconds } }) => {
    if (waitSeconds) await waitForNews(asked.services, scopeOf(asked), runId, waitEnd(asked, waitSeconds));
    const context = waitSeconds ? await readmit(asked, READERS) : asked;
    const { services, org, principal } = context;
    const { db } = services.store;
    const run = await withWaits(db, await getVisibleRun(services, scopeOf(context), runId));
    const seesContents = isOwnRun(context, run) || seesAllContents(context);
    const contents = seesContents ? decryptRunContents(services, run) : undefined;
    const runner = await createRunner(services, principal, org.id);
    const writes = contents ? await listWritesOfRun(db, run, contents) : [];
    const views = await viewsOfWrites(services, runner.snapshot, principal, writes);
    const hasEnded = run.status !== "running" && run.status !== "waiting";
    return {
      ...run,
      ...contents,
      ...(hasEnded && contents?.transcript && { transcript: withoutOpenSteps(contents.transcript) }),
      runId,
      waitingAt: contents && (await currentStage(runner, run, contents)),
      timeline: (await listEntries(db, org.id, { runId, limit: TIMELINE_LENGTH })).items.reverse(),
      writes: views,
      ...linkToPlan(runId, views),
    };
  });
