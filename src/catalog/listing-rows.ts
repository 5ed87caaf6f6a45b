// The queries that let a long listing be merged a part at a time.
import type { Db } from "../platform/store/store.ts";
import type { Operation } from "./operations.ts";

/** Enough of an operation to know it again, without its definition. */
export type Known = Pick<Operation, "id" | "name" | "route" | "source" | "revised">;

export const knownOperations = (tx: Db, connectionId: string): Promise<Known[]> =>
  tx
    .selectFrom("operations")
    .select(["id", "name", "route", "source", "revised"])
    .where("connectionId", "=", connectionId)
    .execute();

/** As they are now. One that has gone since is left out. */
export async function currentOperations(tx: Db, known: Known[]): Promise<Map<string, Operation>> {
  const ids = known.map(({ id }) => id);
  const rows = await tx.selectFrom("operations").selectAll().where("id", "in", ids).execute();
  return new Map(rows.map((row) => [row.id, row]));
}
