// A connection's health comes from real calls, says why it is not ok, and is the same wherever it is shown.
import { describe, expect, test } from "vitest";
import { connected, KEY, newOrganization, working } from "./support/organization.ts";
import { ENGINES, warmProduct } from "./support/product.ts";
import { DESCRIPTION, json, startSystem } from "./support/system.ts";

const answering = (status) => (_request, response) => json(response, status, { error: "no" });
const bearer = (token) => ({ credential: { type: "bearer", token } });

describe.each(ENGINES)("on %s", (engine) => {
  const product = warmProduct(engine);
  const shown = (org) => org.admin.get(org.finance);
  const prove = (org) =>
    org.admin.request("POST", `${org.finance}/operations/getInvoice/enable`, { input: { id: "1" } });
  const revisionOf = async ({ name }) =>
    Number((await product.store.sql(`select revision from organizations where name = '${name}'`))[0].revision);

  test("health is unchecked until a call has worked, and again after a new credential or address", async () => {
    const org = await connected(product);
    expect(await shown(org)).toMatchObject({ health: "unchecked", status: "unchecked" });
    org.system.answer = answering(404);
    await prove(org);
    expect(await shown(org)).toMatchObject({ health: "unchecked", healthReason: expect.stringContaining("404") });
    org.system.answer = answering(500);
    await prove(org);
    expect(await shown(org)).toMatchObject({ health: "failing", statusReason: expect.stringContaining("500") });
    org.system.answerAsUsual();
    await prove(org);
    expect(await shown(org)).toMatchObject({ health: "ok", healthReason: null, status: "ok", statusReason: null });

    for (const edit of [bearer(`${KEY}-new`), { address: `${org.system.url}/v2` }]) {
      expect((await org.admin.ok("PATCH", org.finance, edit)).health).toBe("unchecked");
      await prove(org);
      expect((await shown(org)).health).toBe("ok");
    }
    const { test: sandbox, health } = await org.admin.ok("PATCH", org.finance, { test: { address: org.system.url } });
    expect([sandbox.health, health]).toEqual(["unchecked", "ok"]);
  });

  test("Discover shows that an API cannot be reached, but never that its credential works", async () => {
    const [org, api, docs] = [await newOrganization(product), await startSystem(), await startSystem()];
    const { health } = await org.admin.post(`${org.base}/connections`, {
      name: "books",
      kind: "api",
      address: api.url,
    });
    async function afterDiscover(source) {
      await org.admin.request("POST", `${org.base}/connections/books/discover`, source);
      return org.admin.get(`${org.base}/connections/books`);
    }
    await Promise.all([api.stop(), docs.stop()]);
    const uploaded = await afterDiscover({ document: JSON.stringify(DESCRIPTION) });
    const elsewhere = await afterDiscover({ url: `${docs.url}/openapi.json` });
    expect([health, uploaded.health, elsewhere.health]).toEqual(["unchecked", "unchecked", "unchecked"]);
    expect(await afterDiscover({})).toMatchObject({
      health: "unreachable",
      healthReason: expect.stringContaining("Could not reach"),
    });
  });

  test("one fault leaves a working connection ok, and three in a row make it failing", async () => {
    const org = await working(product);
    const healthAfter = async (status) => {
      org.system.answer = answering(status);
      await org.read();
      return (await shown(org)).health;
    };
    const seen = await Array.fromAsync([500, 404, 200, 503, 403, 502, 404, 200], healthAfter);
    expect(seen).toEqual(["ok", "ok", "ok", "ok", "ok", "failing", "failing", "ok"]);
  });

  test("calls side by side change the health once, and a system that flaps does not raise the revision each time", async () => {
    const org = await working(product);
    const before = await revisionOf(org);
    org.system.answer = answering(401);
    await Promise.all(Array.from({ length: 10 }, () => org.read()));
    expect(await revisionOf(org)).toBe(before + 1);

    const { answer } = org.system;
    for (let call = 0; call < 60; call++) {
      if (call % 2 === 0) org.system.answerAsUsual();
      else org.system.answer = answer;
      await org.read();
    }
    expect((await revisionOf(org)) - before).toBeLessThan(30);
    expect((await shown(org)).health).toBe("needs_sign_in");
  });

  test("many slow calls that fail log few changes of health", async () => {
    const org = await working(product);
    const held = [];
    org.system.answer = (_request, response) => held.push(response);
    const reads = Array.from({ length: 80 }, () => org.read());
    await expect.poll(() => held.length).toBe(80);
    org.system.answerAsUsual();
    // Each of these calls began while the health was ok, and a call that works follows each failure.
    for (const response of held) {
      json(response, 401, {});
      await org.read();
    }
    await Promise.all(reads);
    const changes = (await org.log("limit=1000")).filter(({ action }) => action === "connection.health");
    expect(changes.length).toBeLessThan(25);
  });

  describe("with an account check", () => {
    async function pinned() {
      const org = await working(product);
      const check = { operation: "getInvoice", input: { id: "INV-1" }, path: "total", value: 119 };
      await org.admin.ok("PUT", `${org.finance}/account-check`, check);
      return org;
    }

    test("a check that fails stops the connection with its cause, in the API and the metrics, until a retry passes", async () => {
      const org = await pinned();
      org.system.answer = answering(404);
      const stopped = await org.admin.ok("PATCH", org.finance, bearer(`${KEY}-new`));
      expect(stopped).toMatchObject({ status: "account_check_failed", statusReason: expect.stringContaining("404") });
      const before = await revisionOf(org);
      expect((await org.read()).body).toMatchObject({ code: "account_changed", message: stopped.statusReason });
      expect(await revisionOf(org)).toBe(before);
      const { token } = await org.admin.post("/tokens", { scope: "admin", org: org.name });
      const metrics = await fetch(`${product.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
      expect(await metrics.text()).toMatch(/countersign_connections\{.*health="account_check_failed".*\} 1/);

      const retry = `${org.finance}/account-check/run`;
      org.system.answer = answering(503);
      expect(await org.admin.code("POST", retry)).toBe("upstream_failed");
      expect((await shown(org)).statusReason).toContain("503");
      org.system.answerAsUsual();
      expect(await org.admin.post(retry)).toMatchObject({ status: "ok", account: { state: "passed" } });
    });

    test("a credential that was replaced while the connection was disabled is checked by Enable", async () => {
      const org = await pinned();
      await org.admin.post(`${org.finance}/disable`);
      const { account } = await org.admin.ok("PATCH", org.finance, bearer(`${KEY}-new`));
      expect(account).toEqual({ state: "due" });
      expect(await org.admin.post(`${org.finance}/enable`)).toMatchObject({
        status: "ok",
        account: { state: "passed" },
      });
      expect(org.system.received.at(-1).headers.authorization).toBe(`Bearer ${KEY}-new`);
    });
  });
});
