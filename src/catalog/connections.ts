import { z } from "zod";
import type { Definition, OperationClass } from "../kinds/definition.ts";
import type { Kind } from "../kinds/registry.ts";
import type { SuccessCondition } from "../kinds/settings.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db, Json } from "../platform/store/store.ts";
import { type Endpoint, type Environment, endpointFromRow } from "./endpoints.ts";

/** A summary of the last Discover. */
export interface Discovery {
  title: string;
  url: string | null;
  basePath: string;
  account?: string | undefined;
  at: number;
}

/** A read, and the value in its answer that a person has confirmed identifies the right account. */
export interface AccountCheck {
  /** The operation's name, or the statement. */
  read: string;
  definition: Definition;
  input: JsonObject;
  path: string;
  value: unknown;
}

export const accessLevelSchema = z.enum(["read", "write"]);

export const rateLimitSchema = z.strictObject({
  calls: z.int().min(1).max(10_000),
  seconds: z.number().positive().max(86_400),
});

export type RateLimit = z.infer<typeof rateLimitSchema>;

interface ConnectionRow {
  id: string;
  orgId: string;
  name: string;
  kind: Kind;
  provider: string | null;
  disabled: boolean;
  accessLevel: z.infer<typeof accessLevelSchema>;
  rateLimit: RateLimit | null;
  successCondition: SuccessCondition | null;
  accountCheck: AccountCheck | null;
  discovery: Discovery | null;
  /** How long a read that a live resource uses may be idle before it is probed. Null turns probes off. */
  probeMinutes: number | null;
  /** Classes whose writes wait for a person, whatever the policy. */
  alwaysAsk: OperationClass[];
  /** The ids of the only users who may decide on its writes. Null means anyone whose role allows it. */
  approvers: string[] | null;
  /**
   * The former name of an archived connection. Its row stays for the writes and grants that refer to it, with its id as
   * `name`.
   */
  archivedName: string | null;
  createdAt: number;
}

export interface Connection extends ConnectionRow {
  live: Endpoint;
  test: Endpoint | null;
}

type JsonField = "rateLimit" | "successCondition" | "accountCheck" | "discovery" | "alwaysAsk" | "approvers";

declare module "../platform/store/store.ts" {
  interface Tables {
    connections: Omit<ConnectionRow, JsonField> & { [Field in JsonField]: Json<ConnectionRow[Field]> };
  }
}

/** Loads an organization's connections with their endpoints, leaving out archived ones. */
export async function listConnections(db: Db, orgId: string, name?: string): Promise<Connection[]> {
  const chosen = db.selectFrom("connections").where((row) => row.and({ orgId, name }));
  const rows = await chosen.selectAll().execute();
  const endpoints = await db
    .selectFrom("endpoints")
    .selectAll()
    .where("connectionId", "in", chosen.select("id"))
    .execute();
  const byPlace = new Map(endpoints.map((row) => [`${row.connectionId} ${row.environment}`, endpointFromRow(row)]));
  return rows.flatMap((row) => {
    const live = byPlace.get(`${row.id} live`);
    return live ? [{ ...row, live, test: byPlace.get(`${row.id} test`) ?? null }] : [];
  });
}

export async function getConnection(db: Db, orgId: string, name: string): Promise<Connection> {
  const [connection] = await listConnections(db, orgId, name);
  if (!connection)
    throw new CountersignError("not_found", `There is no connection named ${name}. Check the list of connections.`);
  return connection;
}

/** Returns one environment of a connection. Throws if Test is asked for and the connection has none. */
export function endpointOf(connection: Connection, environment: Environment = "live"): Endpoint {
  const endpoint = connection[environment];
  if (!endpoint)
    throw new CountersignError(
      "invalid_input",
      `${connection.name} has no Test environment. Add one on its Overview, or choose Live.`,
    );
  return endpoint;
}

export async function requireFreeName(db: Db, orgId: string, name: string): Promise<void> {
  if ((await listConnections(db, orgId, name)).length > 0) {
    throw new CountersignError("already_exists", `A connection named ${name} exists already. Choose another name.`);
  }
}

/** Inserts a connection and returns its id. The caller must save its Live endpoint in the same transaction. */
export async function insertConnection(tx: Db, fields: Pick<Connection, "orgId" | "name" | "kind">): Promise<string> {
  await requireFreeName(tx, fields.orgId, fields.name);
  const id = newId("con");
  await tx
    .insertInto("connections")
    .values({
      ...fields,
      id,
      disabled: false,
      accessLevel: "write",
      probeMinutes: 60,
      alwaysAsk: "[]",
      createdAt: Date.now(),
    })
    .execute();
  return id;
}

export async function updateConnection(tx: Db, id: string, changes: Partial<ConnectionRow>): Promise<void> {
  const { rateLimit, successCondition, accountCheck, discovery, alwaysAsk, approvers, ...plain } = changes;
  const json = (value: object | null | undefined) => value && JSON.stringify(value);
  await tx
    .updateTable("connections")
    .set({
      ...plain,
      id,
      rateLimit: json(rateLimit),
      successCondition: json(successCondition),
      accountCheck: json(accountCheck),
      discovery: json(discovery),
      alwaysAsk: json(alwaysAsk) ?? undefined,
      approvers: json(approvers),
    })
    .where("id", "=", id)
    .execute();
}

/** Deletes a connection's operations, endpoints and credentials, and frees its name. */
export async function archiveConnection(tx: Db, { id, name }: Connection): Promise<void> {
  await tx.deleteFrom("operations").where("connectionId", "=", id).execute();
  await tx.deleteFrom("endpoints").where("connectionId", "=", id).execute();
  await updateConnection(tx, id, { name: id, archivedName: name, accountCheck: null, discovery: null });
}

/** Returns the former names of the archived connections, by id. */
export async function archivedConnections(db: Db, orgId: string): Promise<Map<string, string>> {
  const rows = await db.selectFrom("connections").select(["id", "archivedName"]).where("orgId", "=", orgId).execute();
  return new Map(rows.flatMap(({ id, archivedName }) => (archivedName === null ? [] : [[id, archivedName]])));
}
