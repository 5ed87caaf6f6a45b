// A throwaway PostgreSQL, for the parts that need several databases.
import { randomBytes } from "node:crypto";
import pg from "pg";
import { newPostgres } from "../test/support/postgres-server.ts";

export async function inDatabase(url, statement) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** Runs `work` with a function that makes an empty database, and gives its URL and the variables that make it the store. */
export async function withDatabases(work) {
  const postgres = await newPostgres();
  async function newDatabase() {
    const name = `bench_${randomBytes(4).toString("hex")}`;
    await inDatabase(`${postgres.url}/postgres`, `create database ${name}`);
    const url = `${postgres.url}/${name}`;
    return { url, env: { COUNTERSIGN_DATABASE_URL: url, COUNTERSIGN_SECRET_KEY: randomBytes(32).toString("base64") } };
  }
  try {
    await postgres.start();
    return await work(newDatabase, postgres);
  } finally {
    await postgres.remove();
  }
}
