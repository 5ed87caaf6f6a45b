// Ways to make one read. Each checks its answer, so that a quick refusal cannot pass for a quick read.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Pool } from "undici";
import { longestCallDuring, p50 } from "./measure.ts";

export const CALL = { name: "finance__getInvoice", arguments: { id: "INV-4471" } };

export const HEADERS = { accept: "application/json, text/event-stream", "content-type": "application/json" };
export const GREETING = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1" },
};

export function check(text) {
  if (!text.includes("Article number 13")) throw new Error(`Not the invoice: ${text.slice(0, 300)}`);
}

/** Plain HTTP, which leaves the processor to the server. */
export const leanClient =
  (revision, id = CALL.arguments.id) =>
  async ({ url, token }) => {
    const pool = new Pool(url);
    const current = revision === "2026-07-28";
    const _meta = current
      ? { "io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {} }
      : undefined;
    const body = JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { ...CALL, arguments: { id }, _meta },
    });
    const headers = {
      authorization: `Bearer ${token}`,
      ...HEADERS,
      "mcp-protocol-version": revision,
      ...(current && { "mcp-method": "tools/call", "mcp-name": CALL.name }),
    };
    return {
      read: async () => check(await (await pool.request({ path: "/mcp", method: "POST", headers, body })).body.text()),
      close: () => pool.close(),
    };
  };

/** Reads through a new, warmed-up client while `work` goes on, and gives the milliseconds of the longest read. */
export async function longestReadDuring(product, work, options) {
  const client = await leanClient("2025-11-25")(product);
  await p50(client.read, 50);
  return longestCallDuring(work, client.read, options).finally(client.close);
}

export async function officialClient({ url, token }) {
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    new StreamableHTTPClientTransport(new URL("/mcp", url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );
  return { read: async () => check((await client.callTool(CALL)).content[0].text), close: () => client.close() };
}

/** Plain HTTP too, for a server that may want a session. It gives each answer as text. */
export async function toolCaller({ url, token, path = "/mcp" }) {
  const pool = new Pool(url);
  const headers = {
    ...HEADERS,
    ...(token && { authorization: `Bearer ${token}` }),
  };
  let lastId = 0;
  const post = (message) =>
    pool.request({ path, method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  const ask = async (method, params) => (await post({ id: ++lastId, method, params })).body.text();

  const greeting = await post({ id: 0, method: "initialize", params: GREETING });
  await greeting.body.dump();
  headers["mcp-protocol-version"] = GREETING.protocolVersion;
  headers["mcp-session-id"] = greeting.headers["mcp-session-id"];
  await (await post({ method: "notifications/initialized" })).body.dump();
  return {
    call: (name, input) => ask("tools/call", { name, arguments: input }),
    list: () => ask("tools/list", {}),
    close: () => pool.close(),
  };
}
