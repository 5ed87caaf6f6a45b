import type { LogEntry, Outputs } from "../api.ts";
import { counted } from "../ui/words.ts";

export interface Step {
  entry: LogEntry;
  start: number;
  ms: number | null;
  stage: string;
}

const MODEL_STEPS: Record<string, string> = {
  skipped: "The stage's condition was not met",
  supplied: "The test supplied the model's output",
};

/** The actions that end a wait for writes, each with the word for how it ended. */
const WAIT_ENDS: Record<string, string> = { resume: "resumed", run: "stopped", cancel: "stopped" };

/**
 * Turns log entries into timeline steps. An entry is written when its step ends. A model's stage, or a wait for writes, has
 * one entry for its start and one for its end, and the two become one step.
 */
export function toSteps({ timeline, status }: Outputs["runs"]["get"]): Step[] {
  const steps: Step[] = [];
  let wait: Step | undefined;
  for (const entry of timeline) {
    const { kind, action, outcome, durationMs, detail } = entry;
    const at = Date.parse(entry.at);
    const step = { entry, start: at - (durationMs ?? 0), ms: durationMs, stage: String(detail.stage ?? "") };
    const begun = outcome === "finished" && steps.findLast((each) => each.entry.action === "stage");
    if (kind === "run" && wait && WAIT_ENDS[action]) {
      Object.assign(wait, { entry: { ...wait.entry, outcome: WAIT_ENDS[action] }, ms: at - wait.start });
      wait = undefined;
    } else if (kind === "run" && (action === "wait" || action === "resume")) {
      step.stage = steps.at(-1)?.stage ?? "";
      steps.push(step);
      if (action === "wait") wait = step;
    } else if (begun) Object.assign(begun, { entry, ms: at - begun.start });
    else if (kind === "call" || action === "stage" || action === "model") steps.push(step);
  }
  if (status === "running" || status === "waiting") return steps;
  return steps.map((step) =>
    step.entry.outcome === "waiting" ? { ...step, entry: { ...step.entry, outcome: "stopped" } } : step,
  );
}

/** Describes a step that is no call. */
export function stepLabel({ action, outcome, detail }: LogEntry): string {
  const writes = counted(Number(detail.writes), "write");
  if (action === "wait" && outcome === "waiting") return `Waiting for ${writes}`;
  if (action === "wait") return `Waited for ${writes}${outcome === "resumed" ? ", and went on" : ""}`;
  if (action === "resume") return "Picked up again after Countersign had stopped";
  if (action !== "model") return MODEL_STEPS[outcome] ?? "The model's work";
  const tokens = Number(detail.inputTokens) + Number(detail.outputTokens);
  return `The model's step ${detail.step}${tokens ? `, ${counted(tokens, "token")}` : ""}`;
}
