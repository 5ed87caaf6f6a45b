// Counts the calls made through a custom connection because the provider's built-in has no method for them.
import type { Db } from "../platform/store/store.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    missingMethods: { operationId: string; calls: number; lastCalledAt: number };
  }
}

export async function countMissingMethod(db: Db, operationId: string): Promise<void> {
  const lastCalledAt = Date.now();
  await db
    .insertInto("missingMethods")
    .expression(
      // The operation may have been deleted meanwhile.
      db
        .selectFrom("operations")
        .select((row) => ["id", row.lit(1).as("calls"), row.lit(lastCalledAt).as("lastCalledAt")])
        .where("id", "=", operationId),
    )
    .columns(["operationId", "calls", "lastCalledAt"])
    .onConflict((conflict) =>
      conflict
        .column("operationId")
        .doUpdateSet((row) => ({ calls: row("missingMethods.calls", "+", 1), lastCalledAt })),
    )
    .execute();
}

export const listMissingMethods = (db: Db, orgId: string) =>
  db
    .selectFrom("missingMethods")
    .innerJoin("operations", "operations.id", "operationId")
    .innerJoin("connections", "connections.id", "connectionId")
    .select(["connectionId", "operations.name", "route", "summary", "class", "calls", "lastCalledAt"])
    .where("orgId", "=", orgId)
    .execute();
