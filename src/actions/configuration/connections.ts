import { sql } from "kysely";
import { type Connection, listConnections } from "../../catalog/connections.ts";
import { grantKey } from "../../catalog/grants.ts";
import { findOperation, type Operation } from "../../catalog/operations.ts";
import { proofInputOf } from "../../catalog/proof-input.ts";
import { integrationOf, withProviderMarks } from "../../catalog/providers.ts";
import { listMembers } from "../../identity/members.ts";
import { asObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { openContents } from "../../writes/store/contents.ts";
import type { OrgContext } from "../change.ts";
import { type ConfiguredConnection, type Export, operationSchema } from "./schema.ts";
import { configuredEndpoint, redactorOf } from "./secrets.ts";
import { isApiCall, writtenFrom } from "./uploaded.ts";

export const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

const UNDER_WAY = ["pending", "approved", "sending"];

/** The last of each operation, by its grant's key. */
async function lastProofs(db: Db, orgId: string) {
  const writes = await db
    .selectFrom("writes")
    .select(["id", "connectionId", "operationName", "status", "sealedContents"])
    .where("orgId", "=", orgId)
    .where(sql`caller ->> 'purpose'`, "=", "proof")
    .where("erasedAt", "is", null)
    .orderBy("seq")
    .execute();
  return new Map(writes.map((write) => [grantKey({ ...write, operation: write.operationName }), write]));
}

/** Candidates that nobody has touched are left to Discover. */
async function operationsWorthKeeping(db: Db, connectionId: string, isNamed: (name: string) => boolean) {
  const rows = await db
    .selectFrom("operations")
    .select(["name", "state", "source", "marked", "alwaysAsk", "sentence"])
    .where("connectionId", "=", connectionId)
    .execute();
  const kept = rows.filter(
    ({ name, state, source, marked, alwaysAsk, sentence }) =>
      state !== "candidate" || source === "authored" || marked || alwaysAsk || sentence || isNamed(name),
  );
  const operations = await Array.fromAsync(kept.sort(byName), ({ name }) => findOperation(db, connectionId, name));
  return {
    operations: operations.flatMap((each) => each ?? []),
    served: rows.some(({ source }) => source === "served"),
  };
}

function definitionOf({ live }: Connection, { source, definition, summary, description }: Operation) {
  if (source === "served" || !definition) return undefined;
  if (!isApiCall(definition) || definition.written) return definition.written;
  return {
    ...writtenFrom(definition, live.address),
    summary: summary.slice(0, 200) || undefined,
    description: description.slice(0, 2000) || undefined,
  };
}

function discoverOf(connection: Connection, served: boolean): ConfiguredConnection["discover"] {
  const { kind, discovery, live } = connection;
  if (kind === "knowledge" || integrationOf(connection)) return false;
  if (kind !== "api") return discovery !== null;
  if (!discovery?.url) return served;
  // As a path, it follows the address when that is edited for another organization.
  const { origin } = new URL(live.address);
  return discovery.url.startsWith(`${origin}/`) ? discovery.url.slice(origin.length) : discovery.url;
}

/** `held` has the key of every grant that an exported resource names. */
export async function configuredConnections({ services, org }: OrgContext, held: Set<string>, consoleUrl: string) {
  const { store, secrets } = services;
  const asked = await lastProofs(store.db, org.id);
  const members = await listMembers(store.db, org.id);
  const proofs: Export["proofs"] = [];

  async function configured(connection: Connection): Promise<ConfiguredConnection> {
    const { id, name, live, test, approvers, accountCheck: check } = connection;
    const redact = redactorOf(secrets, [live, test]);
    const keyOf = (operation: string) => grantKey({ connectionId: id, operation });
    const isUnderWay = (operation: string) => UNDER_WAY.includes(asked.get(keyOf(operation))?.status ?? "");
    const found = await operationsWorthKeeping(store.db, id, (each) => held.has(keyOf(each)) || isUnderWay(each));
    for (const write of asked.values()) {
      const { connectionId, operationName, status, id: writeId } = write;
      if (connectionId !== id || (await findOperation(store.db, id, operationName))?.state !== "candidate") continue;
      const { input } = openContents(secrets, write);
      const approvalUrl = `${consoleUrl}/approvals/${writeId}`;
      proofs.push({ operation: `${name}.${operationName}`, status, input: asObject(redact.value(input)), approvalUrl });
    }

    const operations = found.operations.map((operation) => {
      const waiting = operation.state === "candidate" && isUnderWay(operation.name) && asked.get(keyOf(operation.name));
      const state = waiting || operation.state === "suspended" ? "enabled" : operation.state;
      const input =
        state === "enabled" && (waiting ? openContents(secrets, waiting).input : proofInputOf(secrets, operation));
      const { class: operationClass, money } = withProviderMarks(connection, operation);
      return operationSchema.parse({
        name: operation.name,
        state,
        class: operationClass,
        money,
        alwaysAsk: operation.alwaysAsk,
        sentence: operation.sentence,
        definition: redact.value(definitionOf(connection, operation)),
        proofInput: redact.value(input || {}),
      });
    });
    const emails = members.filter(({ userId }) => approvers?.includes(userId)).map(({ email }) => email);
    const { kind, provider, disabled, accessLevel, rateLimit, successCondition, probeMinutes } = connection;
    return {
      ...{ name, kind, provider, disabled, accessLevel, rateLimit, successCondition, probeMinutes },
      ...configuredEndpoint(secrets, name, live),
      test: test && configuredEndpoint(secrets, name, test),
      alwaysAsk: connection.alwaysAsk.filter((each) => each !== "read"),
      approvers: emails.length > 0 ? emails.sort() : null,
      accountCheck: check && { read: check.read, input: check.input, path: check.path, value: check.value },
      discover: discoverOf(connection, found.served),
      operations,
    };
  }

  const connections = await Array.fromAsync((await listConnections(store.db, org.id)).sort(byName), configured);
  return { connections, proofs };
}
