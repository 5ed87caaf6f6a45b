// The schemas of a transcript, which shows a person what a model wrote and which tools it called.
import type { ToolResultPart } from "ai";
import { z } from "zod";
import type { Answer } from "../../platform/models/ask.ts";
import type { HistoryMessage } from "../../platform/models/history.ts";

export const textEntrySchema = z.object({ kind: z.literal("text"), text: z.string().describe("Markdown") });

/** How a step ended. Countersign works this out from what happened, and never takes it from the model. */
export const stepOutcomeSchema = z.object({
  outcome: z.enum([
    ...(["succeeded", "failed", "refused", "unknown", "interrupted", "skipped"] as const),
    ...(["handed_over", "held", "prepared", "drafted", "tested"] as const),
  ]),
  note: z.string().describe("Countersign's own words for what the step did and did not do"),
  runId: z.string().optional().describe("The test run that the step started"),
});
export type StepOutcome = z.infer<typeof stepOutcomeSchema>;

export const stepEntrySchema = z.object({
  kind: z.literal("step"),
  tool: z.string(),
  title: z.string(),
  input: z.unknown(),
  status: z.enum(["running", "waiting", ...stepOutcomeSchema.shape.outcome.options]),
  ...stepOutcomeSchema.pick({ note: true, runId: true }).partial().shape,
  result: z.string().optional().describe("The start of the tool's result, or of its error"),
});

export const usageSchema = z.object({ steps: z.number(), inputTokens: z.number(), outputTokens: z.number() });
export type Usage = z.infer<typeof usageSchema>;

export type ModelEntry = z.infer<typeof textEntrySchema | typeof stepEntrySchema>;

export const hostedEntrySchema = z.discriminatedUnion("kind", [
  textEntrySchema,
  stepEntrySchema,
  z.object({ kind: z.literal("stage"), name: z.string() }),
]);
export type HostedEntry = z.infer<typeof hostedEntrySchema>;

export const INTERRUPTED = "The work ended during this step, so it may have been done only in part.";

/** The transcript of a run that has ended. A step that had not ended by then never will. */
export const withoutOpenSteps = (transcript: HostedEntry[]): HostedEntry[] =>
  transcript.map((entry) =>
    entry.kind === "step" && (entry.status === "running" || entry.status === "waiting")
      ? { ...entry, status: "interrupted", note: INTERRUPTED }
      : entry,
  );

/** A model's answer, with the results of those of its tool calls that have ended. */
export interface Turn {
  answer: Pick<Answer, "messages" | "text" | "calls" | "paused">;
  results: ToolResultPart[];
}

/** A conversation that was left in the middle of a turn. */
export interface SavedConversation {
  messages: HistoryMessage[];
  turn?: Turn;
}

export const noUsage = (): Usage => ({ steps: 0, inputTokens: 0, outputTokens: 0 });
