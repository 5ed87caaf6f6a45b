import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { onTestFinished } from "vitest";

export const CLIENT_INFO = { name: "test", version: "1" };

/** The official client, in the newest revision that the server offers. */
export async function mcpClient(server, token, path = "/mcp") {
  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(path, server.url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  onTestFinished(() => client.close());
  return client;
}

export const callTool = async (client, name, input = {}) =>
  (await client.callTool({ name, arguments: input })).structuredContent;

export const toolNames = async (client) => (await client.listTools()).tools.map(({ name }) => name);
