import { z } from "zod";
import { invalidInput } from "../../platform/errors.ts";
import { id, identifier } from "../../platform/input.ts";
import { runCode, runCodeInStage, startFunction } from "../../runs/code.ts";
import { runResultSchema } from "../../runs/result.ts";
import { finishStage as finish, startScript } from "../../runs/scripts/run.ts";
import { runnerFor } from "../../runs/start.ts";
import { orgAction } from "../action.ts";
import { callInput, inOrg } from "../schemas.ts";

export const start = orgAction({
  method: "POST",
  path: "/runs",
  summary: "Run code, a function or a script. Its writes are held for a person.",
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(
    inOrg.extend({
      code: z.string().optional().describe("The body of an async function, in TypeScript"),
      runId: id.optional().describe("With code: a script's run, whose current stage's resources it then holds"),
      function: identifier.optional(),
      script: identifier.optional(),
      input: callInput,
    }),
  )
  .output(runResultSchema)
  .handler(async ({ context: { gate, org, principal }, input: { code, runId, function: name, script, input } }) => {
    if ([code, name, script].filter((given) => given !== undefined).length !== 1 || (runId && code === undefined))
      throw invalidInput([{ path: "", message: "Give one of code, function and script, and runId only with code" }]);
    const runner = await runnerFor(gate, principal, org.id);
    if (code !== undefined) return runId ? runCodeInStage(runner, runId, code) : runCode(runner, code, input);
    return name ? startFunction(runner, name, input) : startScript(runner, script, input);
  });

export const finishStage = orgAction({
  method: "POST",
  path: "/runs/{runId}/finish-stage",
  summary: "Finish a model's stage, and go on with the script",
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(
    inOrg.extend({
      runId: id,
      stage: identifier.optional().describe("Refused unless the run is at this stage"),
      output: z.unknown().optional(),
    }),
  )
  .output(runResultSchema)
  .handler(async ({ context: { gate, org, principal }, input }) =>
    finish(await runnerFor(gate, principal, org.id), input),
  );
