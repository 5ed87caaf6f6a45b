// OpenAI's Responses API, after its OpenAPI description, for an organization with zero data retention: nothing is
// stored, so an earlier item cannot be referred to by its id. The model reasons before every answer.
import { digest, halves, NAME } from "./shared.ts";

const encryptedFor = ({ model }, headers) => digest([model, headers.authorization]);

/** Strict mode needs every object to require all its fields and allow no others. */
const suitsStrictMode = (schema) =>
  (schema?.type !== "object" ||
    (schema.additionalProperties === false && schema.required?.length === Object.keys(schema.properties).length)) &&
  Object.values(schema?.properties ?? {}).every(suitsStrictMode);

function whyRejected(request, headers) {
  for (const { name, strict, parameters } of request.tools ?? []) {
    if (!NAME.test(name)) return "Invalid 'tools[0].name': string does not match pattern.";
    if (strict !== false && !suitsStrictMode(parameters)) return `Invalid schema for function '${name}'.`;
  }
  for (const [index, item] of request.input.entries()) {
    if (item.type === "item_reference" || (item.type === "reasoning" && !item.encrypted_content))
      return `Item with id '${item.id}' not found. Items are not persisted when \`store\` is set to false.`;
    if (item.type === "reasoning" && item.encrypted_content !== encryptedFor(request, headers))
      return `The encrypted content for item ${item.id} could not be verified.`;
    if (item.type === "function_call" && !NAME.test(item.name))
      return `Invalid 'input[${index}].name': string does not match pattern.`;
    if (item.call_id?.length > 64) return `Invalid 'input[${index}].call_id': string too long.`;
  }
}

function message(id, kind, said) {
  const [field, rest] = kind === "refusal" ? ["refusal", {}] : ["text", { logprobs: [] }];
  const part = (value) => ({ type: kind, [field]: value, ...(kind !== "refusal" && { annotations: [], ...rest }) });
  const events = [
    { type: "response.content_part.added", part: part("") },
    ...halves(said).map((delta) => ({ type: `response.${kind}.delta`, delta, ...rest })),
    { type: `response.${kind}.done`, [field]: said, ...rest },
    { type: "response.content_part.done", part: part(said) },
  ];
  return {
    item: { id, type: "message", role: "assistant", status: "completed", content: [part(said)] },
    atFirst: { status: "in_progress", content: [] },
    events: events.map((event) => ({ ...event, content_index: 0 })),
  };
}

const functionCall = ({ id, name, input }) => ({
  item: { id: `fc_${id}`, type: "function_call", call_id: id, name, arguments: input, status: "completed" },
  atFirst: { status: "in_progress", arguments: "" },
  events: [
    ...halves(input).map((delta) => ({ type: "response.function_call_arguments.delta", delta })),
    { type: "response.function_call_arguments.done", name, arguments: input },
  ],
});

function stream({ text, calls, tokens, refusal, filtered, cutOff, reason }, request, headers) {
  const id = digest(request.input);
  const reasoning = { id: `rs_${id}`, type: "reasoning", summary: [] };
  const output = [
    // The encrypted content is whole only when the item is done.
    { item: { ...reasoning, encrypted_content: encryptedFor(request, headers) }, atFirst: { encrypted_content: "g" } },
    ...(text ? [message(`msg_${id}`, "output_text", text)] : []),
    ...(refusal ? [message(`msg_no_${id}`, "refusal", refusal)] : []),
    ...calls.map(functionCall),
  ];
  const begun = {
    ...{ id: `resp_${id}`, object: "response", created_at: 1, model: request.model, status: "in_progress", output: [] },
    ...{ error: null, incomplete_details: null, instructions: null, metadata: {}, temperature: 1, top_p: 1 },
    ...{ tools: request.tools, tool_choice: "auto", parallel_tool_calls: true },
  };
  const details = filtered ? { reason: "content_filter" } : cutOff ? { reason: "max_output_tokens" } : null;
  const status = details || reason ? "incomplete" : "completed";
  const usage = {
    ...{ input_tokens: tokens, input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0 } },
    ...{ output_tokens: 10, output_tokens_details: { reasoning_tokens: 4 }, total_tokens: tokens + 10 },
  };
  const response = { ...begun, status, incomplete_details: details, output: output.map(({ item }) => item), usage };
  const events = [
    { type: "response.created", response: begun },
    { type: "response.in_progress", response: begun },
    ...output.flatMap(({ item, atFirst, events = [] }, output_index) => [
      { type: "response.output_item.added", output_index, item: { ...item, ...atFirst } },
      ...events.map((event) => ({ ...event, output_index, item_id: item.id })),
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: `response.${status}`, response },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
  return { events: events.slice(0, -1), ending: events.slice(-1) };
}

function read({ input, tools = [] }) {
  const ofType = (type) => input.filter((item) => item.type === type);
  return {
    instructions: input.find(({ role }) => role === "system" || role === "developer").content,
    tools: tools.map(({ name }) => name),
    calls: ofType("function_call").map((call) => call.call_id),
    answered: ofType("function_call_output").map((result) => result.call_id),
    results: ofType("function_call_output").map(({ output }) => output),
    reasoning: ofType("reasoning").length,
  };
}

export const responses = { read, whyRejected, stream };
