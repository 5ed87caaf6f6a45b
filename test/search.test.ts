// Searching for operations in plain words: over MCP, as a hosted agent, and in the Builder.
import { expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_LISTED_TOOLS: "1" });

/** An organization whose agent holds two of the three enabled operations. */
async function holdingTwo() {
  const org = await working(product);
  await org.admin.post(`${org.finance}/operations/listInvoices/enable`, { input: {} });
  await org.goLive("clerk", ["finance.getInvoice", "finance.pay"]);
  return org;
}

test("guide finds an operation by an everyday word or an input, and on a miss shows only what the caller holds", async () => {
  const client = await mcpClient(product, (await holdingTwo()).agent.token);
  const search = (words) => callTool(client, "guide", { search: words });
  const hit = await search("show me a bill");
  expect([hit.operations.map(({ name }) => name), hit.available]).toEqual([["finance.getInvoice"], undefined]);
  expect((await search("memo")).operations).toMatchObject([{ name: "finance.pay" }]);

  const miss = await search("water the plants");
  expect(miss).toMatchObject({ operations: [], next: expect.stringContaining("Nothing matches.") });
  expect(miss.available.map((line) => line.split(":")[0])).toEqual(["api.finance.getInvoice", "api.finance.pay"]);
  expect(JSON.stringify(await search("listInvoices"))).not.toContain("listInvoices");
});

test("a hosted agent's search answers with signatures, and on a miss with what the agent holds", async () => {
  const org = await holdingTwo();
  const model = await withModel(org);
  model.script.push(use("search", { query: "show me a bill" }), use("search", { query: "water the plants" }));
  await org.run({ agent: "clerk", input: { message: "Look around." } });
  const [hit, miss] = model.told().map(({ output }) => output);
  expect(hit).toContain("api.finance.getInvoice(input");
  expect(hit).not.toContain("api.finance.pay");
  expect(miss).toMatch(/Nothing matches\..*api\.finance\.getInvoice.*api\.finance\.pay/s);
  expect(miss).not.toContain("listInvoices");
});

test("the Builder is shown the closest candidates when none has the words that it searched for", async () => {
  const org = await working(product);
  const model = await withModel(org);
  model.script.push(use("inspect", { kind: "connection", name: "finance", search: "unpaid bills" }));
  await org.admin.post(`${org.base}/builder/messages`, { text: "What is there?" });
  const [{ operations, note }] = model.told();
  expect([operations[0], note]).toMatchObject([{ name: "listInvoices", state: "candidate" }, expect.any(String)]);
});
