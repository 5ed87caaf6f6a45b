import { z } from "zod";
import { type Connection, getConnection } from "../../catalog/connections.ts";
import { countOperations } from "../../catalog/operations.ts";
import { credentialSlotSchema } from "../../connectors/api/credential.ts";
import { kindSchema } from "../../connectors/registry.ts";
import type { Db } from "../../platform/store/store.ts";
import { time } from "../schemas.ts";

export const connectionSchema = z.object({
  name: z.string(),
  kind: kindSchema,
  address: z.string(),
  provider: z.string().nullable(),
  credential: credentialSlotSchema.nullable().describe("Where the credential goes. Its value is never shown."),
  disabled: z.boolean(),
  discovery: z.object({ title: z.string(), url: z.string().nullable(), basePath: z.string(), at: time }).nullable(),
  operationCount: z.number(),
  enabledCount: z.number(),
  createdAt: time,
});

export async function connectionViewer(db: Db, orgId: string) {
  const counts = Map.groupBy(await countOperations(db, orgId), ({ connectionId }) => connectionId);
  return (connection: Connection) => {
    const own = counts.get(connection.id) ?? [];
    const operationCount = own.reduce((sum, { count }) => sum + count, 0);
    return { ...connection, operationCount, enabledCount: own.find(({ state }) => state === "enabled")?.count ?? 0 };
  };
}

export const viewConnection = async (db: Db, orgId: string, name: string) =>
  (await connectionViewer(db, orgId))(await getConnection(db, orgId, name));
