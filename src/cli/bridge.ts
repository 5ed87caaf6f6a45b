// Lets a desktop client that only starts local programs use a running server: MCP on standard input and output, passed
// on to /mcp. It repeats no call.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { SERVER_INFO, SERVER_OPTIONS } from "../mcp/identity.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";

export async function bridge(url: URL, token: string, org: string | undefined): Promise<void> {
  const endpoint = new URL("/mcp", url);
  if (org) endpoint.searchParams.set("org", org);
  const client = new Client(SERVER_INFO, { versionNegotiation: { mode: "auto" } });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit })).catch((error) => {
    const advice =
      "Check that the server is running at --url, and that COUNTERSIGN_TOKEN has not been revoked or expired.";
    throw new CountersignError("unavailable", `Could not connect to ${endpoint} (${messageOf(error)}). ${advice}`);
  });

  serveStdio(() => {
    const server = new Server(SERVER_INFO, SERVER_OPTIONS);
    server.setRequestHandler("tools/list", async () => ({
      tools: (await client.request({ method: "tools/list" })).tools,
    }));
    server.setRequestHandler("tools/call", ({ params: { name, arguments: input } }) =>
      client.request({ method: "tools/call", params: { name, arguments: input } }),
    );
    return server;
  });
}
