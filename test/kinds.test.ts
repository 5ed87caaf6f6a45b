// One contract for every kind of connection: the same three questions, held writes and revocation.

import { describe, expect, onTestFinished, test } from "vitest";
import { newDatabase } from "./support/database.ts";
import { startGmail } from "./support/gmail.ts";
import { GOOGLE_TOKEN } from "./support/google.ts";
import { startGoogleAds } from "./support/google-ads.ts";
import { startImageServer } from "./support/image-server.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { startSystem } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite");

function atGoogle({ url, stop }) {
  onTestFinished(stop);
  return { address: url, credential: { type: "bearer", token: GOOGLE_TOKEN } };
}

/** Each gives its connection, a read, and where it has one a write with the amounts that the system itself has recorded. */
const KINDS = {
  async api() {
    const system = await startSystem();
    return {
      connection: { address: system.url },
      namespace: "api.books",
      read: ["getInvoice", { id: "1" }],
      write: (amount) => ({ body: { amount } }),
      paid: async () => system.writes().map(({ body }) => JSON.parse(body).amount),
    };
  },
  async postgres() {
    const { connection, sql } = await newDatabase(
      "create table paid (amount int); grant select, insert on paid to :role",
    );
    return {
      connection,
      namespace: "db.books",
      prepare: async (admin, path) => {
        await admin.ok("PUT", `${path}/operations/count`, { sql: "select count(*) from paid where amount > :over" });
        await admin.ok("PUT", `${path}/operations/pay`, { sql: "insert into paid values (:amount)" });
      },
      read: ["count", { over: 0 }],
      write: (amount) => ({ amount }),
      paid: async () => (await sql("select amount from paid")).map(({ amount }) => amount),
    };
  },
  async mcp() {
    const system = await startToolServer();
    return {
      connection: { address: system.url },
      namespace: "mcp.books",
      read: ["getInvoice", { id: "1" }],
      write: (amount) => ({ amount }),
      paid: async () => system.writes().map((call) => call.arguments.amount),
    };
  },
  knowledge: async () => ({
    namespace: "kb.books",
    prepare: (admin, path) => admin.post(`${path}/documents`, { name: "terms.md", text: "Payable within 30 days." }),
    read: ["search", { query: "payable" }],
  }),
  sevdesk: async () => ({ connection: (await startSevdesk()).connection, read: ["listVouchers", {}] }),
  gmail: async () => ({ connection: atGoogle(await startGmail()), read: ["listLabels", {}] }),
  googleads: async () => ({ connection: atGoogle(await startGoogleAds()), read: ["listAccounts", {}] }),
  async images() {
    const system = await startImageServer();
    return {
      connection: system.connection,
      read: ["listModels", {}],
      pay: "generate",
      write: (count) => ({ prompt: "A fox", count }),
      paid: async () => system.writes().map(({ body }) => JSON.parse(body).n),
    };
  },
};

async function connected(kind) {
  const [org, system] = [await newOrganization(product), await KINDS[kind]()];
  const path = `${org.base}/connections/books`;
  await org.admin.post(`${org.base}/connections`, { name: "books", kind, ...system.connection });
  await org.admin.post(`${path}/discover`);
  await system.prepare?.(org.admin, path);
  await org.goLive("clerk", []);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);
  return {
    org,
    system,
    path,
    call: (name, input) => callTool(client, `books__${name}`, input),
    run: (code) => callTool(client, "run", { code }),
  };
}

test("the contract covers every kind that can be connected", async () => {
  const { paths } = await product.admin.get("/openapi.json");
  const { schema } = paths["/orgs/{org}/connections"].post.requestBody.content["application/json"];
  expect(schema.properties.kind.enum.toSorted()).toEqual(Object.keys(KINDS).toSorted());
});

describe.each(Object.keys(KINDS))("%s", (kind) => {
  test("a read is answered only while it is enabled and offered, and every call is logged with its answers", async () => {
    const { org, system, path, call, run } = await connected(kind);
    const [name, input] = system.read;
    const steps = [
      [() => {}, "not_enabled"],
      [() => org.admin.post(`${path}/operations/${name}/enable`, { input, class: "read" }), "not_offered"],
      [() => org.goLive("clerk", ["books"]), "succeeded"],
      [() => org.admin.post(`${path}/disable`), "connection_disabled"],
      [() => org.admin.post(`${path}/enable`), "succeeded"],
      [() => org.admin.post(`${path}/operations/${name}/revoke`), "not_enabled"],
    ];
    for (const [step, expected] of steps) {
      await step();
      const answers = [
        await call(name, input),
        await run(`await ${system.namespace ?? kind}.${name}(${JSON.stringify(input)})`),
      ];
      expect(answers.map(({ code, status }) => code ?? status)).toEqual([expected, expected]);
    }
    const logged = (await org.log("kind=call")).filter(({ action, runId }) => action === "call" && !runId).reverse();
    expect(logged.map(({ answers }) => `${answers.enabled} ${answers.offered} ${answers.approved}`)).toEqual([
      "no no null",
      "yes no null",
      "yes yes not_required",
      "no yes null",
      "yes yes not_required",
      "no yes null",
    ]);
  });
});

describe.each(["api", "postgres", "mcp", "images"])("%s", (kind) => {
  test("a write waits, is sent once when approved, and never when it is refused or its operation is revoked", async () => {
    const { org, system, path, call } = await connected(kind);
    const { pay: name = "pay" } = system;
    const proof = await org.admin.post(`${path}/operations/${name}/enable`, { input: system.write(1), money: false });
    expect(await system.paid()).toEqual([]);
    if (proof.writeId) await org.approve(proof);
    const before = await system.paid();
    await org.goLive("clerk", [`books.${name}`]);

    const pay = (amount) => call(name, { ...system.write(amount), operationId: `pay-${amount}` });
    const [approved, refused, cancelled] = [await pay(2), await pay(3), await pay(4)];
    expect([approved.status, (await pay(2)).writeId, await system.paid()]).toEqual([
      "pending",
      approved.writeId,
      before,
    ]);
    await Promise.all(Array.from({ length: 5 }, () => org.approve(approved)));
    await org.admin.post(`${org.base}/writes/${refused.writeId}/refuse`);
    await org.admin.post(`${path}/operations/${name}/revoke`);
    await Promise.all([org.approve(refused), org.approve(cancelled)]);
    const statuses = await Array.fromAsync(
      [approved, refused, cancelled],
      async (write) => (await org.write(write)).status,
    );
    expect([statuses, (await pay(5)).code, await system.paid()]).toEqual([
      ["sent", "refused", "cancelled"],
      "not_enabled",
      [...before, 2],
    ]);
  });
});
