// The tool-calling loop. In each step the model gets one request, and the tools that it calls are run in order. Every
// step is logged and counts towards the limits. The organization's stored secrets are redacted from every request.

import type { ToolResultPart } from "ai";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Entry } from "../../log/entry-schema.ts";
import { CountersignError, type ErrorCode } from "../../platform/errors.ts";

import { publicError } from "../../platform/logger.ts";
import type { Answer } from "../../platform/models/ask.ts";
import type { HistoryMessage } from "../../platform/models/history.ts";
import { getModel } from "../../platform/models/setting.ts";
import { createRedactor } from "../../platform/redaction.ts";
import { Interrupted } from "../execution.ts";
import type { RunServices } from "../services.ts";
import { listStoredSecrets } from "./secrets.ts";
import type { Supervision } from "./supervise.ts";
import { inputSchemaOfTool, type ModelTool } from "./tool.ts";
import {
  INTERRUPTED,
  type ModelEntry,
  type SavedConversation,
  type StepOutcome,
  type Turn,
  type Usage,
} from "./transcript.ts";

const SHOWN_CHARACTERS = 2000;
/**
 * Shorter secrets are not redacted here, because one such as the password "postgres" may be a word that the request
 * needs. The gate still removes them from their own system's answers.
 */
const MIN_REDACTED_LENGTH = 12;

export interface Conversation<Context> extends Supervision {
  services: RunServices;
  /** The fields that all of this conversation's log entries share. */
  logAs: Pick<Entry, "orgId" | "actor" | "subject" | "runId" | "detail">;
  /** The loop appends to `messages` and adds to `usage`. */
  messages: HistoryMessage[];
  usage: Usage;
  /** The turn to finish first, if the conversation was left in the middle of one. */
  turn?: Turn | undefined;
  /** Called when a tool leaves the run without ending it, with all that is needed to go on. */
  onInterrupted?(conversation: SavedConversation): void;
  context: Context;
  /** Returns the instructions and tools. It is called before each step, because grants can change during a run. */
  prepareStep(snapshot: Snapshot): Promise<{ instructions: string; tools: ModelTool<Context>[] }>;
  /** Called for a new transcript entry, and again whenever it changes. `more` is the text that was just appended. */
  show(entry: ModelEntry, more?: string): void;
  /** Says how the tool call that has just returned ended, if there is more to say than that it succeeded. */
  outcomeOf?(result: object): StepOutcome | undefined;
  /** Whether the tools keep their own results short. Otherwise a long result is cut, and the model is told so. */
  fitsItsResults?: boolean;
  afterStep(): Promise<unknown>;
  /** Whether a tool has ended the conversation. */
  isOver?(): boolean;
}

const truncate = (text: string, length: number, note: string) =>
  text.length > length ? text.slice(0, length).toWellFormed() + note : text;

/** Returns a value's JSON for a model that has no `results.get`. If that is too long it is cut, and says so. */
export const cutForModel = (value: object, { modelResultKb }: RunServices["limits"]): string =>
  truncate(JSON.stringify(value), modelResultKb * 1024, "… [The rest was cut. Ask for less.]");

function requireWithinLimits({ steps, inputTokens, outputTokens }: Usage, limits: RunServices["limits"]): void {
  const limit =
    (steps >= limits.modelSteps && `${limits.modelSteps} steps`) ||
    (inputTokens + outputTokens >= limits.modelTokens && `${limits.modelTokens} tokens`);
  if (limit)
    throw new CountersignError("limit_exceeded", `The model reached its limit of ${limit}. Give it a smaller task.`);
}

const isEmpty = ({ text, calls, paused }: Turn["answer"]) => !paused && calls.length === 0 && !text.trim();

/** Claude sometimes ends its turn without a word after a tool's result, and answers only if it is asked to go on. */
const GO_ON = "Your answer was empty. Go on with the task, or say how it ended.";

/** An empty answer is a failure, unless it follows a tool's result. */
const whyEmpty = (answer: Answer, messages: HistoryMessage[]) =>
  isEmpty(answer) && messages.at(-1)?.role !== "tool"
    ? new CountersignError("model_failed", "The model gave an empty answer. Try again, or choose another model.", {
        cause: "empty",
      })
    : undefined;

/** Asks the model, and returns its answer as a turn that has no results yet. */
async function step<Context>(conversation: Conversation<Context>) {
  const { services, logAs, messages, usage, signal } = conversation;
  const setting = await getModel(services.store.db, services.secrets, logAs.orgId);
  const snapshot = await services.snapshots.current(logAs.orgId);
  const { instructions, tools } = await conversation.prepareStep(snapshot);
  const { ask } = await import("../../platform/models/ask.ts");
  const started = performance.now();
  const log = (outcome: string, detail: object) =>
    services.log({
      ...logAs,
      kind: "run",
      action: "model",
      outcome,
      durationMs: performance.now() - started,
      detail: { ...logAs.detail, model: setting.model, step: usage.steps, ...detail },
    });

  usage.steps++;
  const textEntry = { kind: "text" as const, text: "" };
  const answer = await ask(services, setting, {
    instructions,
    messages,
    signal,
    tools: tools.map(({ name, description, input }) => ({ name, description, inputSchema: inputSchemaOfTool(input) })),
    redact: createRedactor(
      listStoredSecrets(services, snapshot, setting).filter(({ length }) => length >= MIN_REDACTED_LENGTH),
    ),
    onText(more) {
      textEntry.text += more;
      if (textEntry.text.trim()) conversation.show(textEntry, more);
    },
  }).catch(async (thrown) => {
    const error = publicError(thrown);
    await log(error.code === "cancelled" ? error.code : "failed", { code: error.code, message: error.message });
    throw error;
  });
  const { inputTokens, outputTokens } = answer;
  usage.inputTokens += inputTokens;
  usage.outputTokens += outputTokens;
  const failure = answer.failure ?? whyEmpty(answer, messages);
  await log(failure ? "failed" : "succeeded", {
    ...(failure && { code: failure.code, message: failure.message }),
    inputTokens,
    outputTokens,
    tools: answer.calls.map(({ toolName }) => truncate(toolName, 64, "…")),
  });
  if (failure) throw failure;
  const { messages: added, text, calls, paused } = answer;
  return { turn: { answer: { messages: added, text, calls, paused }, results: [] }, tools };
}

/** Refusals that happen before a call reaches the gate. The gate logs its own. */
const LOGGED_REFUSALS: ErrorCode[] = ["person_required", "forbidden"];

const REFUSALS: ErrorCode[] = [...LOGGED_REFUSALS, "not_enabled", "not_offered"];

/** Runs one tool call. A failure is not thrown: it becomes the result that the model reads. */
async function runTool<Context>(
  conversation: Conversation<Context>,
  tools: ModelTool<Context>[],
  { toolCallId, toolName, input }: Answer["calls"][number],
): Promise<ToolResultPart> {
  const { services, logAs } = conversation;
  const tool = tools.find(({ name }) => name === toolName);
  const entry: ModelEntry = {
    kind: "step",
    tool: toolName,
    title: tool?.title(input) ?? toolName,
    input,
    status: "running",
  };
  conversation.show(entry);
  let toolOutput: object;
  let [hasBegun, isError] = [false, false];
  try {
    await conversation.check();
    if (conversation.isOver?.())
      throw new CountersignError("invalid_state", "The task had ended, so this call was not made.");
    hasBegun = true;
    if (!tool)
      throw new CountersignError(
        "forbidden",
        `There is no such tool. There are ${tools.map(({ name }) => name).join(", ")}.`,
      );
    toolOutput = await tool.call(conversation.context, input);
    const { outcome = "succeeded", ...details } = conversation.outcomeOf?.(toolOutput) ?? {};
    Object.assign(entry, {
      status: outcome,
      ...details,
      result: truncate(JSON.stringify(toolOutput), SHOWN_CHARACTERS, "…"),
    });
  } catch (thrown) {
    if (thrown instanceof Interrupted) {
      entry.status = "waiting";
      throw thrown;
    }
    const { code, message } = publicError(thrown);
    toolOutput = thrown instanceof CountersignError ? thrown : { code, message };
    isError = true;
    Object.assign(entry, { status: REFUSALS.includes(code) ? "refused" : "failed", note: message, result: message });
    if (!hasBegun) Object.assign(entry, { status: "skipped", note: "The work had ended before this step began." });
    else if (conversation.signal.aborted) Object.assign(entry, { status: "interrupted", note: INTERRUPTED });
    if (LOGGED_REFUSALS.includes(code)) {
      const detail = { ...logAs.detail, tool: truncate(toolName, 64, "…"), code, message };
      await services.log({ ...logAs, kind: "run", action: "tool", outcome: "refused", detail });
    }
  }
  conversation.show(entry);
  const value = conversation.fitsItsResults ? JSON.stringify(toolOutput) : cutForModel(toolOutput, services.limits);
  return {
    type: "tool-result",
    toolCallId,
    toolName,
    output: { type: isError ? "error-text" : "text", value },
  };
}

async function nextTurn<Context>(
  conversation: Conversation<Context>,
): Promise<{ turn: Turn; tools: ModelTool<Context>[] }> {
  const { turn, services, logAs, usage } = conversation;
  conversation.turn = undefined;
  if (turn) return { turn, ...(await conversation.prepareStep(await services.snapshots.current(logAs.orgId))) };
  requireWithinLimits(usage, services.limits);
  return step(conversation);
}

/** Runs steps until the model calls no tool or a tool ends the conversation. Returns the model's last text. */
export async function converse<Context>(conversation: Conversation<Context>): Promise<string> {
  for (let textBeforePause = ""; ; ) {
    await conversation.check();
    const { turn, tools } = await nextTurn(conversation);
    const { answer, results } = turn;
    if (isEmpty(answer)) {
      conversation.messages.push({ role: "user", content: GO_ON });
      continue;
    }
    try {
      for (const call of answer.calls.slice(results.length)) results.push(await runTool(conversation, tools, call));
    } catch (error) {
      if (error instanceof Interrupted) conversation.onInterrupted?.({ messages: conversation.messages, turn });
      throw error;
    }
    // Append the calls and their results together, because providers reject a history in which a call has no result.
    conversation.messages.push(...answer.messages);
    if (results.length > 0) conversation.messages.push({ role: "tool", content: results });
    await conversation.afterStep();
    const text = textBeforePause + answer.text;
    if ((results.length === 0 && !answer.paused) || conversation.isOver?.()) return text;
    textBeforePause = answer.paused ? text : "";
  }
}
