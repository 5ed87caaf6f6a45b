// An Admin or Auditor sees every run, and anyone else sees only their own. A run's contents (its code, input, output and
// writes) are shown only to its caller and to Admins.

import { z } from "zod";
import { callerKeyOf } from "../../identity/actors.ts";
import { actorOf, actorSchema } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { listEntries } from "../../log/search.ts";
import { id } from "../../platform/input.ts";
import { time } from "../../platform/time.ts";
import { getVisibleRun, waitingForOf } from "../../runs/inspect.ts";
import { hostedEntrySchema, usageSchema } from "../../runs/models/transcript.ts";
import { decryptRunContents, pageRuns, runKindSchema, runStatusSchema } from "../../runs/record.ts";
import { waitingForSchema } from "../../runs/result.ts";
import { errorSchema, pageWrites, viewsOfWrites, writeSchema } from "../../writes/index.ts";
import { orgAction } from "../action.ts";
import { entrySchema, inOrg, listOf, pagingByNumber } from "../schemas.ts";
import { scopeOf } from "./scope.ts";

const TIMELINE_LENGTH = 5000;

const runSchema = z.object({
  runId: z.string(),
  actor: actorSchema,
  purpose: z.enum(["call", "test"]),
  kind: runKindSchema,
  name: z.string().nullable(),
  version: z.number().nullable(),
  status: runStatusSchema,
  stage: z.string().nullable(),
  errorCode: z.string().nullable(),
  createdAt: time,
  updatedAt: time,
});

export const list = orgAction("GET", "/runs", "List runs, newest first", {
  ability: "inspect",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ ...pagingByNumber, status: runStatusSchema.optional() }))
  .output(listOf(runSchema))
  .handler(async ({ context, input }) => {
    const page = await pageRuns(context.services.store.db, scopeOf(context), input);
    return { ...page, items: page.items.map((run) => ({ ...run, runId: run.id })) };
  });

export const get = orgAction("GET", "/runs/{runId}", "Show a run, with its timeline and its writes", {
  ability: "inspect",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ runId: id }))
  .output(
    runSchema.extend({
      timeline: z.array(entrySchema).describe("The run's log entries, oldest first"),
      writes: z.array(writeSchema),
      waitingFor: waitingForSchema.optional(),
      code: z.string().optional(),
      input: z.unknown().optional(),
      outputs: z.record(z.string(), z.unknown()).optional().describe("The outputs of a script's stages"),
      output: z.unknown().optional(),
      error: errorSchema.optional(),
      logs: z.array(z.string()).optional(),
      transcript: z.array(hostedEntrySchema).optional().describe("What a hosted agent's model said and did"),
      usage: usageSchema.optional(),
    }),
  )
  .handler(async ({ context, input: { runId } }) => {
    const { services, org, principal } = context;
    const run = await getVisibleRun(services, scopeOf(context), runId);
    const isOwn =
      run.callerKey === callerKeyOf(actorOf(principal)) && (principal.kind === "agent" || may(org.role, "call"));
    const seesContents = isOwn || (principal.kind === "person" && may(org.role, "configure"));
    const page = { runId, limit: TIMELINE_LENGTH };
    const snapshot = await services.snapshots.current(org.id);
    const writes = seesContents ? (await pageWrites(services.store.db, snapshot, page)).items.reverse() : [];
    return {
      ...run,
      ...(seesContents && decryptRunContents(services, run)),
      runId,
      waitingFor: await waitingForOf(services.store.db, run),
      timeline: (await listEntries(services.store.db, org.id, page)).items.reverse(),
      writes: await viewsOfWrites(services, snapshot, principal, writes),
    };
  });
