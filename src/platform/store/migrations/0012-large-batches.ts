// Gives each turn of a rate limit a row of its own, and the whole contents of a large write a table of their own.
import { sql } from "kysely";
import type { Conversion, Migration } from "./migration.ts";

async function splitTimes({ tx }: Conversion): Promise<void> {
  const limits = sql<{ key: string; list: string }>`select key, cast(times as text) as list from rate_turns`;
  for (const { key, list } of (await limits.execute(tx)).rows) {
    const times: number[] = JSON.parse(list);
    if (times.length === 0) continue;
    const rows = times.map((at, number) => sql`(${key}, ${number}, ${Math.ceil(at)})`);
    await sql`insert into rate_times (key, number, at) values ${sql.join(rows)}`.execute(tx);
    await sql`update rate_turns set taken = ${times.length} where key = ${key}`.execute(tx);
  }
}

export const largeBatches: Migration = () => [
  "create table rate_times (key text not null, number bigint not null, at bigint not null, primary key (key, number))",
  "alter table rate_turns add column taken bigint not null default 0",
  splitTimes,
  "alter table rate_turns drop column times",
  "alter table writes add column turn_at bigint",
  "create table large_contents (write_id text primary key references writes (id), sealed text not null)",
];
