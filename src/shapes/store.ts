// Reads and writes each operation's record.
import type { Operation } from "../catalog/operations.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { FieldRecord, ShapeRecord } from "./record.ts";

type StoredFields = [path: string, field: FieldRecord][];

declare module "../platform/store/store.ts" {
  interface Tables {
    shapes: { operationId: string; route: string; fields: Json<StoredFields>; calledAt: number; erasedAt: number };
  }
}

type Routed = Pick<Operation, "id" | "route">;

/** Reads the last stored record, and says whether it belongs to the operation's current route. */
export async function readLastRecord(db: Db, { id, route }: Routed) {
  const row = await db
    .selectFrom("shapes")
    .select(["route", "fields"])
    .where("operationId", "=", id)
    .executeTakeFirst();
  return { record: new Map(row?.fields), isSameRoute: row?.route === route };
}

/** Reads an operation's record. The record is empty if the operation has been redefined to another route since. */
export async function readRecord(db: Db, operation: Routed): Promise<ShapeRecord> {
  const { record, isSameRoute } = await readLastRecord(db, operation);
  return isSameRoute ? record : new Map();
}

/** Stores an operation's record. The transaction must hold the organization's lock. */
export async function saveRecord(tx: Db, { id, route }: Routed, record: ShapeRecord, calledAt?: number): Promise<void> {
  const changes = { route, fields: JSON.stringify([...record]), calledAt };
  // The record of a former route is kept until there is a response to compare it with.
  const update = record.size > 0 || calledAt === undefined ? changes : { calledAt };
  await tx
    .insertInto("shapes")
    .values({ ...changes, operationId: id, calledAt: calledAt ?? 0, erasedAt: 0 })
    .onConflict((conflict) => conflict.column("operationId").doUpdateSet(update))
    .execute();
}

/** Claims the probe of an operation that has been idle since `idleSince`. Only one caller on any node gets true. */
export async function claimProbe(db: Db, operationId: string, idleSince: number): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("shapes")
    .set({ calledAt: Date.now() })
    .where("operationId", "=", operationId)
    .where("calledAt", "<=", idleSince)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}
