// The built product, run as its users run it: a process of its own, on either store.
import { randomBytes } from "node:crypto";
import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import pg from "pg";
import { afterAll, beforeAll, inject } from "vitest";
import { clientOf, PASSWORD, signIn } from "./client.ts";
import { BIN, countersign, listening } from "./processes.ts";
import { scratchFolder } from "./programs.ts";

export const ENGINES = ["sqlite", "postgres"];
export const ADMIN = "admin@example.test";

async function onPostgres(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(statement)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** An empty store: the variables that select it, and a way to look into it. */
export async function newStore(engine) {
  if (engine === "postgres") {
    const name = `test_${randomBytes(6).toString("hex")}`;
    await onPostgres(`${inject("postgresUrl")}/postgres`, `create database ${name}`);
    const url = `${inject("postgresUrl")}/${name}`;
    const env = { COUNTERSIGN_DATABASE_URL: url, COUNTERSIGN_SECRET_KEY: randomBytes(32).toString("base64") };
    const tables = "select tablename as name from pg_tables where schemaname = 'public'";
    /** Runs a statement in a transaction that stays open until `end`. */
    async function holding(statement) {
      const client = new pg.Client(url);
      await client.connect();
      await client.query(`begin; ${statement}`);
      return client;
    }
    return { env, tables, holding, sql: (statement) => onPostgres(url, statement), remove() {} };
  }
  const data = scratchFolder("data");
  async function sql(statement) {
    const database = new DatabaseSync(join(data, "countersign.db"), { timeout: 5000 });
    try {
      return database.prepare(statement).all();
    } finally {
      database.close();
    }
  }
  const tables = "select name from sqlite_master where type = 'table'";
  return {
    env: { COUNTERSIGN_DATA: data },
    data,
    tables,
    sql,
    remove: () => rmSync(data, { recursive: true, force: true }),
  };
}

export async function everythingIn(store) {
  const tables = await store.sql(store.tables);
  return JSON.stringify(await Array.fromAsync(tables, ({ name }) => store.sql(`select * from ${name}`)));
}

export const serve = (store, env = {}) =>
  listening(process.execPath, [BIN, "serve", "--port", "0"], { env: { ...store.env, ...env } });

export async function addUser(store, email, org, role) {
  const result = await countersign(["user", "add", "--email", email, "--org", org, "--role", role], {
    env: store.env,
    input: `${PASSWORD}\n`,
  });
  if (result.code !== 0) throw new Error(result.stderr);
}

/** Starts a server on an empty store, and makes its first Admin. */
async function setUpProduct(product, engine, env = {}) {
  product.store = await newStore(engine);
  Object.assign(product, await serve(product.store, env), { publicUrl: env.COUNTERSIGN_PUBLIC_URL });
  const [, secret] = /\/setup#(\S+)/.exec(product.printed.stdout);
  await clientOf(product).post("/setup", {
    secret,
    name: ADMIN,
    email: ADMIN,
    password: PASSWORD,
    organization: "first",
  });
}

/** One server for a suite, with a signed-in Admin. Tests keep apart by each making an organization. */
export function sharedProduct(engine, env = {}) {
  const product = {
    async restart(signal) {
      await product.stop(signal);
      Object.assign(product, await serve(product.store, env));
    },
  };
  beforeAll(async () => {
    await setUpProduct(product, engine, env);
    product.admin = await signIn(product, ADMIN);
  });
  afterAll(async () => {
    await product.stop?.("SIGKILL");
    product.store.remove();
  });
  return product;
}

/** The servers that this worker keeps from one file to the next, by engine. global-setup.ts ends them. */
const keptServers = new Map();

/**
 * As `sharedProduct`, on a server that earlier files have used, which saves two seconds of starting and warming up. It is for
 * suites that change only their own organizations, and leave nothing that calls out later, as a trigger or an MCP server does.
 */
export function warmProduct(engine) {
  const product = {};
  beforeAll(async () => {
    if (!keptServers.has(engine)) {
      const server = {};
      await setUpProduct(server, engine);
      appendFileSync(inject("keptServers"), `${JSON.stringify({ pid: server.pid, data: server.store.data })}\n`);
      keptServers.set(engine, server);
    }
    const { url, store } = keptServers.get(engine);
    Object.assign(product, { url, store, admin: await signIn({ url }, ADMIN) });
  });
  return product;
}
