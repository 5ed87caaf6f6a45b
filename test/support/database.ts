// A database of an organization's own, in the run's PostgreSQL.
import { randomBytes } from "node:crypto";
import pg from "pg";
import { inject, onTestFinished } from "vitest";

async function connect(database) {
  const client = new pg.Client(`${inject("postgresUrl")}/${database}`);
  await client.connect();
  return client;
}

/**
 * A fresh database, and a fresh role that signs in by password and has been granted nothing. `sql` runs statements as
 * the owner, with `:role` standing for that role, and gives the last one's rows. `setUp` is run through it first.
 */
export async function newDatabase(
  setUp = "",
  { password = randomBytes(9).toString("hex"), rolePrefix = "clerk_", encoding = "UTF8" } = {},
) {
  const id = randomBytes(4).toString("hex");
  const [name, role] = [`books_${id}`, rolePrefix + id];
  const server = await connect("postgres");
  await server.query(`create database ${name} encoding '${encoding}' template template0`);
  await server.query(`select pg_advisory_xact_lock(1);
    do $$ begin create role by_password; exception when duplicate_object then end $$;
    create role ${pg.escapeIdentifier(role)} login password ${pg.escapeLiteral(password)} in role by_password`);
  await server.end();

  const owner = await connect(name);
  onTestFinished(() => owner.end());
  const sql = async (text) =>
    [await owner.query(text.replaceAll(":role", pg.escapeIdentifier(role)))].flat().at(-1).rows;
  await sql(setUp);
  const { port } = new URL(inject("postgresUrl"));
  const address = `postgres://127.0.0.1:${port}/${name}`;
  const credential = { type: "basic", username: role, password };
  return { name, role, password, port, sql, connection: { kind: "postgres", address, credential } };
}
