// Chat Completions, as compatible servers speak it. A model whose id is one of OpenAI's current ones refuses tools here.
import { halves } from "./shared.ts";

function whyRejected({ model, tools, reasoning_effort }) {
  if (/^gpt-(5\.[6-9]|[6-9])/.test(model) && tools && reasoning_effort !== "none")
    return `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.`;
}

function stream({ text, calls, tokens, thinking, refusal, filtered, cutOff, reason }) {
  const chunk = (delta, finish_reason = null) => ({ id: "chat-1", choices: [{ index: 0, delta, finish_reason }] });
  const stop = filtered ? "content_filter" : cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop";
  return {
    events: [
      chunk({ role: "assistant", content: "", refusal: null }),
      ...(thinking ? [chunk({ reasoning_content: thinking })] : []),
      ...(text ? halves(text) : []).map((content) => chunk({ content })),
      ...(refusal ? halves(refusal) : []).map((part) => chunk({ refusal: part })),
      ...calls.flatMap(({ id, name, input }, index) => [
        chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
        ...halves(input).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ],
    ending: [
      chunk({}, reason ?? stop),
      { id: "chat-1", choices: [], usage: { prompt_tokens: tokens, completion_tokens: 10 } },
      "[DONE]",
    ],
  };
}

function read({ messages, tools = [] }) {
  const ofRole = (role) => messages.filter((message) => message.role === role);
  return {
    instructions: ofRole("system")[0].content,
    tools: tools.map((tool) => tool.function.name),
    calls: messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id),
    answered: ofRole("tool").map((result) => result.tool_call_id),
    results: ofRole("tool").map(({ content }) => content),
    reasoning: messages.filter((message) => message.reasoning_content).length,
  };
}

export const chat = { read, whyRejected, stream };
