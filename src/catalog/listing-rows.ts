// The queries that let a long listing be merged a part at a time.
import { textOfDefinition } from "../connectors/definition-text.ts";
import { newId } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import type { Operation, Sourced } from "./operations.ts";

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

/** Gives the names that it stored. One that someone has taken meanwhile is left to them. */
export async function insertCandidates(tx: Db, connectionId: string, named: [string, Sourced][]): Promise<Set<string>> {
  const rows = await tx
    .insertInto("operations")
    .values(
      named.map(([name, { definition, review, ...fields }]) => ({
        ...fields,
        id: newId("op"),
        connectionId,
        name,
        definition: textOfDefinition(definition),
        review: review ? JSON.stringify(review) : null,
        state: "candidate",
        money: fields.money ?? false,
        marked: false,
        version: 1,
        listed: true,
        breaks: "[]",
      })),
    )
    .onConflict((conflict) => conflict.columns(["connectionId", "name"]).doNothing())
    .returning("name")
    .execute();
  return new Set(rows.map(({ name }) => name));
}
