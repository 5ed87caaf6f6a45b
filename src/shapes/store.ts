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

/** An operation that was redefined to another route starts afresh. */
const recordIn = (row: { route: string; fields: Stored } | undefined, { route }: Shaped): ShapeRecord =>
  new Map(row?.route === route ? row.fields : []);

export async function readRecord(db: Db, operation: Shaped): Promise<ShapeRecord> {
  return recordIn(
    await db
      .selectFrom("shapes")
      .select(["route", "fields"])
      .where("operationId", "=", operation.id)
      .executeTakeFirst(),
    operation,
  );
}

/** The transaction must hold the organization's lock. */
export async function saveRecord(tx: Db, { id, route }: Shaped, record: ShapeRecord, calledAt?: number): Promise<void> {
  const changes = { route, fields: JSON.stringify([...record]), calledAt };
  await tx
    .insertInto("shapes")
    .values({ ...changes, operationId: id, calledAt: calledAt ?? 0, erasedAt: 0 })
    .onConflict((conflict) => conflict.column("operationId").doUpdateSet(changes))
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
