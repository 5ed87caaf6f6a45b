import { expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { everythingIn, warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const product = warmProduct("sqlite");

const answerWith = (org, body) => {
  org.system.answer = (_request, response) => json(response, 200, body);
};

test("a client id beside a key is data, and the key is still removed", async () => {
  const headers = [
    { name: "x-api-key", value: KEY },
    { name: "x-client-id", value: "1200" },
  ];
  const org = await working(product, { type: "headers", headers });
  // A system's own mark is no alteration.
  const invoice = { id: "INV-1200", total: 1200, memo: "[redacted]" };
  answerWith(org, invoice);
  expect((await org.read()).body).toEqual({ status: "succeeded", output: invoice });
  answerWith(org, { id: "INV-1200", total: 1200, memo: `for ${KEY}` });
  expect((await org.read()).body.output).toEqual({ id: "INV-1200", total: 1200, memo: "for [redacted]" });
});

test("an altered answer says so to every kind of caller, and on a write's receipt", async () => {
  const org = await working(product);
  answerWith(org, { id: "INV-1", total: 1, lines: [{ by: KEY }] });
  const told = { redacted: ["lines[0].by"], notes: [expect.stringMatching(/was altered.*lines\[0\]\.by/)] };
  const client = await mcpClient(product, org.agent.token);
  expect((await org.read()).body).toMatchObject(told);
  expect(await callTool(client, "finance__getInvoice", { id: "1" })).toMatchObject(told);
  const write = await org.pay();
  await org.approve(write);
  expect(await callTool(client, "get_write", { writeId: write.writeId })).toMatchObject({ status: "sent", ...told });
  const run = await org.run('for (const id of "ab") await api.finance.getInvoice({ id })');
  expect(run.logs).toEqual([expect.stringMatching(/finance.getInvoice.*was altered/)]);
});

test("a write whose answer could not be kept says why", async () => {
  const org = await working(product);
  org.system.answer = (_request, response) => response.writeHead(201, { "content-type": "image/png" }).end(KEY);
  expect((await org.approve(await org.pay())).body).toMatchObject({
    status: "sent",
    output: null,
    notes: [expect.stringContaining("holds the connection's credential")],
  });
});

test("an alteration is no contract break, and hides none", async () => {
  const org = await working(product, { type: "bearer", token: "48151623" });
  answerWith(org, { id: "INV-1", total: 48151623, usage: { 48151623: 1 } });
  expect((await org.read()).body).toEqual({
    status: "succeeded",
    output: { id: "INV-1", total: "[redacted]", usage: { "[redacted]": 1 } },
    redacted: ["total", 'usage["[redacted]"]'],
    notes: [expect.any(String)],
  });
  const { shape } = await org.admin.get(`${org.finance}/operations/getInvoice/responses`);
  expect(shape.find(({ path }) => path === "total").types).toEqual(["number"]);
  answerWith(org, { total: 48151623 });
  expect((await org.read()).body.breaks).toMatchObject([{ path: "id", kind: "missing" }]);
  expect(await everythingIn(product.store)).not.toContain("48151623");
});

test("a secret that is also a field's name neither breaks the contract nor fails the success condition", async () => {
  const org = await working(product);
  await org.admin.ok("PATCH", org.finance, {
    credential: { type: "bearer", token: "total" },
    successCondition: { path: "total", equals: 119 },
  });
  const { body } = await org.read();
  expect([body.output, body.breaks]).toEqual([{ id: "INV-1", "[redacted]": 119 }, undefined]);
});
