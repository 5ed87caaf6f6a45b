// An input that the Builder or an assistant suggests for a call that only a person may make. It may hold personal data, so
// it is stored encrypted, and a link carries only its id. A suggestion only fills in a form, and never makes a call.
import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { getOperation } from "../../catalog/operations.ts";
import { type Actor, actorSchema } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import { CountersignError, invalidField } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { jsonObject } from "../../platform/input.ts";
import type { Db } from "../../platform/store/store.ts";
import type { WriteServices } from "../../writes/index.ts";
import type { OperationName } from "./view.ts";

export const suggestionSchema = z.object({
  input: jsonObject,
  environment: environmentSchema.optional(),
  by: actorSchema.pick({ name: true, via: true }),
});
type Suggestion = z.infer<typeof suggestionSchema>;

declare module "../../platform/store/store.ts" {
  interface Tables {
    suggestions: { id: string; operationId: string; sealed: string; createdAt: number };
  }
}

type Services = Pick<WriteServices, "store" | "secrets" | "limits">;

const findOperationId = async (db: Db, orgId: string, { connection, operation }: OperationName) =>
  (await getOperation(db, await getConnection(db, orgId, connection), operation)).id;

/** Stores a suggestion, and returns its id. */
export async function saveSuggestion(
  { store, secrets, limits }: Services,
  actor: Actor,
  orgId: string,
  { input, environment, ...named }: OperationName & Omit<Suggestion, "by">,
): Promise<string> {
  if (JSON.stringify(input).length > limits.conversationKb * 1024)
    throw invalidField("input", `is longer than ${limits.conversationKb} KB, which is too long for a form`);
  const id = newId("sug");
  const sealed = secrets.seal({ input, environment, by: { name: actor.name, via: actor.via } }, id);
  await store.transaction(async (tx) => {
    const operationId = await findOperationId(tx, orgId, named);
    await tx.insertInto("suggestions").values({ id, operationId, sealed, createdAt: Date.now() }).execute();
    await changeLogger(tx, orgId, actor)("operation.suggest", `${named.connection}.${named.operation}`);
  });
  return id;
}

export async function readSuggestion({ store, secrets }: Services, orgId: string, named: OperationName, id: string) {
  const operationId = await findOperationId(store.db, orgId, named);
  const found = await store.db
    .selectFrom("suggestions")
    .select("sealed")
    .where((row) => row.and({ id, operationId }))
    .executeTakeFirst();
  if (found) return secrets.open<Suggestion>(found.sealed, id);
  throw new CountersignError(
    "not_found",
    "The suggested input is no longer kept. Enter an input, or ask for a new link.",
  );
}

export const deleteOldSuggestions = (db: Db, before: number) =>
  db.deleteFrom("suggestions").where("createdAt", "<", before).execute();
