// The stdio bridge, with the official client. Each round starts a new bridge.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BIN } from "../../test/support/processes.ts";
import { inTurn } from "./systems.ts";

async function start(org) {
  org.bridge = new Client({ name: "bench", version: "1" }, { versionNegotiation: { mode: "auto" } });
  const args = [BIN, "mcp", "--url", org.product.url];
  const env = { COUNTERSIGN_TOKEN: org.agentToken };
  await org.bridge.connect(new StdioClientTransport({ command: process.execPath, args, env }));
}

const close = (org) => org.bridge.close();

async function call(org, name, input, status) {
  const { structuredContent } = await org.bridge.callTool({ name, arguments: input });
  assert.equal(structuredContent.status, status, JSON.stringify(structuredContent).slice(0, 300));
}

export const bridge = {
  "Start, and list the tools": {
    async run(org) {
      await start(org);
      assert.equal((await org.bridge.listTools()).tools[0].name, "guide");
    },
    last: close,
  },
  "Read 50 or 500 times": {
    first: start,
    run: (org) => inTurn(50 * org.times, () => call(org, "erp__get0", { id: "1" }, "succeeded")),
    last: close,
  },
  "Ask for a write of 0.9 or 9 MB": {
    first: start,
    run: (org, round) =>
      call(org, "erp__put0", { id: `${round}`, body: { due: "a".repeat(900_000 * org.times) } }, "pending"),
    last: close,
  },
};
