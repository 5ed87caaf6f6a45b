import { z } from "zod";
import { actorOf } from "../../identity/principal.ts";
import { invalidField } from "../../platform/errors.ts";
import { id, identifier } from "../../platform/input.ts";
import { runCode, runCodeInStage, startFunction } from "../../runs/code.ts";
import { startAgent } from "../../runs/hosted/run.ts";
import { cancelRun } from "../../runs/inspect.ts";
import { runResultSchema } from "../../runs/result.ts";
import { finishStage as finish, startScript } from "../../runs/scripts/run.ts";
import { createRunner } from "../../runs/start.ts";
import { orgAction } from "../action.ts";
import { callInput, inOrg } from "../schemas.ts";
import { scopeOf } from "./scope.ts";

export const start = orgAction(
  "POST",
  "/runs",
  "Run code, a function, a script or a hosted agent. Its writes are held for a person.",
  { ability: "call", tokens: ["agent", "use", "admin"] },
)
  .input(
    inOrg.extend({
      code: z.string().optional().describe("The body of an async function, in TypeScript"),
      runId: id.optional().describe("Runs the code with the resources of this script run's current stage"),
      function: identifier.optional(),
      script: identifier.optional(),
      agent: identifier.optional().describe("An agent to run on the organization's model"),
      input: callInput,
      wait: z.boolean().default(true).describe("For an agent, false returns `running` at once"),
    }),
  )
  .output(runResultSchema)
  .handler(async ({ context: { services, org, principal }, input: asked }) => {
    const { code, runId, function: name, script, agent, input, wait } = asked;
    if (
      [code, name, script, agent].filter((given) => given !== undefined).length !== 1 ||
      (runId && code === undefined)
    )
      throw invalidField("", "Give one of code, function, script and agent, and runId only with code");
    if (!wait && !agent) throw invalidField("wait", "can be false only with agent");
    const runner = await createRunner(services, principal, org.id);
    if (agent) return startAgent(runner, agent, input, wait);
    if (code !== undefined) return runId ? runCodeInStage(runner, runId, code) : runCode(runner, code, input);
    return name ? startFunction(runner, name, input) : startScript(runner, script, input);
  });

export const finishStage = orgAction(
  "POST",
  "/runs/{runId}/finish-stage",
  "Finish a model's stage, and continue the script",
  { ability: "call", tokens: ["agent", "use", "admin"] },
)
  .input(
    inOrg.extend({
      runId: id,
      stage: identifier.optional().describe("Refused unless the run is at this stage"),
      output: z.unknown().optional(),
    }),
  )
  .output(runResultSchema)
  .handler(async ({ context: { services, org, principal }, input }) =>
    finish(await createRunner(services, principal, org.id), input),
  );

export const cancel = orgAction(
  "POST",
  "/runs/{runId}/cancel",
  "Cancel a waiting run, or a hosted agent's. Its waiting writes are not cancelled.",
  { ability: "call", tokens: ["agent", "use", "admin"] },
)
  .input(inOrg.extend({ runId: id }))
  .output(z.object({ runId: z.string(), status: z.literal("cancelled") }))
  .handler(async ({ context, input: { runId } }) => {
    await cancelRun(context.services, actorOf(context.principal), scopeOf(context), runId);
    return { runId, status: "cancelled" };
  });
