// The stores, backups and exports of the first release go on working, with their waiting writes and digests.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { SERVER_CONNECTION } from "../src/platform/store/alone.ts";
import { SCHEMA, stepsBetween } from "../src/platform/store/schema.ts";
import { keptFile, releasedStore, shownBy, storeWithKeyOf } from "./releases/kept.ts";
import { BOOKING, PRIVATE, paymentOf, startSystems } from "./releases/systems.ts";
import { EMAIL } from "./releases/views.ts";
import { signIn, withToken } from "./support/client.ts";
import { BIN, countersign } from "./support/processes.ts";
import { addUser, ENGINES, everythingIn, serve } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { SEVDESK_TOKEN } from "./support/sevdesk-books.ts";

const SOON = { timeout: 20_000 };

const folder = scratchFolder("upgrade");
afterAll(() => rmSync(folder, { recursive: true }));

async function succeeds({ env }, ...args) {
  const { code, stdout, stderr } = await countersign(args, { env });
  expect(code, stderr).toBe(0);
  return stdout;
}

async function started(store) {
  const server = await serve(store);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

async function released(engine) {
  const systems = await startSystems();
  onTestFinished(systems.stop);
  const [store, shown] = [await releasedStore(engine, systems.url), shownBy(engine, systems.url)];
  return { systems, store, token: shown.token, writes: { ...shown.writes, payroll: shownBy(engine).writes.payroll } };
}

/** All that a write showed, but for links and wording. */
const factsOf = ({ approvalUrl, message, identicalTo, ...facts }) => facts;

const RETRIED = {
  attempts: [
    { status: "unknown", reason: expect.stringContaining("500"), settlement: { outcome: "failed" }, requeuedBy: {} },
    { status: "sent", decision: { by: "person" } },
  ],
};

const contentsOf = ({ writeId, digest, input, request }) => ({ writeId, digest, input, request });

/** Whether the files of the store's tables hold the text, in a live row or in a page that is no longer used. */
async function filesHold(engine, store, text) {
  if (engine === "sqlite")
    return readdirSync(store.data).some((name) => readFileSync(join(store.data, name)).includes(text));
  await store.sql("checkpoint");
  const holding = await store.sql(`select 1
    from (select 'base/' || oid as folder from pg_database where datname = current_database()) as own, pg_ls_dir(folder) as file
    where position('${text}'::bytea in pg_read_binary_file(folder || '/' || file, 0, 100000000, true)) > 0`);
  return holding.length > 0;
}

/** Starts a server whose upgrade cannot record its last migration, and kills it there. */
async function crashWhileUpgrading(engine, store) {
  async function killWhen(isStuck) {
    const server = spawn(process.execPath, [BIN, "serve", "--port", "0"], { env: { ...process.env, ...store.env } });
    const ended = once(server, "exit");
    await expect
      .poll(isStuck, SOON)
      .toBe(true)
      .finally(() => server.kill("SIGKILL"));
    await ended;
  }
  if (engine === "postgres") {
    const blocker = await store.holding(`insert into kysely_migration values ('${SCHEMA}', '')`);
    const waiting =
      "select 1 from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'";
    await killWhen(async () => (await store.sql(waiting)).length > 0);
    return blocker.end();
  }
  await store.sql(`create trigger stuck after insert on kysely_migration when new.name = '${SCHEMA}' begin
    select count(*) from (with recursive endless(n) as (select 1 union all select n from endless) select n from endless); end`);
  await killWhen(() => {
    // The upgrade is stuck once it has held the write lock for this long.
    using database = new DatabaseSync(join(store.data, "countersign.db"), { timeout: 1000 });
    try {
      database.exec("begin immediate; rollback");
      return false;
    } catch (error) {
      return /locked/.test(error.message);
    }
  });
  await store.sql("drop trigger stuck");
}

describe.each(ENGINES)("a released store on %s", (engine) => {
  test("survives a crash in its upgrade, shows every write as it was, and sends each waiting one once", async () => {
    const { systems, store, token, writes } = await released(engine);
    const before = await everythingIn(store);
    await crashWhileUpgrading(engine, store);
    expect(await everythingIn(store)).toBe(before);

    expect(await filesHold(engine, store, PRIVATE)).toBe(true);
    const nodes = await Promise.all((engine === "postgres" ? [store, store] : [store]).map(started));
    expect(await filesHold(engine, store, PRIVATE)).toBe(false);
    const [admin, agent] = [await signIn(nodes[0], EMAIL), withToken(nodes.at(-1), token)];
    const now = ({ writeId }) => admin.get(`/orgs/acme/writes/${writeId}`);
    const { delayed, ...others } = writes;
    for (const [name, write] of Object.entries(others)) expect(await now(write), name).toMatchObject(factsOf(write));
    expect(await now(writes.retried)).toMatchObject(RETRIED);
    await expect.poll(() => now(delayed), SOON).toMatchObject({ ...contentsOf(delayed), status: "sent" });

    const approve = ({ writeId, digest }) => admin.request("POST", `/orgs/acme/writes/${writeId}/approve`, { digest });
    const waiting = [writes.custom, writes.builtIn, writes.proof];
    for (const write of waiting) {
      expect((await approve(write)).body).toMatchObject({ status: "sent", digest: write.digest });
      expect((await approve(write)).body.code).toBe("already_decided");
    }
    expect((await admin.get("/orgs/acme/connections/finance/operations/deleteInvoice")).state).toBe("enabled");
    await admin.post(`/orgs/acme/writes/${writes.unknown.writeId}/settle`, { outcome: "sent" });
    const putBack = await admin.post(`/orgs/acme/writes/${writes.failed.writeId}/requeue`);
    expect((await approve(putBack)).body.status).toBe("sent");

    const call = async (operation, input) =>
      (await agent.request("POST", "/orgs/acme/calls", { operation, input })).body;
    for (const name of ["sent", "settled", "refused", "custom"])
      expect(await call("finance.pay", paymentOf(name))).toMatchObject(contentsOf(writes[name]));
    expect((await call("books.bookVoucher", { operationId: "builtIn", ...BOOKING })).writeId).toBe(
      writes.builtIn.writeId,
    );
    expect((await call("finance.pay", { ...paymentOf("other"), operationId: "sent" })).code).toBe(
      "operation_id_conflict",
    );
    // The policy would approve this one, had a person not refused the same before the upgrade.
    expect((await call("finance.pay", { ...paymentOf("refused"), operationId: "again" })).status).toBe("pending");
    const twin = await call("payroll.pay", { ...paymentOf("payroll"), operationId: "twin" });
    expect((await now(writes.payroll)).identicalTo).toMatchObject([{ writeId: twin.writeId }]);

    expect(systems.writes.map(({ method, url, body }) => [method, systems.url + url, body])).toEqual(
      [delayed, ...waiting, writes.failed].map(({ request }) => [request.method, request.url, request.body ?? ""]),
    );
    await succeeds(store, "log", "verify");
  });

  test("is backed up without being upgraded, and its backup restores on the other engine, whole or not at all", async () => {
    const { store } = await released(engine);
    const [before, file] = [await everythingIn(store), join(folder, `${engine}.gz`)];
    await succeeds(store, "backup", file);
    expect(await everythingIn(store)).toBe(before);
    expect(String(gunzipSync(readFileSync(file)))).toContain('"schema":"0001-first"');

    const target = await storeWithKeyOf(engine, engine === "sqlite" ? "postgres" : "sqlite");
    const backup = keptFile(`${engine}.backup.gz`);
    writeFileSync(file, gzipSync(gunzipSync(readFileSync(backup)).subarray(0, -20)));
    expect((await countersign(["restore", file], target)).stderr).toContain("nothing was restored");
    expect(await target.sql("select * from users")).toEqual([]);
    // The manual has the key put in place after the restore.
    await succeeds({ env: { ...target.env, COUNTERSIGN_SECRET_KEY: undefined } }, "restore", backup);

    const admin = await signIn(await started(target), EMAIL);
    expect(await everythingIn(target)).not.toContain(PRIVATE);
    for (const write of Object.values(shownBy(engine).writes)) {
      const isWaiting = ["pending", "approved"].includes(write.status);
      expect(await admin.get(`/orgs/acme/writes/${write.writeId}`)).toMatchObject(
        isWaiting ? { ...contentsOf(write), status: "unknown" } : factsOf(write),
      );
    }
    expect(await admin.get(`/orgs/acme/writes/${shownBy(engine).writes.retried.writeId}`)).toMatchObject(RETRIED);
    await succeeds(target, "log", "verify");
  });
});

test("a store is not upgraded under a running server, and one from a later release is refused", async () => {
  const { store } = await released("postgres");
  const before = await everythingIn(store);
  const earlierServer = await store.holding(`set application_name = '${SERVER_CONNECTION}'`);
  await expect(started(store)).rejects.toThrow("A server of an earlier release is still using it");
  await earlierServer.end();
  expect(await everythingIn(store)).toBe(before);
  await store.sql("insert into kysely_migration values ('9999-later', '2999-01-01T00:00:00.000Z')");
  await expect(started(store)).rejects.toThrow("A later release of Countersign has upgraded it");
});

test("encrypting that is cut off loses nothing, and the next start finishes it", async () => {
  const { store, writes } = await released("sqlite");
  await addUser(store, "second@example.test", "acme", "admin");
  await store.sql(`create trigger cut before update on writes when new.id = '${writes.proof.writeId}'
    begin select raise(abort, 'cut off'); end`);
  await expect(started(store)).rejects.toThrow("cut off");
  await store.sql("drop trigger cut");
  const admin = await signIn(await started(store), EMAIL);
  for (const write of Object.values(writes))
    expect(await admin.get(`/orgs/acme/writes/${write.writeId}`)).toMatchObject(contentsOf(write));
  expect(await filesHold("sqlite", store, PRIVATE)).toBe(false);
});

test("a released store moves to PostgreSQL encrypted, and after a new key a waiting write is approved by its old digest", async () => {
  const { systems, store, writes } = await released("sqlite");
  const target = await storeWithKeyOf("sqlite", "postgres");
  await succeeds({ env: { ...store.env, ...target.env } }, "move");
  expect([await filesHold("sqlite", store, PRIVATE), await filesHold("postgres", target, PRIVATE)]).toEqual([
    false,
    false,
  ]);
  const rotated = { env: { ...target.env, COUNTERSIGN_SECRET_KEY: Buffer.alloc(32, 7).toString("base64") } };
  await succeeds(
    { env: { ...target.env, COUNTERSIGN_NEW_SECRET_KEY: rotated.env.COUNTERSIGN_SECRET_KEY } },
    "key",
    "rotate",
  );
  const admin = await signIn(await started(rotated), EMAIL);
  const { writeId, digest, request } = writes.custom;
  expect((await admin.post(`/orgs/acme/writes/${writeId}/approve`, { digest })).status).toBe("sent");
  expect(systems.writes.filter(({ body }) => body === request.body)).toHaveLength(1);
});

test("a released export changes nothing in its own upgraded organization, and sets up a new one", async () => {
  const { systems, store } = await released("sqlite");
  const [files, closed] = [join(folder, "export"), shownBy("sqlite").address];
  function unpack(payrollAddress) {
    for (const [file, text] of Object.entries(shownBy("sqlite").exported)) {
      mkdirSync(dirname(join(files, file)), { recursive: true });
      writeFileSync(
        join(files, file),
        text.replaceAll(closed, file.includes("payroll") ? payrollAddress : systems.url),
      );
    }
  }
  await addUser(store, "new@example.test", "new", "admin");
  const server = await started(store);
  async function apply(email, org, ...flags) {
    const admin = await signIn(server, email);
    const { token } = await admin.post("/tokens", { scope: "admin", org });
    const env = {
      COUNTERSIGN_TOKEN: token,
      FINANCE__TOKEN: "a-key",
      PAYROLL__TOKEN: "a-key",
      BOOKS__TOKEN: SEVDESK_TOKEN,
    };
    return { admin, said: await succeeds({ env }, "apply", files, "--url", server.url, "--org", org, ...flags) };
  }

  unpack(closed);
  // The proof was waiting when the export was made, so its operation is not enabled yet.
  expect((await apply(EMAIL, "acme", "--dry-run")).said.match(/^ {2}\w.*/gm)).toEqual([
    "  Discover finance",
    expect.stringContaining("Approve the proof of finance.deleteInvoice"),
  ]);
  unpack(systems.url);
  const { admin, said } = await apply("new@example.test", "new");
  expect(said).toContain("Save a draft of agents.clerk");
  expect((await admin.get("/orgs/new/connections/finance/operations/getInvoice")).state).toBe("enabled");
  expect((await admin.get("/orgs/new/writes")).items.map(({ operation }) => operation).sort()).toEqual([
    "finance.deleteInvoice",
    "finance.pay",
    "payroll.pay",
  ]);
});

test("an upgraded channel belongs to whoever the log shows to have added it", () => {
  using db = new DatabaseSync(":memory:", { enableForeignKeyConstraints: false });
  const run = (range) => {
    for (const step of stepsBetween("sqlite", range)) if (typeof step === "string") db.exec(step);
  };
  run({ to: "0002" });
  for (const [at, name] of ["first", "second"].entries())
    db.exec(`insert into channels values ('${name}', 'org', '${name}', 'slack', 'hooks.test', '[]', '', null);
      insert into log (org_id, at, kind, action, actor, subject, outcome, detail) values
      ('org', ${at}, 'change', 'channel.create', '{"userId":"by ${name}"}', '${name}', 'done', '{"host":"hooks.test"}')`);
  run({ from: "0002", to: "0004" });
  const channels = db.prepare("select address_set_by as setBy from channels order by id").all();
  expect(channels.map(({ setBy }) => setBy)).toEqual(["by first", "by second"]);
});
