// The store on PostgreSQL as it is really hosted: behind PgBouncer, with a private authority, in another encoding.
import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { releasedStore } from "./releases/kept.ts";
import { signIn } from "./support/client.ts";
import { newDatabase } from "./support/database.ts";
import { working } from "./support/organization.ts";
import { startPgBouncer } from "./support/pgbouncer.ts";
import { countersign } from "./support/processes.ts";
import { ADMIN, addUser, newStore, serve } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";

const folder = scratchFolder("postgres-store");
afterAll(() => rmSync(folder, { recursive: true }));

const urlOf = (store) => store.env.COUNTERSIGN_DATABASE_URL;
const at = (store, url) => ({ ...store, env: { ...store.env, COUNTERSIGN_DATABASE_URL: url } });
const command = ({ env }, args, more = {}) => countersign(args, { env: { ...env, ...more } });
const rotate = (store) =>
  command(store, ["key", "rotate"], { COUNTERSIGN_NEW_SECRET_KEY: randomBytes(32).toString("base64") });

async function started(store) {
  const server = await serve(store);
  onTestFinished(() => server.stop("SIGKILL"));
  return server;
}

async function clientAt(url) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return client;
}

/** The store behind a PgBouncer of its own, whose sessions are all open, as in a pool that has seen some load. */
async function pooled(store, sessions = 3) {
  const pooler = await startPgBouncer(inject("pgbouncer"), inject("postgresUrl"), { default_pool_size: sessions });
  onTestFinished(pooler.stop);
  const url = pooler.through(urlOf(store));
  /** Runs a statement on each of the pooler's sessions, and gives all the rows. */
  async function onEachSession(statement) {
    const clients = await Promise.all(Array.from({ length: sessions }, () => clientAt(url)));
    await Promise.all(clients.map((client) => client.query("begin")));
    const results = await Promise.all(clients.map((client) => client.query(statement)));
    await Promise.all(clients.map((client) => client.query("commit").then(() => client.end())));
    return results.flatMap(({ rows }) => rows);
  }
  await onEachSession("select");
  return { ...at(store, url), onEachSession };
}

const LEFT_BEHIND = `select 'lock' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()
  union all select name from pg_settings where source = 'session' and name <> 'application_name'
  union all select name from pg_prepared_statements union all select name from pg_cursors
  union all select pg_listening_channels()`;

describe("behind PgBouncer in transaction mode", () => {
  test("nodes start together, send a write once, restart, and leave nothing on the pooler's sessions", async () => {
    const store = await pooled(await newStore("postgres"));
    const nodes = await Promise.all([started(store), started(store)]);
    await addUser(store, ADMIN, "first", "admin");
    const [admin, other] = await Promise.all(nodes.map((node) => signIn(node, ADMIN)));
    const org = await working({ ...nodes[0], admin });
    const write = await org.pay();
    await Promise.all([org.approve(write), org.approve(write, other)]);
    await expect.poll(async () => (await org.write(write)).status).toBe("sent");
    expect(org.system.received).toHaveLength(1);

    const file = join(folder, "pooled.gz");
    expect((await command(store, ["backup", file])).code).toBe(0);
    await Promise.all([nodes[0].stop(), nodes[1].stop("SIGKILL")]);
    await (await started(store)).stop();
    expect(await store.onEachSession(LEFT_BEHIND)).toEqual([]);

    const copy = await pooled(await newStore("postgres"));
    expect((await command(copy, ["restore", file])).stdout).toContain("Restored");
    expect(await copy.sql("select id from writes order by id")).toEqual(
      await store.sql("select id from writes order by id"),
    );
    expect(await copy.onEachSession(LEFT_BEHIND)).toEqual([]);
  });

  test.each(["SIGTERM", "SIGKILL"])("the key is rotated only once the server has ended by %s", async (signal) => {
    const direct = await newStore("postgres");
    const store = await pooled(direct, signal === "SIGTERM" ? 3 : 1);
    await addUser(store, ADMIN, "first", "admin");
    const server = await started(store);
    for (const way of [store, direct]) expect((await rotate(way)).stderr).toContain("Stop every one");
    await server.stop(signal);
    expect((await rotate(store)).stdout).toContain("Re-encrypted");
  });

  test("the first release's server holds up an upgrade while it runs, and what it leaves behind does not", async () => {
    const store = await pooled(await releasedStore("postgres", "http://127.0.0.1"));
    const { PgBoss } = await import("pg-boss");
    const connectionString = urlOf(store);
    const earlier = new PgBoss({ connectionString, application_name: "countersign jobs", instanceHeartbeatSeconds: 2 });
    await earlier.start();
    await expect(started(store)).rejects.toThrow("A server of an earlier release is still using it");
    await earlier.stop();

    await store.onEachSession(
      "select pg_try_advisory_lock(3853314791062309107), set_config('application_name', 'countersign jobs', false)",
    );
    expect((await started(store)).url).toMatch(/^http/);
  });

  test("a setting that the pooler refuses is named, with the way to make it", async () => {
    const store = await pooled(await newStore("postgres"));
    await expect(started(at(store, `${urlOf(store)}?options=-c%20jit%3Doff`))).rejects.toThrow(
      /startup parameter: options.*ALTER ROLE/,
    );
  });
});

test("a server whose URL renames its connections is still noticed", async () => {
  const store = await newStore("postgres");
  await addUser(store, ADMIN, "first", "admin");
  await started(at(store, `${urlOf(store)}?application_name=finance`));
  expect((await rotate(store)).stderr).toContain("Stop every one");
});

test("a certificate is checked unless the URL says otherwise, and each refusal says what to do", async () => {
  const store = await newStore("postgres");
  await addUser(store, ADMIN, "first", "admin");
  const [ca, otherCa] = ["ca", "otherCa"].map((name) => {
    writeFileSync(join(folder, name), inject("certificates")[name]);
    return join(folder, name);
  });
  const opening = (query, url = urlOf(store).replace("127.0.0.1", "localhost")) =>
    command(at(store, `${url}?${query}`), ["log", "verify"]);

  for (const query of ["sslmode=require", `sslmode=require&sslrootcert=${otherCa}`, "sslrootcert=system"])
    expect((await opening(query)).stderr).toMatch(/not trusted.*sslrootcert=.*sslmode=no-verify/);
  for (const query of [`sslmode=require&sslrootcert=${ca}`, "sslmode=no-verify", "uselibpqcompat=true&sslmode=require"])
    expect(await opening(query)).toMatchObject({ code: 0, stderr: "" });
  expect((await opening(`sslrootcert=${ca}.missing`)).stderr).toContain("Check the files");

  const byAddress = (query) => opening(`${query}&sslrootcert=${ca}`, urlOf(store));
  expect((await byAddress("sslmode=require")).stderr).toContain("uselibpqcompat=true&sslmode=verify-ca");
  expect((await byAddress("uselibpqcompat=true&sslmode=verify-ca")).code).toBe(0);
  expect((await opening("sslmode=require", urlOf(await pooled(store)))).stderr).toContain("sslmode=disable");
  await started(at(store, `${urlOf(store).replace("127.0.0.1", "localhost")}?sslmode=require&sslrootcert=${ca}`));
});

describe("encodings", () => {
  const storeIn = async (db) => at(await newStore("postgres"), `${inject("postgresUrl")}/${db.name}`);

  test.each(["LATIN1", "SQL_ASCII"])("a new store is refused in a %s database", async (encoding) => {
    const db = await newDatabase("", { encoding });
    await expect(started(await storeIn(db))).rejects.toThrow(new RegExp(`encoding is ${encoding}.*ENCODING 'UTF8'`));
    expect(await db.sql("select from pg_tables where schemaname = 'public'")).toEqual([]);
  });

  test("a store that is already in another encoding opens, and says how to move it", async () => {
    const db = await newDatabase("", { encoding: "LATIN1" });
    const { stepsBetween } = await import("../src/platform/store/schema.ts");
    await db.sql(`${stepsBetween("postgres", { to: "0001-first" }).join(";")};
      create table kysely_migration (name text primary key, timestamp text not null);
      insert into kysely_migration values ('0001-first', '2026-01-01T00:00:00.000Z')`);
    expect((await started(await storeIn(db))).printed.stderr).toMatch(/encoding is LATIN1.*restore it there/);
  });
});
