// The floor: a bare server on the official MCP SDK whose one tool fetches the same URL. It has no token, no check of
// its input and no log, and uses the SDK's low-level server, which is the faster one.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";

const [systemUrl] = process.argv.slice(2);

const handler = createMcpHandler(() => {
  const server = new Server({ name: "floor", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: [{ name: "finance__getInvoice", inputSchema: { type: "object" } }],
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const text = await (await fetch(`${systemUrl}/invoices/${params.arguments.id}`)).text();
    return { content: [{ type: "text", text }] };
  });
  return server;
});

const server = createServer(toNodeHandler(handler));
server.listen(0, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));
