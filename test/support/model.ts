// Stands in for a model. It says what a test has scripted, in the streams of Anthropic's Messages API and of OpenAI's
// Chat Completions, and like those it refuses a history in which a tool call has no result.
import { json, startSystem } from "./system.ts";

export const PROVIDERS = ["anthropic", "openai_compatible"];
export const MODEL_KEY = "model-key-7c1e90ab55";

/** A step that uses one tool. */
export const use = (name, input = {}) => ({ calls: [[name, input]] });

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function* anthropic({ text, calls, tokens, cutOff }) {
  const usage = { input_tokens: tokens, output_tokens: 1 };
  yield { type: "message_start", message: { id: "msg_1", type: "message", role: "assistant", content: [], usage } };
  const blocks = [
    ...(text ? [[{ type: "text", text: "" }, halves(text).map((part) => ({ type: "text_delta", text: part }))]] : []),
    ...calls.map(({ id, name, input }) => [
      { type: "tool_use", id, name, input: {} },
      halves(input).map((part) => ({ type: "input_json_delta", partial_json: part })),
    ]),
  ];
  for (const [index, [block, deltas]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block: block };
    for (const delta of deltas) yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const reason = cutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn";
  yield { type: "message_delta", delta: { stop_reason: reason, stop_sequence: null }, usage: { output_tokens: 10 } };
  yield { type: "message_stop" };
}

function* openai({ text, calls, tokens, cutOff }) {
  const chunk = (delta, reason = null) => ({ id: "chat-1", choices: [{ index: 0, delta, finish_reason: reason }] });
  yield chunk({ role: "assistant", content: "" });
  for (const content of text ? halves(text) : []) yield chunk({ content });
  for (const [index, { id, name, input }] of calls.entries()) {
    yield chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] });
    for (const part of halves(input)) yield chunk({ tool_calls: [{ index, function: { arguments: part } }] });
  }
  yield chunk({}, cutOff ? "length" : calls.length > 0 ? "tool_calls" : "stop");
  yield { id: "chat-1", choices: [], usage: { prompt_tokens: tokens, completion_tokens: 10 } };
  yield "[DONE]";
}

/** A request in either format, as `{instructions, tools, calls, results}`. */
function readRequest({ body }) {
  const { system, messages, tools = [] } = JSON.parse(body);
  const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const ofRole = (role) => messages.filter((message) => message.role === role);
  return {
    instructions: system?.[0].text ?? ofRole("system")[0].content,
    tools: tools.map((tool) => tool.name ?? tool.function.name),
    calls: [...blocks.filter(({ type }) => type === "tool_use"), ...messages.flatMap((each) => each.tool_calls ?? [])],
    results: [...blocks.filter(({ type }) => type === "tool_result"), ...ofRole("tool")].map(({ content }) => content),
  };
}

/**
 * Gives an organization a model. Each request takes the next step of `script`: `{text, calls, tokens, cutOff}`, with
 * `events` to send only that many and `hangs` to leave the stream open; or a function, which gives a step or answers itself.
 */
export async function withModel(org, provider = PROVIDERS[0]) {
  const server = await startSystem();
  const model = {
    server,
    script: [],
    requests: () => server.received.map(readRequest),
    /** What the tools have answered, as of the last request. */
    told: () =>
      model
        .requests()
        .at(-1)
        .results.map((result) => JSON.parse(result)),
    allSent: () => server.received.map(({ body }) => body).join(),
  };
  server.answer = async (request, response) => {
    const format = { "/v1/messages": anthropic, "/v1/chat/completions": openai }[request.url];
    if (!format) return json(response, 404, { error: { message: "No such route." } });
    const { calls: asked, results } = readRequest(request);
    if (asked.length !== results.length) return json(response, 400, { error: { message: "A call has no result." } });
    const next = model.script.shift() ?? { text: "Done." };
    const step = typeof next === "function" ? await next(response) : next;
    if (response.headersSent) return;
    const calls = (step.calls ?? []).map(([name, input], index) => ({
      id: `call_${server.received.length}_${index}`,
      name,
      input: typeof input === "string" ? input : JSON.stringify(input),
    }));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of [...format({ tokens: 100, ...step, calls })].slice(0, step.events))
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`,
      );
    if (!step.hangs) response.end();
  };
  model.setting = { provider, address: `${server.url}/v1`, model: "scripted", key: MODEL_KEY };
  await org.admin.ok("PUT", `${org.base}/model`, model.setting);
  return model;
}

/** An error, in the form that both formats share. */
export const failing = (status, message) => (response) =>
  response
    .writeHead(status, { "content-type": "application/json", "retry-after": "0" })
    .end(JSON.stringify({ type: "error", error: { type: "error", message } }));
