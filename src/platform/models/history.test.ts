import { expect, test } from "vitest";
import { createRedactor } from "../redaction.ts";
import { type HistoryMessage, messagesToSend, validReasoningFrom, withOrigin } from "./history.ts";
import type { ModelSetting } from "./setting.ts";

const setting: ModelSetting = { orgId: "o", provider: "anthropic", address: "https://a.test", model: "m", key: null };
const hello: HistoryMessage = { role: "user", content: "Hello" };
const reply: HistoryMessage = {
  role: "assistant",
  content: [
    { type: "reasoning", text: "", providerOptions: { anthropic: { signature: "signed" } } },
    { type: "text", text: "Hello.", providerOptions: undefined },
  ],
};

const promptOf = (messages: HistoryMessage[]) => ({
  instructions: "",
  tools: [],
  messages,
  redact: createRedactor([]),
});
const sent = (messages: HistoryMessage[]) =>
  messagesToSend(setting, messages, validReasoningFrom(setting, promptOf(messages)));

test("a reply that an earlier release stored goes back without its thinking, since nobody knows what it followed", () => {
  expect(sent([hello, reply, hello])[1]).toEqual({ role: "assistant", content: [{ type: "text", text: "Hello." }] });
});

test("a reply keeps its thinking after being stored as JSON", () => {
  const history = [hello, withOrigin(setting, promptOf([hello]), 1, reply), hello];
  expect(sent(JSON.parse(JSON.stringify(history)))).toEqual([hello, reply, hello]);
});
