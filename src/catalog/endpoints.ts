// An endpoint is one environment of a connection: an address, a credential, and what real calls have shown of them.
import { z } from "zod";
import type { Destination } from "../kinds/connector.ts";
import { type Credential, slotOf } from "../kinds/credential.ts";
import type { Tls, Transport } from "../platform/egress/transport.ts";
import { newId } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Json } from "../platform/store/store.ts";
import { type Health, UNCHECKED } from "./health.ts";

export const environmentSchema = z.enum(["live", "test"]);
export type Environment = z.infer<typeof environmentSchema>;

/** Where an endpoint stands with its connection's account check. */
export const accountSchema = z.discriminatedUnion("state", [
  z.object({ state: z.enum(["unpinned", "passed"]) }),
  z.object({
    state: z.literal("due"),
    failure: z
      .object({ message: z.string(), at: z.iso.datetime() })
      .optional()
      .describe("Why the pinned read failed. Absent until it has run."),
  }),
  z.object({ state: z.literal("differs"), found: z.unknown() }),
]);

export interface Endpoint extends Destination, Health {
  id: string;
  connectionId: string;
  environment: Environment;
  /** Its transport, as far as anyone may see it. */
  transport: { tls: Omit<Tls, "key"> | null; proxy: string | null };
  sealedLogin: string;
  /** Raised by each new address, credential, sign-in or transport. A token refresh is none of these. */
  loginVersion: number;
  /** Raised when it may have become another account, which cancels waiting writes. */
  accountVersion: number;
  account: z.infer<typeof accountSchema>;
}

/** An endpoint's secrets. */
export interface Login extends Transport {
  credential: Credential | null;
}

type JsonField = "credential" | "fixedParameters" | "settings" | "transport" | "account";

declare module "../platform/store/store.ts" {
  interface Tables {
    endpoints: Omit<Endpoint, JsonField> & { [Field in JsonField]: Json<Endpoint[Field]> };
  }
}

export const openLogin = (secrets: Secrets, { id, sealedLogin }: Endpoint): Login =>
  secrets.open<Login>(sealedLogin, id);

export type EndpointSettings = Login & Pick<Destination, "address" | "fixedParameters" | "settings">;

export async function saveEndpoint(
  tx: Db,
  secrets: Secrets,
  place: Pick<Endpoint, "connectionId" | "environment"> & { id?: string | undefined },
  { address, fixedParameters, settings: own, credential, tls, proxy }: EndpointSettings,
): Promise<Endpoint> {
  const { connectionId, environment, id = newId("end") } = place;
  const settings = {
    address,
    fixedParameters: JSON.stringify(fixedParameters),
    settings: JSON.stringify(own),
    credential: credential && JSON.stringify(slotOf(credential)),
    transport: JSON.stringify({ tls: tls && { ...tls, key: undefined }, proxy: proxy && new URL(proxy).origin }),
    sealedLogin: secrets.seal({ credential, tls, proxy }, id),
  };
  return tx
    .insertInto("endpoints")
    .values({
      ...settings,
      id,
      connectionId,
      environment,
      loginVersion: 0,
      accountVersion: 0,
      ...UNCHECKED,
      account: JSON.stringify({ state: "unpinned" }),
    })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(settings))
    .returningAll()
    .executeTakeFirstOrThrow();
}

export const findEndpoint = (db: Db, id: string): Promise<Endpoint | undefined> =>
  db.selectFrom("endpoints").selectAll().where("id", "=", id).executeTakeFirst();

type Standing = Partial<Health & Pick<Endpoint, "loginVersion" | "accountVersion" | "account">>;

/** Changes nothing, and gives false, if the endpoint has had a new login since it was read. */
export async function updateEndpoint(
  tx: Db,
  { id, loginVersion }: Endpoint,
  { account, ...changes }: Standing,
): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("endpoints")
    .set({ ...changes, account: account && JSON.stringify(account) })
    .where("id", "=", id)
    .where("loginVersion", "=", loginVersion)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** A new login may be another account's. A pinned check will tell; without one it must be assumed. */
export function afterNewLogin({ loginVersion, accountVersion, account }: Endpoint): Standing {
  const pinned = account.state !== "unpinned";
  return {
    ...UNCHECKED,
    loginVersion: loginVersion + 1,
    ...(pinned ? { account: { state: "due" } } : { accountVersion: accountVersion + 1 }),
  };
}

export async function deleteEndpoint(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom("endpoints").where("id", "=", id).execute();
}
