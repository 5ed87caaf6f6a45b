// A Postgres connection through PgBouncer in transaction mode, and to databases in other encodings.
import pg from "pg";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { BILLS, connectBooks } from "./support/books.ts";
import { newDatabase } from "./support/database.ts";
import { startPgBouncer } from "./support/pgbouncer.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite", {
  COUNTERSIGN_LIMIT_RESPONSE_MB: "1",
  COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "4",
});

async function pooled(db, settings = {}) {
  const pooler = await startPgBouncer(inject("pgbouncer"), inject("postgresUrl"), {
    ...{ users: { [db.role]: db.password }, auth_type: "scram-sha-256", default_pool_size: 2 },
    ...settings,
  });
  onTestFinished(pooler.stop);
  const address = pooler.through(db.connection.address);
  /** Another program that uses the same role, and so the same sessions. It is inside a transaction. */
  async function neighbour() {
    const client = new pg.Client(address.replace("//", `//${db.role}:${db.password}@`)).on("error", () => {});
    await client.connect();
    await client.query("begin");
    return client;
  }
  /** Runs a statement on both sessions, and gives its rows. */
  async function onEachSession(statement) {
    const clients = [await neighbour(), await neighbour()];
    const results = await Promise.all(clients.map((client) => client.query(statement)));
    await Promise.all(clients.map((client) => client.query("commit").then(() => client.end())));
    return results.flatMap(({ rows }) => rows);
  }
  return { ...(await connectBooks(product, db, { address })), address, neighbour, onEachSession };
}

const ADD = "insert into bills (supplier, total) values (:supplier, 1) returning supplier";

describe("through PgBouncer", () => {
  test("Discover, a proof, many reads at once, a write and the Query console work", async () => {
    const org = await pooled(await newDatabase(`${BILLS} create table terms (days int)`));
    expect((await org.discover()).added).toEqual(["listBills", "listTerms"]);
    expect((await org.enable("listTerms")).code).toBe("missing_privilege");
    await org.enable("listBills");
    const reads = await Promise.all(
      Array.from({ length: 30 }, (_, n) => org.preview("listBills", { id: (n % 3) + 1 })),
    );
    expect(reads.map(({ output }) => output[0].id)).toEqual(reads.map((_, n) => (n % 3) + 1));
    await org.prove("add", ADD, { supplier: "Proof" });
    expect(await org.send("add", { supplier: "New" })).toMatchObject({ status: "sent", rowCount: 1 });
    expect((await org.query("select supplier from bills where id > :id", { id: 3 })).output).toEqual([
      { supplier: "New" },
    ]);
  });

  test("no call leaves a lock, a setting or a temporary table for the pooler's other clients", async () => {
    const org = await pooled(
      await newDatabase(`create function meddle(divisor int) returns int language plpgsql as $$ begin
        perform pg_advisory_lock_shared(42), set_config('work_mem', '77MB', false);
        execute 'prepare left_over as select 1';
        if not current_setting('transaction_read_only')::bool then create temp table left_over (); end if;
        return 1 / divisor; end $$`),
    );
    const leftBehind = () =>
      org.onEachSession(`select 'lock' from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()
        union all select name from pg_settings where source = 'session' and name not in ('application_name', 'client_encoding')
        union all select name from pg_prepared_statements
        union all select relname from pg_class where relnamespace = pg_my_temp_schema()`);
    await leftBehind();
    await org.prove("write", "select meddle(:divisor)", { divisor: 1 });
    await org.prove("read", "select meddle(:divisor)", { divisor: 1 }, { class: "read" });
    for (const divisor of [1, 0]) {
      expect((await org.send("write", { divisor })).status).toBe(divisor ? "sent" : "failed");
      expect(await leftBehind()).toEqual([]);
      expect((await org.preview("read", { divisor })).code).toBe(divisor ? undefined : "upstream_failed");
      expect(await leftBehind()).toEqual([]);
    }
  });

  test("what another client left on a session does not redirect or stop a call", async () => {
    const org = await pooled(await newDatabase(BILLS));
    await org.prove("add", ADD, { supplier: "Proof" });
    await org.onEachSession("create temp table bills (supplier text, total numeric)");
    expect((await org.send("add", { supplier: "New" })).status).toBe("sent");
    expect(await org.db.sql("select supplier from bills where id > 3")).toEqual([{ supplier: "New" }]);
    await org.onEachSession("set search_path = nowhere");
    expect((await org.query("table bills")).output).toHaveLength(4);
    await org.onEachSession("set default_transaction_read_only = on");
    expect((await org.send("add", { supplier: "Next" })).status).toBe("sent");
  });

  test("a statement past a limit is ended in the database too, and the connection goes on", async () => {
    const org = await pooled(await newDatabase());
    expect((await org.query("select pg_sleep(60)")).data.cause).toBe("statement_timeout");
    expect((await org.query("select repeat('x', 20000000)")).code).toBe("limit_exceeded");
    const busy = `select query from pg_stat_activity where usename = '${org.db.role}' and state <> 'idle'`;
    await expect.poll(() => org.db.sql(busy)).toEqual([]);
    expect((await org.query("select 1 as one")).output).toEqual([{ one: 1 }]);
  });

  test("a full pool fails a write as busy, and a wrong password is called that", async () => {
    const org = await pooled(await newDatabase(BILLS), { auth_type: "md5", query_wait_timeout: 1 });
    await org.prove("add", ADD, { supplier: "Proof" });
    const neighbours = [await org.neighbour(), await org.neighbour()];
    expect(await org.send("add", { supplier: "New" })).toMatchObject({
      status: "failed",
      error: { data: { cause: "busy" } },
    });
    await Promise.all(neighbours.map((client) => client.end()));
    expect((await org.query("table bills")).output).toHaveLength(3);

    for (const wrong of [{ password: "wrong" }, { username: "nobody" }]) {
      const credential = { ...org.db.connection.credential, ...wrong };
      const other = await connectBooks(product, org.db, { address: org.address, credential });
      expect((await other.discover()).data.cause).toBe("wrong_credential");
    }
  });
});

describe.each([
  ["directly", (db) => connectBooks(product, db)],
  ["through PgBouncer", pooled],
])("text, %s", (_way, connect) => {
  const SIZES = `create table "Größen" ("Maß" text); grant all on "Größen" to :role;`;
  const ADD_SIZE = `insert into "Größen" values (:maß) returning "Maß", 'ä' as "ü"`;

  test.each([
    ["LATIN1", "", "Größe", "4772f6df65"],
    ["WIN1252", "", "Größe €", "4772f6df652080"],
    ["SQL_ASCII", "", "Größe", "4772c3b6c39f65"],
    ["UTF8", "alter role :role set client_encoding = 'LATIN1'", "Größe 請", "4772c3b6c39f6520e8ab8b"],
  ])("a %s database stores and returns what was approved. %s", async (encoding, setUp, text, bytes) => {
    const org = await connect(await newDatabase(SIZES + setUp, { encoding }));
    expect((await org.prove("add", ADD_SIZE, { maß: text })).state).toBe("enabled");
    for (const _time of [1, 2])
      expect(await org.send("add", { maß: text })).toMatchObject({ status: "sent", output: [{ Maß: text, ü: "ä" }] });
    const stored = `select encode(convert_to("Maß", '${encoding}'), 'hex') as bytes from "Größen"`;
    expect(await org.db.sql(stored)).toEqual([{ bytes }, { bytes }]);
    expect((await org.discover()).added).toEqual(["listGrossen"]);
    expect((await org.enable("listGrossen", { Maß: text, limit: 1 })).output).toEqual([{ Maß: text }]);
  });

  test("a character that the database cannot hold fails the write, and stores nothing", async () => {
    const org = await connect(await newDatabase(SIZES, { encoding: "LATIN1" }));
    await org.prove("add", ADD_SIZE, { maß: "Größe" });
    expect(await org.send("add", { maß: "12 €" })).toMatchObject({
      status: "failed",
      error: {
        message: expect.stringContaining("database's encoding"),
        data: { cause: "bad_input", body: expect.stringContaining("The character is €.") },
      },
    });
    expect(await org.db.sql('table "Größen"')).toEqual([]);
  });

  test("bytes in a SQL_ASCII database that are not UTF-8 are refused, and can be converted", async () => {
    const setUp = `${SIZES} insert into "Größen" values (convert_from('\\x4772f6df65', 'SQL_ASCII'))`;
    const org = await connect(await newDatabase(setUp, { encoding: "SQL_ASCII" }));
    expect((await org.query('table "Größen"')).message).toContain("SQL_ASCII");
    const converted = `select convert_from(convert(convert_to("Maß", 'SQL_ASCII'), 'LATIN1', 'UTF8'), 'UTF8') as text from "Größen"`;
    expect((await org.query(converted)).output).toEqual([{ text: "Größe" }]);
  });
});
