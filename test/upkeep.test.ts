import { cpSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { readBackup } from "../src/platform/store/backup-file.ts";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { signIn, withToken } from "./support/client.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { KEY, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ADMIN, newStore, serve, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { withTwoSystems } from "./support/two-systems.ts";

const folder = scratchFolder("backups");
afterAll(() => rmSync(folder, { recursive: true }));

const command = ({ env }, args, more) => countersign(args, { env: { ...env, ...more } });

async function succeeds(...asked) {
  const { code, stdout, stderr } = await command(...asked);
  expect(code, stderr).toBe(0);
  return stdout;
}

async function fails(...asked) {
  const { code, stderr } = await command(...asked);
  expect(code).toBe(1);
  return stderr;
}

async function emptyStore(engine, key) {
  const store = await newStore(engine);
  onTestFinished(store.remove);
  return { ...store, env: { ...store.env, COUNTERSIGN_SECRET_KEY: key } };
}

async function started(store) {
  const server = await serve(store);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

/** Each table's rows, in an order of their own. */
function tablesIn(file) {
  const tables = {};
  let rows = [];
  for (const line of gunzipSync(readFileSync(file)).toString().trimEnd().split("\n")) {
    if (line.startsWith("[")) rows.push(line);
    else rows = tables[JSON.parse(line).table] = [];
  }
  return Object.fromEntries(Object.entries(tables).map(([name, lines]) => [name, lines.toSorted()]));
}

const newKey = (fill) => Buffer.alloc(32, fill).toString("base64");

describe("upkeep", () => {
  const product = sharedProduct("sqlite");
  const open = sharedBrowser();
  const keyFile = () => join(product.store.data, "secret.key");
  const key = () => readFileSync(keyFile(), "utf8").trim();

  test("a batch that was under way at the backup has ended after a restore, with its unfinished writes unknown", async () => {
    const org = await withTwoSystems(product);
    const slow = Promise.withResolvers();
    Object.assign(org.answers, { 3: 422, 5: slow.promise });
    const writes = await Array.fromAsync([1, 3, 5, 7], (amount) => org.pay(amount));
    const { batchId } = await org.admin.post(`${org.base}/writes/decide`, {
      verdict: "approved",
      writes: writes.map(({ writeId, digest }) => ({ writeId, digest })),
      wait: false,
    });
    const progress = (admin) => admin.get(`${org.base}/batches/${batchId}`);
    await expect.poll(() => org.arrived).toEqual([1, 3, 5]);
    const file = join(folder, "batch.gz");
    await succeeds(product.store, ["backup", file]);
    slow.resolve(201);
    await expect.poll(() => progress(org.admin)).toMatchObject({ sent: 3, left: 0 });

    const target = await emptyStore("postgres", key());
    await succeeds(target, ["restore", file]);
    const admin = await signIn(await started(target), ADMIN);
    expect(await progress(admin)).toMatchObject({ total: 4, sent: 1, failed: 1, unknown: 2, stopped: 0, left: 0 });
    expect(org.arrived).toEqual([1, 3, 5, 7]);
  });

  test("a backup of a busy server restores into the other store, paused, and sends no write a second time", async () => {
    const org = await working(product);
    const member = await org.admin.post("/tokens", { scope: "admin" });
    const memo = `Grüße \u2028 "\\ 😀 ${"wide ".repeat(20_000)}`;
    const write = (await org.call("pay", { body: { amount: 1, memo } })).body;
    await org.run("for (let n = 0; n < 600; n++) await api.finance.getInvoice({ id: 'INV-1' })");
    await org.goLive("members", ["finance"]);
    const file = join(folder, "busy.gz");
    let backedUp = false;
    const traffic = (async () => {
      while (!backedUp) await org.pay(2).then(({ writeId }) => org.admin.post(`${org.base}/writes/${writeId}/refuse`));
    })();
    expect(await succeeds(product.store, ["backup", file])).toContain("The secret key is NOT in it");
    backedUp = true;
    await traffic;
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect([key(), KEY].filter((secret) => gunzipSync(readFileSync(file)).includes(secret))).toEqual([]);
    expect((await org.approve(write)).body.status).toBe("sent");

    const target = await emptyStore("postgres", key());
    await succeeds(target, ["restore", file]);
    // A write and its entry commit together, so a backup of one moment has both or neither.
    expect(await target.sql("select distinct write_id as id from log where write_id is not null order by 1")).toEqual(
      await target.sql("select id from writes order by 1"),
    );
    expect(await target.sql("select count(*) from log where outcome = 'succeeded' and action = 'call'")).toEqual([
      { count: "600" },
    ]);
    const server = await started(target);
    const admin = await signIn(server, ADMIN);
    const [agent, assistant] = [withToken(server, org.agent.token), withToken(server, member.token)];
    const restored = await admin.get(`${org.base}/writes/${write.writeId}`);
    expect(restored).toMatchObject({ status: "unknown", digest: write.digest, input: { body: { memo } } });
    expect((await org.approve(write, admin)).body.code).toBe("already_decided");

    const overMcp = await mcpClient(server, agent.token);
    const memberOverMcp = await mcpClient(server, assistant.token);
    const refusals = [
      (await org.read(agent)).body,
      (await assistant.request("GET", `${org.base}/log`)).body,
      await callTool(overMcp, "run", { code: "return 1" }),
      await callTool(overMcp, "finance__getInvoice", { id: "INV-1" }),
      await callTool(memberOverMcp, "get_write", { writeId: write.writeId }),
    ];
    expect(refusals.map(({ code }) => code)).toEqual(Array(5).fill("organization_paused"));
    expect(await assistant.code("POST", `${org.base}/resume`)).toBe("person_required");
    await admin.ok("PATCH", `${org.finance}/operations/pay`, { class: "low", money: false });
    await admin.ok("PUT", `${org.base}/policy`, { name: "Routine", classes: ["low"], delaySeconds: 600 });
    expect((await org.pay(3, {}, admin)).status).toBe("pending");

    const page = await open(`${server.url}/orgs/${org.name}/approvals?tab=unknown`, admin);
    await see(page, "was restored from a backup, and is paused");
    await inspect(page, "paused");
    await press(page, "Resume");
    await press(page.getByRole("dialog"), "Resume");
    await page.getByText("and is paused").waitFor({ state: "detached" });
    expect((await org.read(agent)).body.status).toBe("succeeded");
    expect(org.system.received.at(-1).headers.authorization).toBe(`Bearer ${KEY}`);
    expect((await org.pay(4, {}, agent)).decision.by).toBe("policy");
    expect(await assistant.code("GET", "/orgs/first")).toBe("organization_paused");
    expect(org.system.writes()).toHaveLength(1);
    expect(await fails(target, ["key", "rotate"], { COUNTERSIGN_NEW_SECRET_KEY: newKey(1) })).toContain("Stop every");
  });

  test("a file that is cut, foreign or of another release restores nothing, and no command overwrites anything", async () => {
    const [file, bad] = [join(folder, "whole.gz"), join(folder, "bad.gz")];
    await succeeds(product.store, ["backup", file]);
    const whole = readFileSync(file);
    const lines = gunzipSync(whole).toString();
    const target = await emptyStore("sqlite", key());
    for (const [bytes, cause] of [
      [gzipSync(lines.replace(/^\[.*\n/m, "")), "rows are missing"],
      [gzipSync(Buffer.alloc(1_000_000)), "not a whole Countersign backup"],
      [gzipSync(lines.replace('"schema":"', '"schema":"9')), "Restore it with that release"],
    ]) {
      writeFileSync(bad, bytes);
      await expect(Array.fromAsync(readBackup(bad))).rejects.toThrow(cause);
    }
    writeFileSync(bad, whole.subarray(0, -20));
    expect(await fails(target, ["restore", bad])).toContain("nothing was restored");
    expect(await target.sql("select * from users")).toEqual([]);
    expect(await fails(product.store, ["restore", file])).toContain("is not empty");
    expect(await fails(product.store, ["backup", file])).toContain("exists already");
    const mistyped = join(folder, "mistyped");
    for (const command of [
      ["backup", join(folder, "none.gz")],
      ["user", "reset-two-factor", "--email", "a@example.test"],
    ])
      expect(await fails(target, [...command, "--data", mistyped])).toContain("There is no store");
    expect(existsSync(mistyped)).toBe(false);
  });

  test("a rotation seals every value anew or none, keeps derived keys, and leaves the old key useless", async () => {
    const org = await working(product);
    const [sent, waiting] = [await org.pay(1), await org.pay(2)];
    await org.approve(sent);
    expect(await fails(product.store, ["key", "rotate"])).toContain("Stop every one");
    await product.stop();
    const old = key();
    const sealed = () =>
      product.store.sql(`select sealed_login as value from endpoints
        union all select sealed_result from writes where sealed_result is not null union all select sealed from samples`);
    const before = await sealed();

    await product.store.sql("create trigger cut before update on writes begin select raise(abort, 'cut off'); end");
    await fails(product.store, ["key", "rotate"]);
    await product.store.sql("drop trigger cut");
    expect(await sealed()).toEqual(before);

    await succeeds(product.store, ["key", "rotate"]);
    const earlier = new Set(before.map(({ value }) => value));
    expect((await sealed()).map(({ value }) => earlier.has(value))).toEqual(before.map(() => false));
    const retired = readdirSync(product.store.data).find((name) => name.startsWith("secret.key.until"));
    expect(readFileSync(join(product.store.data, retired), "utf8").trim()).toBe(old);
    expect(statSync(keyFile()).mode & 0o777).toBe(0o600);
    await expect(serve(product.store, { COUNTERSIGN_SECRET_KEY: old })).rejects.toThrow("encrypted with another key");

    writeFileSync(keyFile(), `\ufeff${key()}\r\n`);
    await product.restart();
    expect(await org.admin.code("GET", "/me")).toBe("unauthenticated");
    product.admin = await signIn(product, ADMIN);
    // The cookie's name is made from a derived key.
    expect(product.admin.cookie.split("=")[0]).toBe(org.admin.cookie.split("=")[0]);
    expect((await product.admin.get(`${org.base}/writes/${sent.writeId}`)).output).toEqual({ id: "PAY-1" });
    expect((await org.approve(waiting, product.admin)).body.status).toBe("sent");
    expect(org.system.received.at(-1).headers.authorization).toBe(`Bearer ${KEY}`);
  });

  test("a store moves into PostgreSQL row for row and goes on there, and no copy of it can send its writes", async () => {
    const org = await working(product);
    const write = await org.pay();
    const target = await emptyStore("postgres", key());
    const both = { env: { ...product.store.env, ...target.env } };
    expect(await fails(both, ["move"])).toContain("Stop every one");
    await product.stop();
    const copy = await emptyStore("sqlite", key());
    cpSync(product.store.data, copy.data, { recursive: true });
    const [before, after] = [join(folder, "before.gz"), join(folder, "after.gz")];
    await succeeds(product.store, ["backup", before]);
    await succeeds(both, ["move"]);
    await succeeds(target, ["backup", after]);
    expect(tablesIn(after)).toEqual(tablesIn(before));

    const back = await emptyStore("sqlite", key());
    await succeeds(back, ["restore", after]);
    await succeeds(copy, ["restore", "--in-place"]);
    for (const stale of [product.store, copy, back]) {
      const state = `select status, paused from writes join organizations on organizations.id = org_id
        where writes.id = '${write.writeId}'`;
      expect(await stale.sql(state)).toEqual([{ status: "unknown", paused: 1 }]);
    }

    expect(await fails(target, ["key", "rotate"])).toContain("COUNTERSIGN_NEW_SECRET_KEY");
    await succeeds(target, ["key", "rotate"], { COUNTERSIGN_NEW_SECRET_KEY: newKey(2) });
    const server = await started({ env: { ...target.env, COUNTERSIGN_SECRET_KEY: newKey(2) } });
    expect((await org.read(withToken(server, org.agent.token))).body.status).toBe("succeeded");
    expect((await org.approve(write, await signIn(server, ADMIN))).body.status).toBe("sent");
    expect(org.system.writes()).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` } }]);
  });
});
