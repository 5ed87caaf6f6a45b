// Anthropic's Messages API, after its pages on preserved thinking and on stop reasons. The model thinks before every
// answer, and signs its thinking over the system prompt, the tools and the messages before it.
import { digest, halves, NAME } from "./shared.ts";

const blocksOf = (messages) =>
  messages.flatMap(({ role, content }, message) =>
    content.map((block, index) => ({ role, block, path: `messages.${message}.content.${index}` })),
  );

const isThinking = ({ block }) => block.type === "thinking" || block.type === "redacted_thinking";
const sealOf = ({ block }) => block.signature ?? block.data;

function sign({ system, tools }, before, thinking) {
  const prefix = before.filter((each) => !isThinking(each)).map(({ role, block }) => [role, block]);
  return [digest(thinking), digest([system, tools, prefix]), digest(before.filter(isThinking).map(sealOf).at(-1))];
}

/** Thinking may be left out from the start or from the end, but not from between other thinking. */
function whyThinkingIsInvalid(request, before, each) {
  const [text, prefix, previous] = sealOf(each).split(".");
  const expected = sign(request, before, each.block.thinking);
  const invalid = `${each.path}: Invalid \`signature\` in \`thinking\` block`;
  if (text !== expected[0]) return invalid;
  if (prefix !== expected[1] || (before.some(isThinking) && previous !== expected[2]))
    return `${invalid}. The block is bound to a different conversation.`;
}

function whyRejected(request) {
  const blocks = blocksOf(request.messages);
  if (request.thinking?.block_binding) return "thinking.block_binding: Extra inputs are not permitted";
  if (request.messages.some(({ content }) => content.length === 0)) return "all messages must have non-empty content";
  const ids = blocks.flatMap(({ block }) => (block.type === "tool_use" ? block.id : []));
  if (new Set(ids).size < ids.length) return "`tool_use` ids must be unique";
  for (const [index, each] of blocks.entries()) {
    const { block, path } = each;
    if (block.type === "text" && !block.text.trim()) return "text content blocks must contain non-whitespace text";
    if (block.type === "tool_use" && !(/^[\w-]+$/.test(block.id) && NAME.test(block.name)))
      return `${path}.tool_use: String should match pattern '^[a-zA-Z0-9_-]+$'`;
    const invalid = isThinking(each) && whyThinkingIsInvalid(request, blocks.slice(0, index), each);
    if (invalid) return invalid;
  }
}

/** `thinking` is its text, which is empty by default; null for an older model that does not think; or "redacted". */
function thinkingBlocks(request, thinking) {
  if (thinking === null) return [];
  const signed = (text) => sign(request, blocksOf(request.messages), text).join(".");
  if (thinking === "redacted") return [[{ type: "redacted_thinking", data: signed() }, []]];
  const deltas = [
    { type: "thinking_delta", thinking },
    { type: "signature_delta", signature: signed(thinking) },
  ];
  return [[{ type: "thinking", thinking: "", signature: "" }, deltas]];
}

function stream({ text, calls, tokens, thinking = "", refusal, filtered, cutOff, reason }, request) {
  const usage = { input_tokens: tokens, output_tokens: 1 };
  const blocks = [
    ...thinkingBlocks(request, thinking),
    ...(text ? [[{ type: "text", text: "" }, halves(text).map((part) => ({ type: "text_delta", text: part }))]] : []),
    ...calls.map(({ id, name, input }) => [
      { type: "tool_use", id, name, input: {} },
      halves(input).map((part) => ({ type: "input_json_delta", partial_json: part })),
    ]),
  ];
  const stop = refusal || filtered ? "refusal" : cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
  const details = refusal && { stop_details: { type: "refusal", category: "cyber", explanation: refusal } };
  return {
    events: [
      { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } },
      ...blocks.flatMap(([block, deltas], index) => [
        { type: "content_block_start", index, content_block: block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    ending: [
      {
        type: "message_delta",
        delta: { stop_reason: reason ?? stop, stop_sequence: null, ...details },
        usage: { output_tokens: 10 },
      },
      { type: "message_stop" },
    ],
  };
}

function read({ system, tools = [], messages }) {
  const blocks = blocksOf(messages);
  const ofType = (type) => blocks.map(({ block }) => block).filter((block) => block.type === type);
  return {
    instructions: system[0].text,
    tools: tools.map(({ name }) => name),
    calls: ofType("tool_use").map(({ id }) => id),
    answered: ofType("tool_result").map((result) => result.tool_use_id),
    results: ofType("tool_result").map(({ content }) => content),
    reasoning: blocks.filter(isThinking).length,
  };
}

export const anthropic = { read, whyRejected, stream };
