// A node that is frozen, kept waiting or told to stop. `npm run chaos` has the faults that take longer.
import { once } from "node:events";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listen } from "../src/http/listener.ts";
import { BILLS, connectBooks } from "./support/books.ts";
import { clientOf, withToken } from "./support/client.ts";
import { newDatabase } from "./support/database.ts";
import { CLIENT, signInConnection, startOidc } from "./support/oidc.ts";
import { connected, newOrganization } from "./support/organization.ts";
import { serve, sharedProduct } from "./support/product.ts";
import { startRelay } from "./support/relay.ts";
import { json } from "./support/system.ts";

const product = sharedProduct("postgres");
const LEASE_MS = 2100;

/** A second node with short limits, which reaches the store through a relay. */
const node = {};
beforeAll(async () => {
  node.relay = await startRelay(product.store.env.COUNTERSIGN_DATABASE_URL);
  const env = {
    ...{ COUNTERSIGN_DATABASE_URL: node.relay.url, COUNTERSIGN_LIMIT_STORE_SILENCE_SECONDS: "1.5" },
    ...{ COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "2", COUNTERSIGN_LIMIT_LEASE_GRACE_SECONDS: "0.1" },
  };
  Object.assign(node, await serve(product.store, env));
  node.admin = clientOf(node, () => ({ cookie: product.admin.cookie, origin: node.url }));
});
afterAll(() => node.stop?.("SIGKILL").then(node.relay.stop));

/** Freezes the server as soon as the relay has kept an answer back, and thaws it when `meanwhile` is done. */
async function frozen({ pid }, keptBack, meanwhile) {
  const release = await keptBack;
  process.kill(pid, "SIGSTOP");
  release();
  await meanwhile().finally(() => process.kill(pid, "SIGCONT"));
}

test("a statement may wait longer than the limit on silence, and another program's transaction is left alone", async () => {
  const org = await newOrganization(product);
  const holder = await product.store.holding(`select from organizations where name = '${org.name}' for update`);
  onTestFinished(() => holder.end());
  const change = node.admin.code("PATCH", org.base, { agentsMd: "Patience." });
  await sleep(2500);
  await holder.query("commit");
  expect(await change).toBe("ok");
});

test("a thawed node does not use a refresh token that another node has spent meanwhile", async () => {
  const oidc = await startOidc(product);
  const org = await connected(product, {
    ...{ type: "oauth2_authorization_code", tokenUrl: `${oidc.url}/token`, authorizationUrl: `${oidc.url}/auth` },
    ...{ ...CLIENT, scope: "openid offline_access", parameters: { prompt: "consent" } },
  });
  org.system.answer = async (request, response) =>
    json(response, (await oidc.accepts(request)) ? 200 : 401, { id: "1", total: 1 });
  await signInConnection(org.admin, org.finance);
  await org.admin.post(`${org.finance}/operations/getInvoice/enable`, { input: { id: "1" } });
  await org.goLive("clerk", ["finance"]);
  const { token } = await org.agentToken("clerk");
  const read = (server) =>
    withToken(server, token).code("POST", `${org.base}/calls`, { operation: "finance.getInvoice", input: { id: "1" } });

  await oidc.endAccessToken();
  const leaseTaken = node.relay.keepBack({ statement: /update "oauth_tokens" set "lease_until"/ });
  const interrupted = read(node);
  await frozen(node, leaseTaken, async () => {
    await sleep(LEASE_MS);
    expect(await read(product)).toBe("ok");
  });
  await interrupted;
  expect(oidc.grants.map((grant) => grant.grant_type)).toEqual(["authorization_code", "refresh_token"]);
  expect(await read(product)).toBe("ok");
});

test("a thawed node does not commit a database's write that was revoked meanwhile", async () => {
  const db = await newDatabase(BILLS);
  const relay = await startRelay(db.connection.address);
  onTestFinished(relay.stop);
  const org = await connectBooks(product, db, { address: relay.url, tls: { mode: "disable" } });
  await org.prove("add", "insert into bills (supplier, total) values (:supplier, 1)", { supplier: "Proof" });

  const inserted = relay.keepBack({ statement: /insert into bills.*Late/s });
  const sending = org.send("add", { supplier: "Late" });
  await frozen(product, inserted, () =>
    Promise.all([node.admin.post(`${org.url}/operations/add/revoke`), sleep(1100)]),
  );
  expect(await sending).toMatchObject({ status: "failed" });
  expect(await db.sql("select from bills where supplier = 'Late'")).toEqual([]);
});

test("a stopping server lets a slow caller read the whole of a large response", async () => {
  const body = "x".repeat(20_000_000);
  const handler = Promise.resolve((_request, response) => response.end(body));
  const { url, drain } = await listen({ host: "127.0.0.1", port: 0 }, handler);
  const [response] = await once(get(url), "response");
  const drained = drain(async () => {});
  await sleep(100);
  expect((await text(response)).length).toBe(body.length);
  await drained;
});
