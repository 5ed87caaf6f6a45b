import { z } from "zod";
import { accessLevelSchema, type Connection, getConnection, rateLimitSchema } from "../../catalog/connections.ts";
import { accountSchema, type Endpoint, healthSchema } from "../../catalog/endpoints.ts";
import { countOperations } from "../../catalog/operations.ts";
import { credentialSlotSchema } from "../../connectors/credential.ts";
import { kindSchema } from "../../connectors/registry.ts";
import { fixedParameterSchema, successConditionSchema } from "../../connectors/settings.ts";
import { tlsSchema } from "../../platform/egress/transport.ts";
import type { Db } from "../../platform/store/store.ts";
import { time } from "../schemas.ts";

const endpointSchema = z.object({
  address: z.string(),
  credential: credentialSlotSchema.nullable().describe("Where the credential goes. Its value is never shown."),
  tls: z
    .object({ mode: tlsSchema.shape.mode, ca: z.string().optional(), certificate: z.string().optional() })
    .nullable(),
  proxy: z.string().nullable(),
  fixedParameters: z.array(fixedParameterSchema),
  health: healthSchema,
});

export const connectionSchema = endpointSchema.extend({
  name: z.string(),
  kind: kindSchema,
  provider: z.string().nullable(),
  disabled: z.boolean(),
  accessLevel: accessLevelSchema,
  rateLimit: rateLimitSchema.nullable(),
  successCondition: successConditionSchema.nullable(),
  probeMinutes: z.number().nullable(),
  test: endpointSchema.nullable(),
  account: accountSchema,
  accountCheck: z.object({ read: z.string(), path: z.string(), value: z.unknown() }).nullable(),
  discovery: z
    .object({
      title: z.string(),
      url: z.string().nullable(),
      basePath: z.string(),
      account: z.string().optional(),
      at: time,
    })
    .nullable(),
  operationCount: z.number(),
  enabledCount: z.number(),
  createdAt: time,
});

const endpointView = ({ address, credential, transport, fixedParameters, health }: Endpoint) => ({
  address,
  credential,
  ...transport,
  fixedParameters,
  health,
});

export async function connectionViewer(db: Db, orgId: string) {
  const counts = Map.groupBy(await countOperations(db, orgId), ({ connectionId }) => connectionId);
  return ({ live, test, ...connection }: Connection): z.input<typeof connectionSchema> => {
    const own = counts.get(connection.id) ?? [];
    return {
      ...connection,
      ...endpointView(live),
      account: live.account,
      test: test && endpointView(test),
      operationCount: own.reduce((sum, { count }) => sum + count, 0),
      enabledCount: own.find(({ state }) => state === "enabled")?.count ?? 0,
    };
  };
}

export const viewConnection = async (db: Db, orgId: string, name: string) =>
  (await connectionViewer(db, orgId))(await getConnection(db, orgId, name));
