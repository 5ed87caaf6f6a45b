// The stores that scenarios run on. Whatever is started here is stopped when `stack` is disposed of.
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import pg from "pg";
import { startPgBouncer } from "../support/pgbouncer.ts";
import { newPostgres } from "../support/postgres-server.ts";
import { pgbouncerProgram, scratchFolder } from "../support/programs.ts";
import { startRelay } from "../support/relay.ts";

export async function startPostgres(stack) {
  const postgres = await newPostgres();
  stack.defer(postgres.remove);
  await postgres.start();
  return postgres;
}

async function newDatabase({ url }) {
  const name = `chaos_${randomBytes(4).toString("hex")}`;
  const client = new pg.Client(`${url}/postgres`);
  await client.connect();
  await client.query(`create database ${name}`).finally(() => client.end());
  return `${url}/${name}`;
}

/**
 * Gives the variables of each node. With `relayed`, the first node reaches PostgreSQL through the relay. A scenario that
 * leaves PostgreSQL running may bring a `sharedPostgres`.
 */
export async function openStore({ engine, nodes, pooled, relayed, sharedPostgres }, stack) {
  if (engine === "sqlite") {
    const data = scratchFolder("chaos");
    stack.defer(() => rmSync(data, { recursive: true }));
    return { envs: [{ COUNTERSIGN_DATA: data, COUNTERSIGN_DATABASE_URL: "" }] };
  }
  const postgres = await (sharedPostgres?.() ?? startPostgres(stack));
  const pooler = pooled && (await startPgBouncer(pgbouncerProgram(), postgres.url));
  if (pooler) stack.defer(pooler.stop);
  const direct = await newDatabase(postgres);
  const url = pooler ? pooler.through(direct) : direct;
  const relay = relayed && (await startRelay(url));
  if (relay) stack.defer(relay.stop);
  const key = randomBytes(32).toString("base64");
  const envs = Array.from({ length: nodes }, (_, index) => ({
    COUNTERSIGN_DATABASE_URL: relay && index === 0 ? relay.url : url,
    COUNTERSIGN_SECRET_KEY: key,
  }));
  return { postgres, relay, envs };
}
