// A connection as the API shows it, which never includes a secret.

import { z } from "zod";
import { accessLevelSchema, type Connection, getConnection, rateLimitSchema } from "../catalog/connections.ts";
import type { Endpoint } from "../catalog/endpoints.ts";
import { healthSchema } from "../catalog/health.ts";
import { accountSchema } from "../catalog/logins.ts";
import { countOperations } from "../catalog/operations.ts";
import { currentPolicy } from "../catalog/policy.ts";
import { findTiedProvider } from "../catalog/providers.ts";
import { connectionStatus, connectionStatusSchema } from "../catalog/status.ts";
import { getOrganization } from "../identity/organizations.ts";
import { credentialSlotSchema } from "../kinds/credential.ts";
import { classSchema } from "../kinds/definition.ts";
import { BUILT_INS, connectorOf, kindSchema } from "../kinds/registry.ts";
import { fixedParameterSchema, successConditionSchema } from "../kinds/settings.ts";
import { tlsSchema } from "../platform/egress/transport.ts";
import type { JsonObject } from "../platform/json.ts";
import { requireUnchanged } from "../platform/seen.ts";
import type { Db } from "../platform/store/store.ts";
import { time } from "../platform/time.ts";
import { approvalSchema, approverByClass, policyForSchema, policyInForce } from "../writes/index.ts";
import { withEffectiveMode } from "./endpoint-merge.ts";
import { offerLister, signInOfferSchema } from "./sign-in-offers.ts";

const endpointSchema = z.object({
  address: z.string(),
  credential: credentialSlotSchema.nullable().describe("Where the credential is sent. Its value is never shown."),
  tls: z
    .object({ mode: tlsSchema.shape.mode, ca: z.string().optional(), certificate: z.string().optional() })
    .nullable(),
  proxy: z.string().nullable(),
  fixedParameters: z.array(fixedParameterSchema),
  settings: z.record(z.string(), z.unknown()),
  health: healthSchema.describe("The result of recent calls with this address and credential"),
  healthReason: z.string().nullable().describe("Why the health is not ok"),
  loginVersion: z.number().describe("Goes up with each new address, credential or sign-in"),
  signInOffers: z.array(signInOfferSchema).describe("Addresses and ids that came with the OAuth sign-in"),
});

export const connectionSchema = endpointSchema.extend({
  name: z.string(),
  kind: kindSchema,
  status: connectionStatusSchema.describe("The reason why Live calls are stopped, or else the Live health"),
  statusReason: z.string().nullable().describe("Why the status is not ok"),
  provider: z.string().nullable(),
  tiedTo: z.enum(BUILT_INS).nullable().describe("The built-in whose route rule applies, by host or by provider"),
  alwaysAsk: z.array(classSchema),
  approvers: z.array(z.string()).nullable(),
  confirmation: z.record(z.string(), approvalSchema).describe("For each class, who approves"),
  policyFor: policyForSchema,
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

function endpointView(connection: Connection, endpoint: Endpoint) {
  const { address, credential, transport, fixedParameters, settings } = endpoint;
  const { health, healthReason, version: loginVersion } = endpoint.login;
  const tls = withEffectiveMode(connectorOf(connection), transport.tls);
  return { address, credential, ...transport, tls, fixedParameters, settings, health, healthReason, loginVersion };
}

/**
 * Loads the organization's policy and operation counts once, and returns a function that builds a connection's view.
 */
export async function connectionViewer(db: Db, orgId: string) {
  const counts = Map.groupBy(await countOperations(db, orgId), ({ connectionId }) => connectionId);
  const { paused } = await getOrganization(db, orgId);
  const policy = policyInForce({ policy: await currentPolicy(db, orgId), paused });
  const listOffers = await offerLister(db, orgId);
  const withOffers = (connection: Connection, endpoint: Endpoint) => ({
    ...endpointView(connection, endpoint),
    signInOffers: listOffers(connectorOf(connection), endpoint),
  });
  return (connection: Connection): z.input<typeof connectionSchema> => {
    const { live, test } = connection;
    const own = counts.get(connection.id) ?? [];
    return {
      ...connection,
      ...withOffers(connection, live),
      ...connectionStatus(connection),
      tiedTo: findTiedProvider(connection),
      confirmation: approverByClass(policy, connection),
      policyFor: policy?.holders ?? null,
      account: live.login.account,
      test: test && withOffers(connection, test),
      operationCount: own.reduce((sum, { count }) => sum + count, 0),
      enabledCount: own.find(({ state }) => state === "enabled")?.count ?? 0,
    };
  };
}

export const viewConnection = async (db: Db, orgId: string, name: string) =>
  (await connectionViewer(db, orgId))(await getConnection(db, orgId, name));

/** Refuses an edit if a field that its author had `seen` has changed since. */
export async function requireAsSeen(tx: Db, { orgId, name }: Connection, seen: JsonObject | undefined): Promise<void> {
  if (seen) requireUnchanged(name, seen, connectionSchema.parse(await viewConnection(tx, orgId, name)));
}
