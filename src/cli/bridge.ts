// Relays MCP between standard input and output and a running server's /mcp, for desktop clients that can only start
// local programs. It never retries a call.
import { Readable } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { CLIENT_CAPABILITIES_META_KEY, type McpRequestContext, Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { SERVER_INFO, SERVER_OPTIONS } from "../mcp/identity.ts";
import { declaresTasks, hasTasks, serveTasks } from "../mcp/task-methods.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { asArray, asObject, isObject, type JsonObject, parseJson } from "../platform/json.ts";
import { mayHoldLongNumber, parseExact, parseNumbersWith, requestJson } from "../platform/numbers.ts";
import type { ClientOptions } from "./options.ts";

/** The server's own limits end a call. The SDK's default of one minute would abandon a run that is still working. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };

/** The server refuses a call that is too large, and says why. At its default of 10 MB, the SDK silently stops reading. */
const NO_SIZE_LIMIT = { maxBufferSize: Number.POSITIVE_INFINITY };

/** The SDK's transport would round a long number, so a call's arguments pass through it as JSON text. */
function withArgumentsAsText(line: string): string {
  try {
    const message = asObject(parseJson(line, Number.POSITIVE_INFINITY));
    const params = asObject(message.params);
    if (message.method !== "tools/call" || !isObject(params.arguments)) return line;
    return JSON.stringify({ ...message, params: { ...params, arguments: { json: requestJson(params.arguments) } } });
  } catch {
    return line;
  }
}

function restoreArguments(given: JsonObject | undefined) {
  if (!given) return undefined;
  const json = String(given.json);
  return mayHoldLongNumber(json) ? parseNumbersWith(json, JSON.rawJSON) : JSON.parse(json);
}

/**
 * Restores the long numbers that the SDK's client rounded in the structured content, from the same JSON in the text
 * content.
 */
function withDigitsKept<Result extends JsonObject>(result: Result): Result {
  const { text } = asObject(asArray(result.content)[0]);
  return typeof text === "string" && result.structuredContent
    ? { ...result, structuredContent: parseExact(text) }
    : result;
}

/** A tool's result or a task. The server has built it, and the relaying SDK checks it. */
const toolAnswerSchema = z.looseObject({ content: z.array(z.object({ type: z.literal("text"), text: z.string() })) });

/** Overrides the bridge's own capabilities, for a call whose client cannot follow a task. */
const WITHOUT_TASKS = { _meta: { [CLIENT_CAPABILITIES_META_KEY]: {} } };

async function* readMessages(input: AsyncIterable<string>): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of input) {
    // Only the new chunk is searched, so a long message takes time in proportion to its length.
    const lines = chunk.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) yield `${withArgumentsAsText(line)}\n`;
  }
}

type BridgeOptions = ClientOptions & { maxResultKb?: number };

export async function bridge({ url, org, maxResultKb }: BridgeOptions, token: string): Promise<void> {
  const endpoint = new URL("/mcp", url);
  if (org) endpoint.searchParams.set("org", org);
  if (maxResultKb) endpoint.searchParams.set("maxResultKb", String(maxResultKb));
  const tasks = new TasksClientExtension();
  const client = new Client(SERVER_INFO, { versionNegotiation: { mode: "auto" }, extensions: [tasks] });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit })).catch((error) => {
    const advice =
      "Check that the server is running at --url, and that COUNTERSIGN_TOKEN has not been revoked or expired.";
    throw new CountersignError("unavailable", `Could not connect to ${endpoint} (${messageOf(error)}). ${advice}`);
  });

  const offersTasks = hasTasks(client.getServerCapabilities());

  async function getTask(taskId: string) {
    const task = await tasks.get(taskId);
    return task.status === "completed" ? { ...task, result: withDigitsKept(task.result) } : task;
  }

  function relay({ era }: McpRequestContext): Server {
    const server = new Server(SERVER_INFO, SERVER_OPTIONS);
    server.setRequestHandler("tools/list", async () => ({
      tools: (await client.request({ method: "tools/list" })).tools,
    }));
    server.setRequestHandler(
      "tools/call",
      ({ params: { name, arguments: input } }, { mcpReq: { envelope, signal } }) => {
        const params = {
          name,
          arguments: restoreArguments(input),
          ...(offersTasks && !declaresTasks(envelope) && WITHOUT_TASKS),
        };
        return client
          .request({ method: "tools/call", params }, toolAnswerSchema, { ...NO_TIMEOUT, signal })
          .then(withDigitsKept);
      },
    );
    if (era === "modern" && offersTasks) serveTasks(server, { get: getTask, cancel: (taskId) => tasks.cancel(taskId) });
    return server;
  }
  const messages = Readable.from(readMessages(process.stdin.setEncoding("utf8")), { objectMode: false });
  serveStdio(relay, { transport: new StdioServerTransport(messages, process.stdout, NO_SIZE_LIMIT) });
}
