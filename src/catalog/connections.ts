import { type Credential, type CredentialSlot, slotOf } from "../connectors/api/credential.ts";
import type { Kind } from "../connectors/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Json } from "../platform/store/store.ts";

/** What the last Discover read. */
export interface Discovery {
  title: string;
  url: string | null;
  basePath: string;
  at: number;
}

export interface Connection {
  id: string;
  orgId: string;
  name: string;
  kind: Kind;
  address: string;
  provider: string | null;
  credential: CredentialSlot | null;
  sealedCredential: string | null;
  /** Raised with each new credential, which may belong to another account. */
  credentialVersion: number;
  disabled: boolean;
  discovery: Discovery | null;
  createdAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    connections: Omit<Connection, "credential" | "discovery"> & {
      credential: Json<CredentialSlot | null>;
      discovery: Json<Discovery | null>;
    };
  }
}

export const listConnections = (db: Db, orgId: string): Promise<Connection[]> =>
  db.selectFrom("connections").selectAll().where("orgId", "=", orgId).execute();

const findConnection = (db: Db, orgId: string, name: string) =>
  db.selectFrom("connections").selectAll().where("orgId", "=", orgId).where("name", "=", name).executeTakeFirst();

export async function getConnection(db: Db, orgId: string, name: string): Promise<Connection> {
  const connection = await findConnection(db, orgId, name);
  if (!connection)
    throw new CountersignError("not_found", `There is no connection named ${name}. Check the list of connections.`);
  return connection;
}

export async function requireFreeName(db: Db, orgId: string, name: string): Promise<void> {
  if (await findConnection(db, orgId, name)) {
    throw new CountersignError("already_exists", `A connection named ${name} exists already. Choose another name.`);
  }
}

export async function insertConnection(
  tx: Db,
  fields: Pick<Connection, "orgId" | "name" | "kind" | "address" | "provider">,
) {
  await requireFreeName(tx, fields.orgId, fields.name);
  const id = newId("con");
  await tx
    .insertInto("connections")
    .values({ ...fields, id, credentialVersion: 0, disabled: false, createdAt: Date.now() })
    .execute();
  return id;
}

export async function updateConnection(
  tx: Db,
  id: string,
  { discovery, ...changes }: Partial<Pick<Connection, "name" | "address" | "provider" | "disabled" | "discovery">>,
): Promise<void> {
  await tx
    .updateTable("connections")
    .set({ ...changes, discovery: discovery && JSON.stringify(discovery) })
    .where("id", "=", id)
    .execute();
}

export async function setCredential(
  tx: Db,
  secrets: Secrets,
  id: string,
  credential: Credential | null,
): Promise<void> {
  await tx
    .updateTable("connections")
    .set((row) => ({
      credential: credential && JSON.stringify(slotOf(credential)),
      sealedCredential: credential && secrets.seal(credential, id),
      credentialVersion: row("credentialVersion", "+", 1),
    }))
    .where("id", "=", id)
    .execute();
}

export const openCredential = (secrets: Secrets, { id, sealedCredential }: Connection): Credential | null =>
  sealedCredential === null ? null : secrets.open<Credential>(sealedCredential, id);
