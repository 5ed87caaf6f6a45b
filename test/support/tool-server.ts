// An MCP server on the official SDKs, with one read tool and one write tool, that records the calls it runs.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { Server as EarlierServer } from "@modelcontextprotocol/sdk/server/index.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";

export const ERAS = ["current", "sessions", "sse"];

const ABOUT = [{ name: "Books", version: "1" }, { capabilities: { tools: { listChanged: true } } }];

export const usualTools = () => [
  {
    name: "getInvoice",
    description: "Gives one invoice with its total.",
    annotations: { readOnlyHint: true },
    inputSchema: {
      type: "object",
      required: ["id"],
      properties: { id: { type: "string", description: "Its number" } },
    },
  },
  {
    name: "pay",
    description: "Makes a payment from the main account.",
    inputSchema: {
      type: "object",
      required: ["amount"],
      properties: { amount: { type: "number", description: "In euros" } },
    },
  },
];

export const saying = (text, rest) => ({ content: [{ type: "text", text }], ...rest });

const usually = ({ name, arguments: input }) =>
  saying(JSON.stringify(name === "pay" ? { id: "PAY-1" } : { id: input.id, total: 119 }));

function currentEra({ list, call }) {
  const handler = createMcpHandler(
    () => {
      const server = new Server(...ABOUT);
      server.setRequestHandler("tools/list", list);
      server.setRequestHandler("tools/call", call);
      return server;
    },
    { legacy: "reject" },
  );
  return { handle: toNodeHandler(handler), announce: () => handler.notify.toolsChanged(), forget() {} };
}

function earlierEra({ list, call }, era) {
  const sessions = new Map();
  async function connect(id, transport) {
    const server = new EarlierServer(...ABOUT);
    server.setRequestHandler(ListToolsRequestSchema, list);
    server.setRequestHandler(CallToolRequestSchema, call);
    sessions.set(id, { server, transport });
    await server.connect(transport);
    return transport;
  }
  async function handle(request, response) {
    const id = request.headers["mcp-session-id"] ?? new URL(request.url, "http://x").searchParams.get("sessionId");
    const known = sessions.get(id)?.transport;
    if (id && !known) return response.writeHead(404).end();
    if (era === "sessions") {
      const fresh = randomUUID();
      const transport =
        known ?? (await connect(fresh, new StreamableHTTPServerTransport({ sessionIdGenerator: () => fresh })));
      return transport.handleRequest(request, response);
    }
    if (known) return known.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    const transport = new SSEServerTransport("/messages", response);
    return connect(transport.sessionId, transport);
  }
  const announce = () => Promise.allSettled([...sessions.values()].map(({ server }) => server.sendToolListChanged()));
  return { handle, announce, forget: () => sessions.clear() };
}

/** `era` is the 2026-07-28 revision alone, an earlier one with sessions, or the old SSE transport. */
export async function startToolServer(era = "current") {
  const handlers = {
    list() {
      system.listings++;
      return { tools: system.tools };
    },
    call({ params: { name, arguments: input } }, context) {
      system.calls.push({ name, arguments: input });
      // The signal is aborted when the server learns that the call is cancelled.
      return system.answer({ name, arguments: input }, context.mcpReq?.signal ?? context.signal);
    },
  };
  const { handle, announce, forget } = era === "current" ? currentEra(handlers) : earlierEra(handlers, era);
  const server = createServer(async (request, response) => {
    system.received.push({ method: request.method, url: request.url, headers: request.headers });
    if (!(await system.intercept(request, response))) await handle(request, response);
  });
  const system = {
    tools: usualTools(),
    /** Each as `{name, arguments}`. */
    calls: [],
    writes: () => system.calls.filter(({ name }) => name === "pay"),
    received: [],
    listings: 0,
    answer: usually,
    /** Gives something truthy when it has answered an HTTP request itself. */
    intercept() {},
    announce,
    forgetSessions: forget,
    dropConnections: () => server.closeAllConnections(),
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
  await once(server.listen(0, "127.0.0.1"), "listening");
  system.url = `http://127.0.0.1:${server.address().port}/${era === "sse" ? "sse" : "mcp"}`;
  onTestFinished(system.stop);
  return system;
}
