// A plan is a run's writes as numbered steps. It is decided through `POST /writes/decide`, which names each write and its
// digest, so an approval never covers a step that the run adds later.

import { z } from "zod";
import { actorSchema } from "../../identity/principal.ts";
import { id } from "../../platform/input.ts";
import { noSuchRun } from "../../runs/inspect.ts";
import { findRun, runStatusSchema } from "../../runs/record.ts";
import {
  findWrite,
  planUrl,
  stepNumberOf,
  stepsOf,
  viewsOfWrites,
  waitingPlans,
  writeSchema,
} from "../../writes/index.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";
import { scopeOf } from "./view.ts";

const waitingPlanSchema = z.object({
  runId: z.string(),
  requestedBy: actorSchema,
  pending: z.number().describe("How many of its steps wait for a person"),
  createdAt: z.iso.datetime().describe("When the first of those was asked for"),
});

export const list = personOrgAction("GET", "/plans", "List the newest runs in which several writes are waiting", {
  ability: "decide",
})
  .input(inOrg)
  .output(z.object({ items: z.array(waitingPlanSchema) }))
  .handler(async ({ context: { services, org } }) => ({
    items: (await waitingPlans(services.store.db, org.id)).map(({ runId, caller, pending, createdAt }) => ({
      runId: runId ?? "",
      requestedBy: actorSchema.parse(caller.actor),
      pending,
      createdAt: new Date(createdAt).toISOString(),
    })),
  }));

const planSchema = z.object({
  runId: z.string(),
  url: z.string().describe("The plan's approval page"),
  runStatus: runStatusSchema.optional().describe("A run that is `running` or `waiting` may add steps"),
  isAwaited: z.boolean().describe("The run waits for the outcome of writes, and goes on when it is known"),
  steps: z.array(writeSchema.extend({ step: z.number() })),
});

export const get = orgAction("GET", "/plans/{runId}", "Show a run's writes as a plan, in order", {
  ability: "decide",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ runId: id }))
  .output(planSchema)
  .handler(async ({ context, input: { runId } }) => {
    const { services, org, principal } = context;
    const [{ db }, scope] = [services.store, scopeOf(context)];
    const steps = await stepsOf(db, runId);
    const writes = (await Array.fromAsync(steps, (step) => findWrite(db, scope, step.id))).filter((write) => !!write);
    const run = await findRun(db, scope, runId);
    if (!run && writes.length === 0) throw noSuchRun(runId);

    const snapshot = await services.snapshots.current(org.id);
    const views = await viewsOfWrites(services, snapshot, principal, writes, { isStep: true });
    return {
      runId,
      url: planUrl(services.publicUrl, snapshot.name, runId),
      runStatus: run?.status,
      isAwaited: run?.status === "waiting" && run.stage === null,
      steps: views.map((view) => ({
        ...view,
        step: stepNumberOf(steps, view.writeId) ?? 0,
        // A write that this run repeated has the numbers of the plan in which it was first made.
        references: view.references?.map((each) => ({ ...each, step: stepNumberOf(steps, each.writeId) })),
      })),
    };
  });
