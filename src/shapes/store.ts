import type { Operation } from "../catalog/operations.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { FieldRecord, ShapeRecord } from "./record.ts";

type Stored = [path: string, field: FieldRecord][];

declare module "../platform/store/store.ts" {
  interface Tables {
    shapes: { operationId: string; route: string; fields: Json<Stored>; calledAt: number; erasedAt: number };
  }
}

type Shaped = Pick<Operation, "id" | "route">;

/** The last record that was stored, which may be of a route that the operation no longer has. */
export async function readLastRecord(db: Db, { id, route }: Shaped) {
  const row = await db
    .selectFrom("shapes")
    .select(["route", "fields"])
    .where("operationId", "=", id)
    .executeTakeFirst();
  return { record: new Map(row?.fields), isSameRoute: row?.route === route };
}

/** An operation that was redefined to another route starts afresh. */
export async function readRecord(db: Db, operation: Shaped): Promise<ShapeRecord> {
  const { record, isSameRoute } = await readLastRecord(db, operation);
  return isSameRoute ? record : new Map();
}

/** The transaction must hold the organization's lock. */
export async function saveRecord(tx: Db, { id, route }: Shaped, record: ShapeRecord, calledAt?: number): Promise<void> {
  const changes = { route, fields: JSON.stringify([...record]), calledAt };
  // A former route's record stays until there is an answer to compare it with.
  const update = record.size > 0 || calledAt === undefined ? changes : { calledAt };
  await tx
    .insertInto("shapes")
    .values({ ...changes, operationId: id, calledAt: calledAt ?? 0, erasedAt: 0 })
    .onConflict((conflict) => conflict.column("operationId").doUpdateSet(update))
    .execute();
}

/** True for just one of those who ask, on any node, and only if the operation has been idle since `idleSince`. */
export async function claimProbe(db: Db, operationId: string, idleSince: number): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("shapes")
    .set({ calledAt: Date.now() })
    .where("operationId", "=", operationId)
    .where("calledAt", "<=", idleSince)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}
