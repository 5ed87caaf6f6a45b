// A model works in steps: it is asked, and the tools that it names are run in order. Every step is logged and counted
// against the caps, and no request holds a secret that the organization keeps here.

import type { ModelMessage, ToolResultPart } from "ai";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Entry } from "../../log/entry-schema.ts";
import { CountersignError, type ErrorCode } from "../../platform/errors.ts";
import { publicError } from "../../platform/logger.ts";
import type { Answer } from "../../platform/models/ask.ts";
import { getModel } from "../../platform/models/setting.ts";
import { createRedactor } from "../../platform/redaction.ts";
import type { RunServices } from "../services.ts";
import { secretsKeptIn } from "./secrets.ts";
import type { Supervision } from "./supervise.ts";
import { inputSchemaOfTool, type ModelTool } from "./tool.ts";
import type { ModelEntry, Usage } from "./transcript.ts";

const SHOWN_CHARACTERS = 2000;
/** A shorter secret, such as the password "postgres", may be a word that the request needs. The gate removes those from their own system's answers. */
const DISTINCT_LENGTH = 12;

export interface Conversation<Context> extends Supervision {
  services: RunServices;
  /** What its entries in the log have in common. */
  logAs: Pick<Entry, "orgId" | "actor" | "subject" | "runId" | "detail">;
  /** Both are added to as it goes. */
  messages: ModelMessage[];
  usage: Usage;
  context: Context;
  /** Asked before each step, because what is held can change in the middle of a run. */
  brief(snapshot: Snapshot): Promise<{ instructions: string; tools: ModelTool<Context>[] }>;
  /** An entry is shown again whenever it has changed. `more` is the text that it has just gained. */
  show(entry: ModelEntry, more?: string): void;
  afterStep(): Promise<unknown>;
  /** Whether a tool has ended the conversation. */
  isOver?(): boolean;
}

const cut = (text: string, length: number, note: string) =>
  text.length > length ? text.slice(0, length).toWellFormed() + note : text;

function requireRoom({ steps, inputTokens, outputTokens }: Usage, { limits }: RunServices): void {
  const spent =
    (steps >= limits.modelSteps && `${limits.modelSteps} steps`) ||
    (inputTokens + outputTokens >= limits.modelTokens && `${limits.modelTokens} tokens`);
  if (spent)
    throw new CountersignError("limit_exceeded", `The model reached its limit of ${spent}. Give it a smaller task.`);
}

async function step<Context>(conversation: Conversation<Context>) {
  const { services, logAs, messages, usage, signal } = conversation;
  const setting = await getModel(services.store.db, services.secrets, logAs.orgId);
  const snapshot = await services.snapshots.current(logAs.orgId);
  const { instructions, tools } = await conversation.brief(snapshot);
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
  const said = { kind: "text" as const, text: "" };
  const answer = await ask(services, setting, {
    instructions,
    messages,
    signal,
    tools: tools.map((each) => ({ ...each, inputSchema: inputSchemaOfTool(each.input) })),
    redact: createRedactor(
      secretsKeptIn(services, snapshot, setting).filter(({ length }) => length >= DISTINCT_LENGTH),
    ),
    onText(more) {
      said.text += more;
      if (said.text.trim()) conversation.show(said, more);
    },
  }).catch(async (thrown) => {
    const error = publicError(thrown);
    await log(error.code === "cancelled" ? error.code : "failed", { code: error.code, message: error.message });
    throw error;
  });
  const { inputTokens, outputTokens } = answer;
  usage.inputTokens += inputTokens;
  usage.outputTokens += outputTokens;
  await log("succeeded", {
    inputTokens,
    outputTokens,
    tools: answer.calls.map(({ toolName }) => cut(toolName, 64, "…")),
  });
  if (answer.cutOff)
    throw new CountersignError("limit_exceeded", "The model's answer was cut off at its limit. Ask for less at once.");
  return { answer, tools };
}

/** The gate logs its own refusals. These are of what never got that far. */
const LOGGED_REFUSALS: ErrorCode[] = ["person_required", "forbidden"];

async function useTool<Context>(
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
  let told: object;
  try {
    await conversation.check();
    if (conversation.isOver?.())
      throw new CountersignError("invalid_state", "This came after the end, and was not done.");
    if (!tool)
      throw new CountersignError(
        "forbidden",
        `There is no such tool. There are ${tools.map(({ name }) => name).join(", ")}.`,
      );
    told = await tool.call(conversation.context, input);
    Object.assign(entry, { status: "succeeded", result: cut(JSON.stringify(told), SHOWN_CHARACTERS, "…") });
  } catch (thrown) {
    const { code, message } = publicError(thrown);
    told = thrown instanceof CountersignError ? thrown : { code, message };
    Object.assign(entry, { status: "failed", result: message });
    if (LOGGED_REFUSALS.includes(code)) {
      const detail = { ...logAs.detail, tool: cut(toolName, 64, "…"), code, message };
      await services.log({ ...logAs, kind: "run", action: "tool", outcome: "refused", detail });
    }
  }
  conversation.show(entry);
  const value = cut(JSON.stringify(told), services.limits.modelResultKb * 1024, "… [The rest was cut. Ask for less.]");
  return {
    type: "tool-result",
    toolCallId,
    toolName,
    output: { type: entry.status === "failed" ? "error-text" : "text", value },
  };
}

/** Goes on until the model asks for no tool, and gives what it said last. */
export async function converse<Context>(conversation: Conversation<Context>): Promise<string> {
  for (;;) {
    await conversation.check();
    requireRoom(conversation.usage, conversation.services);
    const { answer, tools } = await step(conversation);
    const results = await Array.fromAsync(answer.calls, (call) => useTool(conversation, tools, call));
    // Together, because a provider refuses a history in which a call has no result.
    conversation.messages.push(...answer.messages);
    if (results.length > 0) conversation.messages.push({ role: "tool", content: results });
    await conversation.afterStep();
    if (results.length === 0 || conversation.isOver?.()) return answer.text;
  }
}
