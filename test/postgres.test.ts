import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { BILLS, connectBooks } from "./support/books.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { newOrganization } from "./support/organization.ts";
import { everythingIn, sharedProduct } from "./support/product.ts";

// The PG* variables would each break a call, or change its answer, if they were read.
const product = sharedProduct("sqlite", {
  TZ: "Pacific/Auckland",
  PGOPTIONS: "-c no_such_setting=1",
  PGREPLICATION: "database",
  PGSSLNEGOTIATION: "direct",
  PGPASSWORD: "the-operators-password",
  COUNTERSIGN_LIMIT_SQL_ROWS: "50",
  COUNTERSIGN_LIMIT_RESPONSE_MB: "1",
  COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "4",
});

const connectedTo = (db, fields) => connectBooks(product, db, fields);
const books = async (setUp = BILLS, options = {}) => connectedTo(await newDatabase(setUp, options));
const countOf = async (db, rows) => Number((await db.sql(`select count(*) from ${rows}`))[0].count);

/**
 * Stands before the database as a server without TLS. `cut(bytes)` says whether to hang up on the client, before or
 * after passing them on.
 */
async function relayTo(db) {
  const relay = { cut: () => undefined };
  const server = createServer((client) => {
    const upstream = connect(db.port, "127.0.0.1");
    upstream.on("error", () => {}).pipe(client);
    client.on("error", () => {}).on("close", () => upstream.end());
    client.on("data", (bytes) => {
      if (bytes.length === 8 && bytes.readInt32BE(4) === 80877103) return client.write("N");
      const cut = relay.cut(bytes);
      if (cut !== "before") upstream.write(bytes);
      if (cut) client.destroy();
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return Object.assign(relay, { address: `postgres://127.0.0.1:${server.address().port}/${db.name}` });
}

describe("connecting", () => {
  test("a pasted URL works, and its password is stored nowhere in the clear and quoted by no error", async () => {
    const password = "p@ss/w:rd#?100%é";
    const db = await newDatabase(`create table notes as select '${password}' as note; grant select on notes to :role`, {
      password,
    });
    const address = `postgresql://${db.role}:${password}@127.0.0.1:${db.port}/${db.name}?sslmode=require`;
    const org = await connectedTo(db, { address, credential: undefined });
    await org.discover();
    expect(await org.admin.get(org.url)).toMatchObject({
      address: db.connection.address,
      tls: { mode: "require" },
      discovery: { account: `Role ${db.role} in database ${db.name}` },
    });
    expect((await org.query("table notes")).output).toEqual([{ note: password }]);
    expect((await org.query("select note::int from notes")).data.body).toContain("[redacted]");
    expect(await everythingIn(product.store)).not.toContain("w:rd#");
  });

  test("a password that is also a word damages neither rows nor names", async () => {
    const db = await newDatabase(
      "create table postgres as select 'PostgreSQL licence, by postgres' as postgres; grant select on postgres to :role",
      { password: "postgres" },
    );
    const org = await connectedTo(db);
    await org.discover();
    expect((await org.query("table postgres")).output).toEqual([{ postgres: "PostgreSQL licence, by postgres" }]);
    expect(JSON.stringify(await org.admin.get(`${org.url}/operations`))).not.toContain("redacted");
  });

  test("each TLS mode trusts exactly what it says, and a client certificate signs in", async () => {
    const db = await newDatabase("create role by_certificate; create role certified login in role by_certificate");
    const org = await connectedTo(db);
    const { ca, otherCa, certificate, key } = inject("certificates");
    const named = db.connection.address.replace("127.0.0.1", "localhost");
    const plain = (await relayTo(db)).address;
    async function reached(tls, address = db.connection.address, credential = db.connection.credential) {
      await org.admin.ok("PATCH", org.url, { address, credential, tls });
      const { output, message } = await org.query("select ssl from pg_stat_ssl where pid = pg_backend_pid()");
      return output ? output[0].ssl : message;
    }
    expect(await reached(null)).toBe(true);
    expect(await reached({ mode: "disable" })).toBe(false);
    expect(await reached({ mode: "prefer" }, plain)).toBe(false);
    expect(await reached({ mode: "require" }, plain)).toMatch("offers no TLS");
    expect(await reached({ mode: "require" })).toBe(true);
    expect(await reached({ mode: "verify-ca", ca })).toBe(true);
    expect(await reached({ mode: "verify-ca", ca: otherCa })).toMatch(/^TLS with .* failed/);
    expect(await reached({ mode: "verify-full", ca })).toMatch("does not match");
    expect(await reached({ ca })).toMatch("does not match");
    expect(await reached({ mode: "verify-full" }, named)).toMatch(/^TLS with .* failed/);
    expect(await reached({ mode: "verify-full", ca }, named)).toBe(true);
    const certified = { type: "basic", username: "certified", password: "" };
    expect(await reached({ ca }, named, certified)).toMatch("refused the login");
    expect(await reached({ ca, certificate, key }, named, certified)).toBe(true);
  });

  test("health follows real calls, and a missing password is not made up from the environment", async () => {
    const org = await books("", { password: "the-operators-password" });
    const { address, credential } = org.db.connection;
    await org.admin.ok("PATCH", org.url, { credential: { ...credential, password: "" } });
    expect((await org.query("select 1")).data.cause).toBe("wrong_credential");
    expect(await org.health()).toBe("needs_sign_in");
    await org.admin.ok("PATCH", org.url, { credential, address: `${address}_gone` });
    expect((await org.discover()).message).toMatch("does not exist");
    expect(await org.health()).toBe("unreachable");

    await org.admin.ok("PATCH", org.url, { address });
    await org.db.sql(`revoke connect on database ${org.db.name} from public`);
    await org.db.sql((await org.discover()).data.grants.join(""));
    expect((await org.query("select 1 as one")).output).toEqual([{ one: 1 }]);
    expect(await org.health()).toBe("ok");
  });

  test("Test is another database, and a pinned account stops a connection that reaches the wrong one", async () => {
    const company = (name) =>
      newDatabase(`create table company as select '${name}' as name; grant select on company to :role`);
    const [live, other] = [await company("Acme"), await company("Sandbox")];
    const { kind: _kind, ...login } = other.connection;
    const org = await connectedTo(live, { test: login });
    expect((await org.query("table company", {}, { environment: "test" })).output).toEqual([{ name: "Sandbox" }]);
    await org.admin.ok("PUT", `${org.url}/account-check`, { sql: "table company", path: "[0].name", value: "Acme" });
    expect((await org.admin.ok("PATCH", org.url, login)).account).toEqual({ state: "differs", found: "Sandbox" });
    expect((await org.query("select 1")).code).toBe("account_changed");
    expect(await org.admin.code("GET", `${org.url}/schema`)).toBe("account_changed");
  });
});

describe("reads", () => {
  test("Discover offers tables and views as reads with bound filters, under names that stay", async () => {
    const org = await books(`${BILLS}
      create view big_bills as select id, total from bills where total > 15;
      create schema "Odd one"; create type mood as enum ('open', 'paid');
      create table "Odd one"."a""b" ("limit" int, "x; --" text, mood mood, doc json, "__proto__" int);
      insert into "Odd one"."a""b" values (7, 'y', 'paid', '{}', 1);
      create table 請求書 (id int); create table parted (id int) partition by list (id); create table part partition of parted default;
      create table staff (name text, salary int); insert into staff values ('a', 1);
      grant usage on schema "Odd one" to :role; grant select on big_bills, "Odd one"."a""b" to :role; grant select (name) on staff to :role`);
    const { added, warnings } = await org.discover();
    expect(added).toEqual([
      "listOddOneAB",
      "listBigBills",
      "listBills",
      "listParted",
      "listStaff",
      expect.stringMatching(/^listTable\w{6}$/),
    ]);
    expect(warnings).toEqual([expect.stringContaining("may not read 2")]);

    expect(await org.enable("listBills", { supplier: "Acme", limit: 1, offset: 1 })).toMatchObject({
      output: [{ id: 2, supplier: "Acme", total: "20" }],
      differences: [],
    });
    expect((await org.preview("listBills", { supplier: null })).output).toMatchObject([{ id: 3 }]);
    expect((await org.preview("listBills", { supplier: "' or true --" })).output).toEqual([]);
    for (const input of [{ id: "one" }, { id: 2 ** 31 }, { supplier: "a\0" }, { other: 1 }])
      expect((await org.preview("listBills", input)).code).toBe("invalid_input");
    expect((await org.enable("listBigBills", { offset: 1 })).output).toEqual([{ id: 3, total: "30" }]);
    expect((await org.enable("listOddOneAB", { column_limit: 7, "x; --": "y", mood: "paid" })).output).toHaveLength(1);
    expect((await org.enable("listStaff")).output).toEqual([{ name: "a" }]);

    await org.db.sql(`create table "Bills" (id int); drop table parted; alter table bills add paid bool`);
    expect(await org.discover()).toMatchObject({
      added: ["listBills2"],
      changed: ["listBills"],
      removed: ["listParted"],
    });
  });

  test("types arrive whole, whatever the zone and the formats of the host and the database", async () => {
    const org = await books(`create type mood as enum ('open', 'paid'); create domain cents as int8;
      alter role :role set timezone = 'Asia/Kolkata'; alter role :role set datestyle = 'German';
      alter role :role set intervalstyle = 'sql_standard'; alter role :role set extra_float_digits = -5;
      alter role :role set bytea_output = 'escape'; alter role :role set standard_conforming_strings = off`);
    const cases = [
      ["date", "2026-07-01"],
      ["date", "infinity"],
      ["date", "0044-03-15 BC"],
      ["timestamp", "2026-07-01T00:30:00.123456"],
      ["timestamptz", "2026-06-30T23:30:00.123456Z"],
      ["timestamptz", "1800-01-01T00:00:00Z"],
      ["timestamptz", "-infinity"],
      ["timetz", "09:30:00+02"],
      ["interval", "P1Y2M-3DT4H5M6.000007S"],
      ["int8", "9223372036854775001"],
      ["int8", "1"],
      ["numeric", "12345678901234567.890"],
      ["numeric", "NaN"],
      ["float8", 0.1 + 0.2],
      ["float8", "-Infinity"],
      ["int2", -3],
      ["bool", false],
      ["bytea", "\\x00ff"],
      ["text", null],
      ["text", "ü\\'\"😀"],
      ["jsonb", "only text"],
      ["jsonb", [1, { a: null }]],
      ["jsonb[]", [{ a: '"' }, [1], "x"]],
      ["text[]", ["a,b", 'c"\\', "NULL", null, "", "{}"]],
      ["int4[]", []],
      ["date[]", ["2026-07-01"]],
      ["mood[]", ["paid"]],
      ["cents[]", ["9223372036854775001"]],
      ["int4range", "[1,5)"],
    ];
    const values = Object.fromEntries(cases.map(([, value], index) => [`c${index}`, value]));
    const echo = `select ${cases.map(([type], index) => `:c${index}::${type} as c${index}`)}`;
    expect((await org.prove("echo", echo, values)).output).toEqual([values]);

    const { output } = await org.query(`select DATE '2026-07-01', TIMESTAMP '2026-07-01 00:30:00.123456',
      '{"k":9223372036854775001,"d":12345678901234567.89,"tiny":1e-400,"n":1.50}'::json as doc, '{"k":9223372036854775001}'::jsonb,
      '[0:1][1:1]={{1},{NULL}}'::int[] as grid, 1 as id, 2 as id, 3 as id_2, 4 as __proto__, '\\' as slash, current_setting('timezone') as zone`);
    expect(output).toEqual([
      {
        date: "2026-07-01",
        timestamp: "2026-07-01T00:30:00.123456",
        doc: { k: "9223372036854775001", d: Number("12345678901234567.89"), tiny: "1e-400", n: 1.5 },
        jsonb: { k: "9223372036854775001" },
        grid: [[1], [null]],
        id: 1,
        id_3: 2,
        id_2: 3,
        __proto___2: 4,
        slash: "\\",
        zone: "Asia/Kolkata",
      },
    ]);
  });

  test("a statement that writes or locks starts as high, and cannot do so when it is marked as a read", async () => {
    const org = await books(`${BILLS} create sequence tickets; grant usage on tickets to :role;
      create function wipe() returns int language sql as 'delete from bills returning id';
      create function outer_wipe() returns int language plpgsql as $$ declare n int; begin n := wipe(); return n; end $$;
      create function built() returns void language plpgsql as $$ begin execute 'delete from bills'; end $$;
      create view wiping as select wipe(); grant select on wiping to :role;
      create function owed(who text) returns numeric language plpgsql as $$ begin return (select sum(total) from bills where supplier = who); end $$`);
    const writing = [
      "delete from bills",
      "truncate bills",
      "with gone as (delete from bills returning id) select * from gone",
      "explain analyze delete from bills",
      "select * from bills for update",
      "select nextval('tickets')",
      "select outer_wipe()",
      "select built()",
      "select * from wiping",
      "select lo_create(0)",
    ];
    for (const [index, sql] of writing.entries()) {
      expect((await org.author(`w${index}`, sql)).class, sql).toBe("high");
      expect((await org.query(sql)).code, sql).toBe("invalid_input");
      expect((await org.prove(`w${index}`, sql, {}, { class: "read" })).data.cause, sql).toBe("read_only");
    }
    const escaping = "select set_config('transaction_read_only', null, true), wipe()";
    expect((await org.prove("escaping", escaping, {}, { class: "read" })).code).toBe("upstream_failed");
    expect((await org.query("SELECT 1; END; DELETE FROM bills")).code).toBe("invalid_input");
    expect(await countOf(org.db, "bills")).toBe(3);
    expect((await org.query("select owed(:who), random() < 2 as b", { who: "Acme" })).output).toEqual([
      { owed: "30.50", b: true },
    ]);
  });

  test("a read leaves no lock or setting on its session, whether it succeeds or fails", async () => {
    const org = await books(`create function meddle(divisor int) returns int language plpgsql as $$ begin
      perform pg_advisory_lock(42), set_config('search_path', 'nowhere', false);
      execute 'prepare left_over as select 1';
      return pg_backend_pid() / divisor; end $$`);
    const { output } = await org.prove("meddle", "select meddle(:divisor)", { divisor: 1 }, { class: "read" });
    const state = "select pg_backend_pid() as pid, current_schema, (select count(*) from pg_prepared_statements)";
    for (const divisor of [1, 0]) {
      expect((await org.preview("meddle", { divisor })).code).toBe(divisor ? undefined : "upstream_failed");
      expect(await countOf(org.db, `pg_locks where pid = ${output[0].meddle}`)).toBe(0);
      expect((await org.query(state)).output).toEqual([
        { pid: output[0].meddle, current_schema: "public", count: "0" },
      ]);
    }
  });

  test("too many rows, too many bytes and too much time are refused rather than cut, and the connection goes on", async () => {
    const org = await books("");
    const slow = org.query("select pg_sleep(60)");
    const rows = (count) => org.query("select generate_series(1, :count::int8)", { count });
    expect((await rows(50)).output).toHaveLength(50);
    expect((await rows(51)).message).toMatch("limit of 50 rows");
    expect((await rows(1e12)).message).toMatch("limit of 50 rows");
    expect((await org.query("select repeat('x', 20000000)")).message).toMatch("limit of 1 MB");
    const many = await Promise.all(Array.from({ length: 25 }, (_, index) => rows(index)));
    expect(many.map(({ output }) => output.length)).toEqual([...many.keys()]);
    expect((await slow).data.cause).toBe("statement_timeout");
    expect(await countOf(org.db, `pg_stat_activity where usename = '${org.db.role}' and state <> 'idle'`)).toBe(0);
    await org.db.sql(
      `select pg_terminate_backend(pid, 5000) from pg_stat_activity where usename = '${org.db.role}' limit 1`,
    );
    expect((await rows(1)).output).toHaveLength(1);
    expect(await org.health()).toBe("ok");
  });

  test("authoring gives typed inputs, and says what is wrong with a statement", async () => {
    const org = await books();
    const { inputSchema } = await org.author(
      "find",
      "\uFEFFselect * from bills\r\nwhere id = any(:ids) and supplier = :supplier;\r\n",
    );
    expect(inputSchema).toMatchObject({
      required: ["ids", "supplier"],
      properties: { ids: { items: { type: ["integer", "null"] } }, supplier: { type: ["string", "null"] } },
    });
    expect((await org.author("bad", "select totl from bills")).message).toMatch(/"totl" does not exist.*bills\.total/);
    expect((await org.author("bad", "select 1 where :x is null")).message).toMatch(/parameter :x.*cast/);
  });
});

describe("privileges", () => {
  async function expectGrants(org, name, sql, input, grants) {
    const refusal = await org.prove(name, sql, input);
    expect(refusal).toMatchObject({ code: "missing_privilege" });
    expect(refusal.data.grants.toSorted()).toEqual(
      grants.map((grant) => `GRANT ${grant} TO "${org.db.role}";`).toSorted(),
    );
    await org.db.sql(refusal.data.grants.join("\n"));
    expect(await org.enable(name, input)).toMatchObject({ state: "enabled" });
  }
  const CLOSED = "alter default privileges revoke execute on functions from public;";
  const odd = { rolePrefix: "The Clerk " };

  test("a role with nothing gets every GRANT at once, quoted, and running them makes enabling pass", async () => {
    const org = await books(
      `${CLOSED} create schema "Acc ounts"; set search_path = "Acc ounts";
      create type "Kind" as enum ('a');
      create function "Net"(numeric, "Kind") returns numeric language sql as 'select $1';
      create function "Net"(numeric) returns numeric language sql as 'select $1';
      create function stamp() returns text language sql return 'x';
      create table "order" ("Id" serial primary key, "to""tal" numeric, mark text default stamp());
      create table rates (rate numeric); insert into rates values (2);
      create table audit (id bigserial, what text);
      create function audited() returns trigger language plpgsql as $$ begin insert into "Acc ounts".audit (what) values (tg_op); return new; end $$;
      create trigger audited after insert on "order" for each row execute function audited()`,
      odd,
    );
    const sql = `insert into "Acc ounts"."order" ("to""tal")
      select "Acc ounts"."Net"(:total * rate, 'a') from "Acc ounts".rates returning "Id"`;
    await expectGrants(org, "order", sql, { total: 5 }, [
      'USAGE ON SCHEMA "Acc ounts"',
      'SELECT, INSERT ON TABLE "Acc ounts"."order"',
      'SELECT ON TABLE "Acc ounts".rates',
      'INSERT ON TABLE "Acc ounts".audit',
      'USAGE ON SEQUENCE "Acc ounts"."order_Id_seq"',
      'USAGE ON SEQUENCE "Acc ounts".audit_id_seq',
      'EXECUTE ON FUNCTION "Acc ounts"."Net"(numeric, "Acc ounts"."Kind")',
      'EXECUTE ON FUNCTION "Acc ounts".stamp()',
    ]);
    expect(await countOf(org.db, '"order"')).toBe(0);
  });

  test("each kind of statement is sent for what it needs and no more", async () => {
    const tables = "abcdefghijkl".split("").map((name) => `create table ${name} (id int primary key, x int, y int);`);
    const org = await books(
      `${CLOSED} ${tables.join("")} grant select (id), update (x) on a to :role;
      create schema hidden; create table hidden.terms (days int); alter role :role set search_path = public, hidden;
      create function twice(int) returns int language sql immutable as 'select 2 * $1';
      create view owned as select twice(x) from g; create view invoked with (security_invoker) as select x from h;
      create function defined() returns void language sql security definer as 'delete from g';
      create procedure clear(n int) language sql begin atomic delete from i where id = n; end;
      create function built() returns void language plpgsql as $$ begin execute 'delete from ' || 'j'; end $$; grant execute on function built to :role;
      create function mine(int) returns bool language sql as 'select true';
      alter table k enable row level security; create policy own on k using (mine(id));
      create table numbered (id serial, x int); create sequence tickets`,
      odd,
    );
    const cases = [
      ["update a set x = 1, y = y + 1 where id = 1", "SELECT (y), UPDATE (y) ON TABLE public.a"],
      ["delete from b", "DELETE ON TABLE public.b"],
      [
        "insert into c values (1, 2) on conflict (id) do update set x = excluded.x",
        "SELECT, INSERT, UPDATE ON TABLE public.c",
      ],
      ["with d as (select * from d), g as (select 1) select * from d, g", "SELECT ON TABLE public.d"],
      ["merge into e using d on e.id = d.id when matched then delete", "SELECT, DELETE ON TABLE public.e"],
      ["select 1 from f, d for update of f", "SELECT, UPDATE ON TABLE public.f"],
      ["select days from terms", "USAGE ON SCHEMA hidden", "SELECT ON TABLE hidden.terms"],
      ["select * from owned", "SELECT ON TABLE public.owned", "EXECUTE ON FUNCTION public.twice(integer)"],
      ["select * from invoked", "SELECT ON TABLE public.invoked", "SELECT ON TABLE public.h"],
      ["select defined()", "EXECUTE ON FUNCTION public.defined()"],
      ["call clear(1)", "EXECUTE ON PROCEDURE public.clear(integer)", "SELECT, DELETE ON TABLE public.i"],
      ["select built()", "DELETE ON TABLE public.j"],
      ["select count(*) from k", "SELECT ON TABLE public.k", "EXECUTE ON FUNCTION public.mine(integer)"],
      ["truncate l", "TRUNCATE ON TABLE public.l"],
      ["insert into numbered values (7, 1)", "INSERT ON TABLE public.numbered"],
      ["insert into numbered values (default, 1)", "USAGE ON SEQUENCE public.numbered_id_seq"],
      ["select setval('tickets', nextval('tickets'))", "UPDATE, USAGE ON SEQUENCE public.tickets"],
    ];
    for (const [index, [sql, ...grants]] of cases.entries()) await expectGrants(org, `s${index}`, sql, {}, grants);

    await org.db.sql("revoke select on d from :role");
    expect((await org.preview("s3")).data.grants).toEqual([`GRANT SELECT ON TABLE public.d TO "${org.db.role}";`]);
  });
});

describe("writes", () => {
  const ADD = "insert into bills (supplier, total) values (:supplier, :total) returning id";
  const bill = { supplier: "'); delete from bills; --", total: "0.10" };

  test("a proof rolls back and names the sequence that it advanced; an agent's write waits, and is made once", async () => {
    const org = await books();
    const proof = await org.prove("add", ADD, bill);
    expect(proof).toMatchObject({ state: "enabled", output: [{ id: 4 }], differences: [] });
    expect(proof.notes.join(" ")).toMatch(/rows are unchanged.*1 row\..*sequence may have advanced.*bills_id_seq/);
    expect((await org.prove("double", "update bills set total = total * 2")).notes).toEqual([
      expect.stringMatching(/3 rows\.$/),
    ]);

    await org.goLive("clerk", ["books.add"]);
    const agent = await org.agentToken("clerk");
    const write = await agent.post(`${org.base}/calls`, { operation: "books.add", input: bill });
    expect(await org.db.sql("select sum(total) from bills")).toEqual([{ sum: "60.50" }]);
    await Promise.all([org.approve(write), org.approve(write)]);
    expect(await org.write(write)).toMatchObject({
      status: "sent",
      output: [{ id: 5 }],
      request: { values: Object.values(bill) },
    });
    expect(await org.db.sql("select supplier, total from bills where id > 3")).toEqual([bill]);
  });

  test("a token may author a statement, but nothing runs it before a person does", async () => {
    const org = await books();
    const token = await org.token("admin");
    await token.ok("PUT", `${org.url}/operations/add`, { sql: ADD });
    await token.ok("PUT", `${org.url}/operations/all`, { sql: "table bills" });
    expect(await token.code("POST", `${org.url}/operations/add/enable`, { input: bill })).toBe("person_required");
    expect(await token.code("POST", `${org.url}/operations/all/enable`, {})).toBe("person_required");
    expect(await token.code("POST", `${org.url}/query`, { sql: "table bills" })).toBe("person_required");
    expect(await org.db.sql("select last_value from bills_id_seq")).toEqual([{ last_value: "3" }]);
  });

  test("a write that is refused, even by a deferred constraint or a limit, has failed, and its rows stay out of the log", async () => {
    const org = await books(
      `${BILLS} create table lines (bill int references bills deferrable initially deferred); grant all on lines to :role`,
    );
    const lines = "insert into lines select :bill::int from generate_series(1, :count::int) returning bill";
    expect((await org.prove("lines", lines, { bill: 99, count: 1 })).data.cause).toBe("constraint");
    await org.enable("lines", { bill: 1, count: 1 });
    expect(await org.send("lines", { bill: 99, count: 1 })).toMatchObject({ status: "failed" });
    expect(await org.send("lines", { bill: 1, count: 51 })).toMatchObject({
      status: "failed",
      error: { code: "limit_exceeded" },
    });
    expect(await countOf(org.db, "lines")).toBe(0);

    const refusal = await org.prove("copy", "insert into bills (supplier, total) select supplier, -1 from bills");
    expect(refusal.data.body).toContain("Acme");
    expect(JSON.stringify(await org.log())).not.toContain("Acme");
  });

  test("a connection lost before COMMIT is failed, and one lost after it is unknown and not sent again", async () => {
    const db = await newDatabase(BILLS);
    const relay = await relayTo(db);
    const org = await connectedTo(db, { address: relay.address });
    await org.prove("add", ADD, bill);
    relay.cut = (bytes) => bytes.includes("insert into") && "after";
    expect((await org.send("add", bill)).status).toBe("failed");
    relay.cut = (bytes) => bytes.includes("COMMIT") && "after";
    expect((await org.send("add", bill)).status).toBe("unknown");
    await expect.poll(() => countOf(db, "bills")).toBe(4);
    relay.cut = (bytes) => bytes.includes("DISCARD") && "before";
    expect((await org.send("add", bill)).status).toBe("sent");
    expect(await countOf(db, "bills")).toBe(5);
  });
});

describe("the console", () => {
  const open = sharedBrowser();

  test("an admin pastes a URL, browses, queries, pins the account, and enables a statement by its GRANT", async () => {
    const db = await newDatabase(`${BILLS} create table terms (supplier text, days int, agreed timestamptz)`);
    const org = await newOrganization(product);
    const page = await open(`${product.url}${org.base}/new-connection?kind=postgres`, org.admin);
    await fill(page, { Name: "books", Address: db.connection.address.replace("//", `//${db.role}:${db.password}@`) });
    await press(page, "Create connection");
    await press(page, "Discover");
    await see(page, `Role ${db.role} in database ${db.name}`);

    await follow(page, "Query console");
    await page.locator("summary", { hasText: "bills" }).click();
    await press(page, "Show rows");
    await see(page, "3 rows");
    await fill(page, { Statement: "SELECT *, now() FROM bills WHERE supplier = :supplier" });
    await press(page, "Run");
    await fill(page, { supplier: "Acme" });
    await press(page, "Run");
    await see(page, "2 rows");
    await inspect(page, "query-console");
    await page.setViewportSize({ width: 390, height: 740 });
    const topOf = async (name) => (await page.getByRole("link", { name, exact: true }).boundingBox()).y;
    expect(await topOf("Query console")).toBe(await topOf("Overview"));
    await press(page, "Pin as the account check");
    await press(page, "Pin");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect((await org.admin.get(`${org.base}/connections/books`)).account.state).toBe("passed");
    expect((await org.log()).filter(({ action }) => action === "browse")).toHaveLength(1);

    await fill(page, { Statement: "SELECT days FROM terms" });
    await press(page, "Save as an operation");
    await fill(page, { Name: "getTerms" });
    await inspect(page, "author-statement");
    await press(page, "Save");
    await press(page, "Prove and enable");
    await db.sql(await page.getByText(/^GRANT SELECT ON TABLE public.terms/).innerText());
    await press(page, "Prove and enable");
    await see(page, "The call worked, and the operation is enabled");

    await page.goto(`${org.base}/connections/books?tab=operations&operation=listBills`);
    await press(page, "Prove and enable");
    await page.getByRole("dialog").getByRole("columnheader", { name: "supplier" }).waitFor();
  });
});
