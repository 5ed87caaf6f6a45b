// An MCP server written by hand, for the answers that no SDK would give. It speaks the 2025-11-25 revision.
import { json, startSystem } from "./system.ts";
import { saying, usualTools } from "./tool-server.ts";

export async function startScriptedServer() {
  const system = await startSystem();
  const sent = (method) => system.received.filter(({ body }) => body.includes(`"method":"${method}"`));
  const server = {
    system,
    url: `${system.url}/mcp`,
    tools: usualTools(),
    sent,
    // Each of these gets `{params, id, request, response, reply}`.
    list: ({ reply }) => reply({ tools: server.tools }),
    call: ({ reply }) => reply(saying("done")),
    get: ({ response }) => response.writeHead(405).end(),
  };
  system.answer = (request, response) => {
    const { id, method, params } = JSON.parse(request.body || "{}");
    const reply = (result) => json(response, 200, { jsonrpc: "2.0", id, result });
    const asked = { params, id, request, response, reply };
    if (request.method === "GET") return server.get(asked);
    if (method === "tools/list") return server.list(asked);
    if (method === "tools/call") return server.call(asked);
    if (method !== "initialize") return response.writeHead(method === "server/discover" ? 400 : 202).end();
    response.setHeader("mcp-session-id", `session-${sent("initialize").length}`);
    return reply({ protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "Scripted" } });
  };
  return server;
}
