// Every metric of an organization derives from its configuration, its log or its counts of writes. One query reads
// where these stand for all organizations, so that a scrape can skip each organization in which nothing has changed.

import { type ExpressionBuilder, sql } from "kysely";
import type { Db, Tables } from "../platform/store/store.ts";

const countWrites = (from: ExpressionBuilder<Tables, "organizations">, status: "pending" | "unknown") =>
  from
    .selectFrom("writes")
    .select((row) => row.fn.countAll<number>().as("count"))
    .whereRef("writes.orgId", "=", "organizations.id")
    .where("status", "=", sql.lit(status))
    .as(status);

const sources = (db: Db) =>
  db
    .selectFrom("organizations")
    // The counts of the log change only in a transaction that changes this record.
    .leftJoin("logChains", "logChains.orgId", "organizations.id")
    .select(["id", "name", "revision", "logChains.mac", "logChains.body"])
    .select((from) => [
      from
        .selectFrom("log")
        .select("log.id")
        .whereRef("log.orgId", "=", "organizations.id")
        .orderBy("log.id", "desc")
        .limit(sql.lit(1))
        .as("lastEntry"),
      countWrites(from, "pending"),
      countWrites(from, "unknown"),
    ])
    .orderBy("name");

export type MetricSources = Awaited<ReturnType<typeof readMetricSources>>[number];

/** Reads the sources of the organizations in `only`, or of all organizations. */
export const readMetricSources = (db: Db, only?: { id: string }[]) =>
  only
    ? sources(db)
        .where(
          "id",
          "in",
          only.map(({ id }) => id),
        )
        .execute()
    : sources(db).execute();
