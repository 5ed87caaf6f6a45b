// A login is how Countersign signs in at an endpoint: the secrets, and what real calls with them have shown. Connection
// pools, MCP sessions, OAuth tokens and health all belong to a login, not to an address.
// An endpoint has one login, which all callers share. It is stored in the endpoint's row and has the endpoint's id.

import { z } from "zod";
import type { Credential } from "../kinds/credential.ts";
import type { Transport } from "../platform/egress/transport.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { type Health, UNCHECKED } from "./health.ts";

/** The result of the connection's account check for one login. */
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

export interface Login extends Health {
  id: string;
  /** Goes up with each new address, credential, sign-in, proxy or TLS setting. A token refresh does not raise it. */
  version: number;
  /** Goes up whenever the login may reach a different account, which cancels the waiting writes. */
  accountVersion: number;
  account: z.infer<typeof accountSchema>;
  /** The encrypted `LoginSecrets`. */
  sealedSecrets: string;
}

export interface LoginSecrets extends Transport {
  credential: Credential | null;
}

/** The columns of the `endpoints` table that hold the login. */
export type LoginColumns = Omit<Login, "version" | "sealedSecrets"> & { loginVersion: number; sealedLogin: string };

export function loginFromRow(row: LoginColumns): Login {
  const { id, health, healthReason, account, accountVersion } = row;
  return {
    id,
    health,
    healthReason,
    account,
    accountVersion,
    version: row.loginVersion,
    sealedSecrets: row.sealedLogin,
  };
}

export const decryptLogin = (secrets: Secrets, { id, sealedSecrets }: Login): LoginSecrets =>
  secrets.open<LoginSecrets>(sealedSecrets, id);

export async function findLogin(db: Db, id: string): Promise<Login | undefined> {
  const row = await db.selectFrom("endpoints").selectAll().where("id", "=", id).executeTakeFirst();
  return row && loginFromRow(row);
}

type LoginChanges = Partial<Omit<Login, "id" | "sealedSecrets">>;

/** Updates a login. Returns false, and changes nothing, if the login has been replaced since it was read. */
export async function updateLogin(
  tx: Db,
  login: Login,
  { account, version, ...changes }: LoginChanges,
): Promise<boolean> {
  const { numUpdatedRows } = await tx
    .updateTable("endpoints")
    .set({ ...changes, loginVersion: version, account: account && JSON.stringify(account) })
    .where("id", "=", login.id)
    .where("loginVersion", "=", login.version)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/**
 * Returns the changes to store when a login is replaced. The new login may reach another account, so the account check
 * becomes due. Without an account check, a different account is assumed.
 */
export const changesForNewLogin = ({ version, accountVersion, account }: Login): LoginChanges => ({
  ...UNCHECKED,
  version: version + 1,
  ...(account.state === "unpinned" ? { accountVersion: accountVersion + 1 } : { account: { state: "due" } }),
});
