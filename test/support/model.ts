// Stands in for a model. It says what a test has scripted, in the three formats under models/, and answers 400 to what
// their providers refuse.
import { anthropic } from "./models/anthropic.ts";
import { chat } from "./models/chat.ts";
import { responses } from "./models/responses.ts";
import { json, startSystem } from "./system.ts";

export const PROVIDERS = ["anthropic", "openai_compatible", "openai"];
export const MODEL_KEY = "model-key-7c1e90ab55";

const FORMATS = { "/v1/messages": anthropic, "/v1/chat/completions": chat, "/v1/responses": responses };

/** A step that uses one tool. */
export const use = (name, input = {}) => ({ calls: [[name, input]] });

/** A request in any format, as `{instructions, tools, calls, answered, results, reasoning}`. */
const readRequest = ({ url, body }) => FORMATS[url].read(JSON.parse(body));

/** An error, in the form that the formats share. */
export const failing = (status, message, more) => (response) =>
  response
    .writeHead(status, { "content-type": "application/json", "retry-after": "0" })
    .end(JSON.stringify({ type: "error", error: { type: "invalid_request_error", message, ...more } }));

/**
 * Starts a model. Each request takes the next step of `script`, or calls it if it is a function, which gives a step or
 * answers itself. A step is `{thinking, text, calls, tokens}`, and may end otherwise than usual: with a `refusal`,
 * `filtered`, `cutOff`, with another `reason`, or with no ending at all, if it `breaksOff` or `hangs`.
 */
export async function startModel(provider) {
  const server = await startSystem();
  const model = {
    server,
    setting: { provider, address: `${server.url}/v1`, model: "scripted", key: MODEL_KEY },
    script: [],
    /** Why the format refused each request that it did. */
    rejected: [],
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
    const format = FORMATS[request.url];
    if (!format) return json(response, 404, { error: { message: "No such route." } });
    const body = JSON.parse(request.body);
    const { calls: asked, answered } = format.read(body);
    const fault = `${asked}` === `${answered}` ? format.whyRejected(body, request.headers) : "A call has no result.";
    if (fault) {
      model.rejected.push(fault);
      return failing(400, fault)(response);
    }
    const next = model.script.shift() ?? { text: "Done." };
    const step = typeof next === "function" ? await next(response) : next;
    if (response.headersSent) return;
    const calls = (step.calls ?? []).map(([name, input, id], index) => ({
      id: id ?? `call_${server.received.length}_${index}`,
      name,
      input: typeof input === "string" ? input : JSON.stringify(input),
    }));
    const { events, ending } = format.stream({ tokens: 100, ...step, calls }, body, request.headers);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of step.breaksOff || step.hangs ? events : [...events, ...ending])
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`,
      );
    if (!step.hangs) response.end();
  };
  return model;
}

/** Gives an organization a model. */
export async function withModel(org, provider = PROVIDERS[0]) {
  const model = await startModel(provider);
  await org.admin.ok("PUT", `${org.base}/model`, model.setting);
  return model;
}
