// Ways to make one read. Each checks its answer, so that a quick refusal cannot pass for a quick read.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Pool } from "undici";

const CALL = { name: "finance__getInvoice", arguments: { id: "INV-4471" } };

function check(text) {
  if (!text.includes("Article number 13")) throw new Error(`Not the invoice: ${text.slice(0, 300)}`);
}

/** Plain HTTP, which leaves the processor to the server. */
export const leanClient =
  (revision) =>
  async ({ url, token }) => {
    const pool = new Pool(url);
    const current = revision === "2026-07-28";
    const _meta = current
      ? { "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} }
      : undefined;
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { ...CALL, _meta } });
    const headers = {
      authorization: `Bearer ${token}`,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "mcp-protocol-version": revision,
      ...(current && { "mcp-method": "tools/call", "mcp-name": CALL.name }),
    };
    return {
      read: async () => check(await (await pool.request({ path: "/mcp", method: "POST", headers, body })).body.text()),
      close: () => pool.close(),
    };
  };

export async function officialClient({ url, token }) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  return { read: async () => check((await client.callTool(CALL)).content[0].text), close: () => client.close() };
}
