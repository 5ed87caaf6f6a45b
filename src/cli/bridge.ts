// Lets a desktop client that only starts local programs use a running server: MCP on standard input and output, passed
// on to /mcp. It repeats no call.
import { Readable } from "node:stream";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { SERVER_INFO, SERVER_OPTIONS } from "../mcp/identity.ts";
import { CountersignError, messageOf } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";

/** The server's own limits end a call. The SDK's usual minute would leave a run going on with nobody to answer. */
const NO_TIMEOUT = { timeout: 2 ** 31 - 1 };

/** The SDK would round a large integer. As a string of its digits, the server takes it for the same number. */
function withDigitsKept(line: string): string {
  try {
    return JSON.stringify(parseJson(line, Number.POSITIVE_INFINITY));
  } catch {
    return line;
  }
}

async function* messagesIn(input: AsyncIterable<string>): AsyncGenerator<string> {
  let begun = "";
  for await (const chunk of input) {
    const lines = (begun + chunk).split("\n");
    begun = lines.pop() ?? "";
    for (const line of lines) yield `${withDigitsKept(line)}\n`;
  }
}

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

  function relay(): Server {
    const server = new Server(SERVER_INFO, SERVER_OPTIONS);
    server.setRequestHandler("tools/list", async () => ({
      tools: (await client.request({ method: "tools/list" })).tools,
    }));
    server.setRequestHandler("tools/call", ({ params: { name, arguments: input } }) =>
      client.request({ method: "tools/call", params: { name, arguments: input } }, NO_TIMEOUT),
    );
    return server;
  }
  const messages = Readable.from(messagesIn(process.stdin.setEncoding("utf8")), { objectMode: false });
  serveStdio(relay, { transport: new StdioServerTransport(messages) });
}
