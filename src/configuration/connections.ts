import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { type Connection, listConnections } from "../catalog/connections.ts";
import { grantKey } from "../catalog/grants.ts";
import { currentOperations } from "../catalog/listing-rows.ts";
import type { Operation } from "../catalog/operations.ts";
import { readProofInput } from "../catalog/proof-input.ts";
import { withProviderMarks } from "../catalog/providers.ts";
import { listMembers } from "../identity/members.ts";
import { connectors } from "../kinds/registry.ts";
import { asObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { loadContents, type WriteServices } from "../writes/index.ts";
import { type ConfiguredConnection, type Export, operationFileSchema } from "./schema.ts";
import { createLoginRedactor, exportEndpoint } from "./secrets.ts";

export const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);

const IN_PROGRESS = ["pending", "approved", "sending"];
const DEFINITIONS_AT_ONCE = 100;

/** Loads the latest write that was made as a proof of each operation, by the operation's grant key. */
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

/** Loads the operations that someone has changed or named. Untouched candidates are left for Discover to find again. */
async function operationsToExport(db: Db, connectionId: string, isNamed: (name: string) => boolean) {
  const rows = await db
    .selectFrom("operations")
    .select(["id", "name", "state", "source", "marked", "alwaysAsk", "sentence", "bodyCheck"])
    .select(["class", "money", "notMoney", "route", "sealedProofInput"])
    .where("connectionId", "=", connectionId)
    .execute();
  const kept = rows.filter(
    ({ name, state, source, marked, alwaysAsk, sentence, bodyCheck }) =>
      state !== "candidate" ||
      source === "authored" ||
      marked ||
      alwaysAsk ||
      sentence ||
      bodyCheck === "relaxed" ||
      isNamed(name),
  );
  return {
    operations: kept.sort(byName),
    candidates: new Set(rows.filter(({ state }) => state === "candidate").map(({ name }) => name)),
    served: rows.some(({ source }) => source === "served"),
  };
}

/**
 * Returns the fields from which `apply` can author the operation, unless the system itself describes it. An uploaded
 * description is not stored, so its operations are exported as if they had been authored.
 */
function exportDefinition({ kind, live }: Connection, { source, definition, summary, description }: Operation) {
  if (source === "served" || !definition) return undefined;
  const { toAuthored } = connectors[kind];
  if (!toAuthored || definition.written) return definition.written;
  return {
    ...toAuthored(definition, live.address),
    summary: summary.slice(0, 200) || undefined,
    description: description.slice(0, 2000) || undefined,
  };
}

/** Exports the definitions of these operations by id, in batches, so that other calls are answered in between. */
async function exportDefinitions(db: Db, connection: Connection, operations: Pick<Operation, "id" | "source">[]) {
  const wanted = operations.filter(({ source }) => source !== "served");
  const definitions = new Map<string, ReturnType<typeof exportDefinition>>();
  for (let start = 0; start < wanted.length; start += DEFINITIONS_AT_ONCE) {
    for (const [id, operation] of await currentOperations(db, wanted.slice(start, start + DEFINITIONS_AT_ONCE)))
      definitions.set(id, exportDefinition(connection, operation));
    await nextTurn();
  }
  return definitions;
}

/** Returns the file's `discover`: whether to run Discover, or where the description is. */
function exportDiscover({ kind, discovery, live }: Connection, served: boolean): ConfiguredConnection["discover"] {
  const { hasFixedOperations, hasDescription } = connectors[kind];
  if (hasFixedOperations) return false;
  if (!hasDescription) return discovery !== null;
  if (!discovery?.url) return served;
  // A path, unlike a URL, stays right when someone edits the address for another organization.
  const { origin } = new URL(live.address);
  return discovery.url.startsWith(`${origin}/`) ? discovery.url.slice(origin.length) : discovery.url;
}

/**
 * Exports every connection, and the last proof of each write that is still a candidate. `held` has the key of every
 * grant that an exported resource names.
 */
export async function exportConnections(
  { store, secrets }: Pick<WriteServices, "store" | "secrets">,
  orgId: string,
  held: Set<string>,
  consoleUrl: string,
) {
  const proofWrites = await lastProofs(store.db, orgId);
  const members = await listMembers(store.db, orgId);
  const proofs: Export["proofs"] = [];

  async function exportConnection(connection: Connection): Promise<ConfiguredConnection> {
    const { id, name, live, test, approvers, accountCheck: check } = connection;
    const redact = createLoginRedactor(secrets, connection);
    const keyOf = (operation: string) => grantKey({ connectionId: id, operation });
    const isBeingProved = (operation: string) => IN_PROGRESS.includes(proofWrites.get(keyOf(operation))?.status ?? "");
    const found = await operationsToExport(store.db, id, (each) => held.has(keyOf(each)) || isBeingProved(each));
    for (const write of proofWrites.values()) {
      const { connectionId, operationName, status, id: writeId } = write;
      if (connectionId !== id || !found.candidates.has(operationName)) continue;
      const { input } = await loadContents(store.db, secrets, write);
      const approvalUrl = `${consoleUrl}/approvals/${writeId}`;
      proofs.push({ operation: `${name}.${operationName}`, status, input: asObject(redact.value(input)), approvalUrl });
    }

    const definitions = await exportDefinitions(store.db, connection, found.operations);
    const operations = await Array.fromAsync(found.operations, async (operation) => {
      const waiting =
        operation.state === "candidate" && isBeingProved(operation.name) && proofWrites.get(keyOf(operation.name));
      const state = waiting || operation.state === "suspended" ? "enabled" : operation.state;
      const input =
        state === "enabled" &&
        (waiting ? (await loadContents(store.db, secrets, waiting)).input : readProofInput(secrets, operation));
      const { class: operationClass, money } = withProviderMarks(connection, operation);
      return operationFileSchema.parse({
        name: operation.name,
        state,
        class: operationClass,
        money,
        alwaysAsk: operation.alwaysAsk,
        sentence: operation.sentence,
        bodyCheck: operation.bodyCheck,
        definition: redact.value(definitions.get(operation.id)),
        proofInput: redact.value(input || {}),
      });
    });
    const emails = members.filter(({ userId }) => approvers?.includes(userId)).map(({ email }) => email);
    const { kind, provider, disabled, accessLevel, rateLimit, successCondition, probeMinutes } = connection;
    return {
      ...{ name, kind, provider, disabled, accessLevel, rateLimit, successCondition, probeMinutes },
      ...exportEndpoint(secrets, connection, live),
      test: test && exportEndpoint(secrets, connection, test),
      alwaysAsk: connection.alwaysAsk.filter((each) => each !== "read"),
      approvers: emails.length > 0 ? emails.sort() : null,
      accountCheck: check && { read: check.read, input: check.input, path: check.path, value: check.value },
      discover: exportDiscover(connection, found.served),
      operations,
    };
  }

  const connections = await Array.fromAsync((await listConnections(store.db, orgId)).sort(byName), exportConnection);
  return { connections, proofs };
}
