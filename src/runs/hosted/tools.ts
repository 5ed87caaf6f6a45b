// The tools of a hosted agent's model. All operations share the `call` tool and are described as TypeScript, because
// model providers reject a whole request over one parameter name, such as `$top` or `filter[id]`, that a system may
// well use.

import { z } from "zod";
import { FUNCTIONS } from "../../catalog/grants.ts";
import { id, jsonObject, text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { hasEnded, type Receipt } from "../../writes/index.ts";
import { receiptInList } from "../answers/write.ts";
import { countByStatus, notesOn } from "../answers/write-list.ts";
import { answerUnsavedCode, callReference, FIRST_SITE } from "../calls.ts";
import { evaluateCode, requireShortCode } from "../code.ts";
import { type Execution, requireSmallOutput } from "../execution.ts";
import { findPart, isNamed } from "../guide/parts.ts";
import { searchForModel } from "../guide/search.ts";
import { HOSTED_READER, signaturesOf, signaturesOfFound, typeOfPart } from "../guide/signatures.ts";
import type { Held } from "../holdings.ts";
import { modelTool } from "../models/tool.ts";
import type { StepWrite } from "../models/write-outcome.ts";
import type { GetCaller } from "../operation-call.ts";
import { loadReceipt, waitForWrites } from "../waiting/outcomes.ts";

/** The state that the tools share during one task. */
export interface TaskContext {
  caller: GetCaller;
  /** What the agent holds, refreshed before each step. */
  held: Held[];
  /** Runs `work` as one execution of the run, and returns the answer for the model. */
  execute(work: (execution: Execution) => Promise<unknown>): Promise<JsonObject>;
  /** The writes that the current tool call has made or waited for. */
  stepWrites: StepWrite[];
  /** Set by `finish_stage`. */
  finished?: { output: unknown };
}

const MAX_WAITED_WRITES = 1000;

const call = modelTool({
  name: "call",
  description: "Calls one of your operations or functions. A read returns its data, a write its status.",
  input: z.strictObject({
    operation: z
      .string()
      .max(300)
      .regex(/^(\w+\.){1,2}[\w$]+$/, "must be a name from your signatures")
      .describe("Its name, as in its signature"),
    input: jsonObject.default({}),
  }),
  title: ({ operation }) => `Call ${operation}`,
  async call({ caller, held, execute }: TaskContext, { operation, input }) {
    const reference = operation.split(".").slice(-2).join(".");
    const beside: JsonObject = {};
    const onFile = (file: unknown) => Object.assign(beside, { file });
    const answer = await execute((started) => {
      // What a function downloads is its own affair.
      const execution = reference.startsWith(`${FUNCTIONS}.`) ? started : { ...started, onFile };
      // Resolve the name as code would, because a built-in's name can stand for several connections. Any other name
      // still goes to the gate, which logs its answer.
      return held.some(({ name }) => name === operation)
        ? answerUnsavedCode(execution, caller)(operation, input, FIRST_SITE)
        : callReference(execution, caller, reference, input, FIRST_SITE);
    });
    return { ...answer, ...beside };
  },
});

const run = modelTool({
  name: "run",
  description:
    "Runs the body of an async TypeScript function that calls your operations, and returns its result. Use it for arithmetic, for many calls, and to keep a few fields of a long answer. There is no network, file system or import.",
  input: z.strictObject({ code: z.string() }),
  title: () => "Run code",
  call: ({ caller, execute }: TaskContext, { code }) =>
    execute(async (execution) => {
      requireShortCode(code, execution.services);
      return evaluateCode(execution, caller, code);
    }),
});

const wait = modelTool({
  name: "wait_for_writes",
  description:
    "Waits until these writes have ended, which can take days. Returns the status of each, with its output if it was sent, and otherwise the reason.",
  input: z.strictObject({ writeIds: z.array(id).min(1).max(MAX_WAITED_WRITES) }),
  title: ({ writeIds }) => `Wait for ${writeIds.length === 1 ? "a write" : `${writeIds.length} writes`}`,
  async call(context: TaskContext, { writeIds }) {
    let receipts: Receipt[] = [];
    const answer = await context.execute(async (execution) => {
      receipts = await Array.fromAsync(new Set(writeIds), (each) => loadReceipt(execution, each, FIRST_SITE));
      const unended = receipts.filter(({ status }) => !hasEnded(status)).map(({ writeId }) => writeId);
      if (unended.length > 0) return waitForWrites(execution, unended, FIRST_SITE);
      context.stepWrites.push(...receipts);
      return receipts.map((receipt) => ({ ...receiptInList(receipt), operation: receipt.operation }));
    });
    // Large outputs must not hide that a write was not sent.
    return "result" in answer
      ? { ...answer, writeCounts: countByStatus(receipts), writeNotes: notesOn(receipts) }
      : answer;
  },
});

const find = modelTool({
  name: "search",
  description: "Searches the operations that you hold, and returns their signatures.",
  input: z.strictObject({
    query: text(300).describe("What you want to do, in plain words, or an operation's name for its whole signature"),
  }),
  title: ({ query }) => `Search for “${query}”`,
  call: ({ held, execute }: TaskContext, { query }) =>
    execute(async ({ services, snapshot }) => {
      const { db } = services.store;
      const part = findPart(held, query);
      if (part) return typeOfPart(db, part, HOSTED_READER);
      const named = held.filter((each) => isNamed(each, query));
      if (named.length > 0) return signaturesOf(db, named, HOSTED_READER);
      const { miss, ...matches } = await searchForModel(snapshot, held, query);
      const signatures = await signaturesOfFound(db, matches, HOSTED_READER);
      return miss ? [miss.next, ...miss.available, "", signatures].join("\n").trim() : signatures;
    }),
});

const finish = modelTool({
  name: "finish_stage",
  description: "Ends this stage. Later stages can read its output.",
  input: z.strictObject({
    output: z.unknown().optional().describe("What the stage's instructions ask for, if anything"),
  }),
  title: () => "Finish the stage",
  call: (context: TaskContext, { output = null }) =>
    context.execute(async ({ services }) => {
      requireSmallOutput(output, "A stage's output", services);
      context.finished = { output };
      return "The stage is finished.";
    }),
});

export const hostedTools = ({ inStage, canSearch, canWait }: Record<"inStage" | "canSearch" | "canWait", boolean>) => [
  call,
  run,
  ...(canWait ? [wait] : []),
  ...(canSearch ? [find] : []),
  ...(inStage ? [finish] : []),
];
