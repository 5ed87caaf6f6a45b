// What a hosted agent's model can do. Operations are told as TypeScript and share one tool, because providers refuse a
// whole request over one parameter name, such as `$top` or `filter[id]`, that a system is free to use.
import { z } from "zod";
import { jsonObject, text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { answeringCode, type CallerNow, callReference } from "../calls.ts";
import { requireShortCode } from "../code.ts";
import { type Execution, requireSmall } from "../execution.ts";
import { search } from "../guide/search.ts";
import { signaturesOf } from "../guide/signatures.ts";
import type { Held } from "../holdings.ts";
import { modelTool } from "../models/tool.ts";

export interface Desk {
  caller: CallerNow;
  /** As of the present step. */
  held: Held[];
  /** Does one stretch of the run, and gives `{output, logs}`. */
  during(work: (execution: Execution) => Promise<unknown>): Promise<JsonObject>;
  finished?: { output: unknown };
}

const FOUND = 8;

const call = modelTool({
  name: "call",
  description: "Calls one of your operations or functions. A read gives its data. A write gives its status.",
  input: z.strictObject({
    operation: z
      .string()
      .max(300)
      .regex(/^(\w+\.){1,2}[\w$]+$/, "must be a name from your signatures")
      .describe("Its name, as in its signature"),
    input: jsonObject.default({}),
  }),
  title: ({ operation }) => `Call ${operation}`,
  call({ caller, held, during }: Desk, { operation, input }) {
    // As in code, since a built-in's name can stand for several connections.
    if (held.some(({ name }) => name === operation))
      return during((execution) => answeringCode(execution, caller)(operation, input));
    // Any other name still goes to the gate, which logs its answer.
    const reference = operation.split(".").slice(-2).join(".");
    return during((execution) => callReference(execution, caller, reference, input));
  },
});

const run = modelTool({
  name: "run",
  description:
    "Runs the body of an async TypeScript function that calls your operations, and gives what it returns. Use it for arithmetic, for many calls, and to keep a few fields of a long answer. There is no network, file system or import.",
  input: z.strictObject({ code: z.string() }),
  title: () => "Run code",
  call: ({ caller, during }: Desk, { code }) =>
    during(async (execution) => {
      requireShortCode(code, execution.services);
      return execution.sandbox.evaluate({ form: "body", source: code }, {}, answeringCode(execution, caller));
    }),
});

const find = modelTool({
  name: "search",
  description: "Finds operations among those that you hold, and gives their signatures.",
  input: z.strictObject({ query: text(200).describe("What you want to do, in plain words") }),
  title: ({ query }) => `Search for “${query}”`,
  call: ({ held, during }: Desk, { query }) =>
    during(async ({ services, snapshot }) =>
      signaturesOf(services.store.db, await search(snapshot, held, query, FOUND)),
    ),
});

const finish = modelTool({
  name: "finish_stage",
  description: "Ends this stage. Later stages can read its output.",
  input: z.strictObject({
    output: z.unknown().optional().describe("What the stage's instructions ask for, if anything"),
  }),
  title: () => "Finish the stage",
  call: (desk: Desk, { output = null }) =>
    desk.during(async ({ services }) => {
      requireSmall(output, "A stage's output", services);
      desk.finished = { output };
      return "The stage is finished.";
    }),
});

export const hostedTools = ({ inStage, searches }: { inStage: boolean; searches: boolean }) => [
  call,
  run,
  ...(searches ? [find] : []),
  ...(inStage ? [finish] : []),
];
