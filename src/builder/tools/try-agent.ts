import { z } from "zod";
import { tryFields } from "../../actions/resources/try-agent.ts";
import { FUNCTIONS } from "../../catalog/grants.ts";
import { invalidField } from "../../platform/errors.ts";
import { id, identifier, text } from "../../platform/input.ts";
import { MAX_WAIT_SECONDS } from "../../platform/limits.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { ended } from "../outcome.ts";
import type { ToolContext } from "../tool-context.ts";
import { shorten, shortSample } from "./connect.ts";
import { findWaitingProofs, withWaitingProofs } from "./waiting-proofs.ts";

const LISTED_CALLS = 20;
const ANSWER_CHARACTERS = 2000;

type Run = Awaited<ReturnType<ToolContext["client"]["runs"]["get"]>>;

/** Waits for the run to end. An outside assistant's request would time out, so it waits only once. */
async function follow({ client, org, signal }: ToolContext, runId: string): Promise<Run> {
  for (;;) {
    const run = await client.runs.get({ org, runId, waitSeconds: MAX_WAIT_SECONDS });
    if (run.status !== "running" || !signal) return run;
    if (!signal.aborted) continue;
    await client.runs.cancel({ org, runId });
    throw signal.reason;
  }
}

const CALL_ENDINGS = {
  succeeded: ["read was made", "reads were made"],
  prepared: ["write was only prepared", "writes were only prepared"],
  refused: ["call was refused", "calls were refused"],
  failed: ["call failed", "calls failed"],
};

/** Counts the run's calls as the log has them. A function's own entry counts only if it was refused or failed. */
function countCalls(calls: Run["timeline"]): string {
  const counted = calls.filter(
    ({ subject, outcome }) => outcome !== "succeeded" || !subject.startsWith(`${FUNCTIONS}.`),
  );
  const counts = Object.entries(CALL_ENDINGS).flatMap(([ending, [one, several]]) => {
    const { length } = counted.filter(({ outcome }) => outcome === ending);
    return length > 0 ? `${length} ${length === 1 ? one : several}` : [];
  });
  return counts.join(", ") || "no operation was called";
}

function report({ runId, name, version, status, error, ...run }: Run) {
  const calls = run.timeline.filter(({ kind }) => kind === "call");
  const did = `${countCalls(calls)}. Nothing was held or sent.`;
  const subject = `version ${version} of ${name}`;
  if (status === "running")
    return {
      ...ended("unknown", `The test of ${subject} has not ended. So far, ${did}`),
      runId,
      next: "Call try_agent with this runId.",
    };
  const isListOfCalls = !run.transcript && run.code === undefined;
  return {
    ...(error
      ? ended(
          status === "cancelled" ? "interrupted" : "failed",
          `The test of ${subject} ended early: ${error.message} Before that, ${did}`,
        )
      : ended("tested", `As ${subject}, ${did}`)),
    runId,
    ...(isListOfCalls && Array.isArray(run.output)
      ? { calls: run.output.map(shortSample) }
      : {
          calls: calls.slice(0, LISTED_CALLS).map(({ subject, outcome, detail }) => ({
            operation: subject,
            outcome,
            message: shortSample(detail?.message),
          })),
          ...(calls.length > LISTED_CALLS && { moreCalls: calls.length - LISTED_CALLS }),
          output: typeof run.output === "string" ? shorten(run.output, ANSWER_CHARACTERS) : shortSample(run.output),
        }),
    ...(run.prepared?.length && { prepared: shortSample(run.prepared) }),
    ...(run.logs?.length && { printed: shortSample(run.logs) }),
  };
}

async function reportAtEnd(context: ToolContext, runId: string) {
  const run = await follow(context, runId);
  const refused = run.timeline.filter(({ kind, outcome }) => kind === "call" && outcome === "refused");
  return withWaitingProofs(
    await findWaitingProofs(
      context,
      refused.map(({ subject }) => subject),
    ),
    report(run),
  );
}

export const tryAgent = modelTool({
  name: "try_agent",
  description:
    "Tries an agent's draft (else its live version) as a test, with its instructions, resources and terms, and the drafts of its script and functions. Reads are real; writes are only prepared. Give calls or code to see what its terms allow and refuse. Give task, or its script's input, to run it on the organization's model.",
  input: z.strictObject({
    name: identifier,
    task: text(100_000).optional(),
    ...tryFields,
    runId: id.optional().describe("Instead: waits again for a try that had not ended"),
  }),
  title: ({ name }) => `Try the agent ${name}`,
  async call(context: ToolContext, { runId, task, ...request }) {
    const { client, org } = context;
    const { calls, code, input } = request;
    if ([runId, task, calls, code ?? input].filter((given) => given !== undefined).length !== 1)
      throw invalidField("", "Give one of calls, code, task, input and runId");
    if (runId) {
      const { purpose, kind, prepared } = await client.runs.get({ org, runId });
      if (purpose !== "test" || kind !== "agent" || !prepared) throw invalidField("runId", "is not a try of yours");
      return reportAtEnd(context, runId);
    }
    const started = await client.agents.try({
      org,
      ...request,
      input: task === undefined ? input : { message: task },
      wait: false,
    });
    return {
      ...(await reportAtEnd(context, started.runId)),
      ...(started.drafts.length > 0 && { drafts: started.drafts }),
    };
  },
});
