// An endpoint is one environment of a connection, Live or Test: an address, its settings, and the login used there.

import { z } from "zod";
import { slotOf } from "../kinds/credential.ts";
import type { EndpointConfig } from "../kinds/target.ts";
import type { Tls } from "../platform/egress/transport.ts";
import { newId } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { UNCHECKED } from "./health.ts";
import { type Login, type LoginColumns, type LoginSecrets, loginFromRow } from "./logins.ts";

export const environmentSchema = z.enum(["live", "test"]);
export type Environment = z.infer<typeof environmentSchema>;

/** Names one environment of a connection, as a request does. Live is the default. */
export type EndpointName = { connection: string; environment?: Environment | undefined };

export interface Endpoint extends EndpointConfig {
  id: string;
  connectionId: string;
  environment: Environment;
  /** The TLS and proxy settings, without their secrets. */
  transport: { tls: Omit<Tls, "key"> | null; proxy: string | null };
  login: Login;
}

type EndpointRow = Omit<Endpoint, "login"> & LoginColumns;
type JsonField = "credential" | "fixedParameters" | "settings" | "transport" | "account";

declare module "../platform/store/store.ts" {
  interface Tables {
    endpoints: Omit<EndpointRow, JsonField> & { [Field in JsonField]: Json<EndpointRow[Field]> };
  }
}

export function endpointFromRow(row: EndpointRow): Endpoint {
  const { id, connectionId, environment, address, credential, fixedParameters, settings, transport } = row;
  const login = loginFromRow(row);
  return { id, connectionId, environment, address, credential, fixedParameters, settings, transport, login };
}

/** Everything that an Admin enters for an endpoint, secrets included. */
export type EndpointSettings = LoginSecrets & Pick<EndpointConfig, "address" | "fixedParameters" | "settings">;

/** Creates the endpoint, or replaces the settings of the one with this id. */
export async function saveEndpoint(
  tx: Db,
  secrets: Secrets,
  { connectionId, environment, id = newId("end") }: Pick<Endpoint, "connectionId" | "environment"> & { id?: string },
  { address, fixedParameters, settings, credential, tls, proxy }: EndpointSettings,
): Promise<Endpoint> {
  const entered = {
    address,
    fixedParameters: JSON.stringify(fixedParameters),
    settings: JSON.stringify(settings),
    credential: credential && JSON.stringify(slotOf(credential)),
    transport: JSON.stringify({ tls: tls && { ...tls, key: undefined }, proxy: proxy && new URL(proxy).origin }),
    sealedLogin: secrets.seal({ credential, tls, proxy }, id),
  };
  const unusedLogin = { ...UNCHECKED, loginVersion: 0, accountVersion: 0, account: '{"state":"unpinned"}' };
  const row = await tx
    .insertInto("endpoints")
    .values({ ...entered, ...unusedLogin, id, connectionId, environment })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(entered))
    .returningAll()
    .executeTakeFirstOrThrow();
  return endpointFromRow(row);
}

export async function deleteEndpoint(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom("endpoints").where("id", "=", id).execute();
}
