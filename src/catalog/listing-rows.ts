// The queries with which a long listing is merged in batches.
import type { Db } from "../platform/store/store.ts";
import type { Operation } from "./operations.ts";

/** The fields by which a stored operation is matched to a candidate. */
export type Known = Pick<Operation, "id" | "name" | "route" | "source" | "revised">;

export const knownOperations = (tx: Db, connectionId: string): Promise<Known[]> =>
  tx
    .selectFrom("operations")
    .select(["id", "name", "route", "source", "revised"])
    .where("connectionId", "=", connectionId)
    .execute();

/** Reloads operations in full, by id. An operation that has been deleted meanwhile is left out. */
export async function currentOperations(tx: Db, known: { id: string }[]): Promise<Map<string, Operation>> {
  const ids = known.map(({ id }) => id);
  const rows = await tx.selectFrom("operations").selectAll().where("id", "in", ids).execute();
  return new Map(rows.map((row) => [row.id, row]));
}
