// The account check pins one value of one read, so that a login which reaches a different account is noticed. This file
// changes the check, and upstream/account-check.ts runs it.

import { type AccountCheck, type Connection, getConnection, updateConnection } from "../catalog/connections.ts";
import { changedSinceSeen } from "../catalog/fingerprint.ts";
import { type Login, updateLogin } from "../catalog/logins.ts";
import { getOperation, operationUrl } from "../catalog/operations.ts";
import { resolveFor } from "../catalog/resolve.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { asFailure, checkAccount, isAccountCheckDue, readAccount, type UpstreamServices } from "../upstream/index.ts";
import { checkOperationInput, inputSchemaAt } from "../validation/index.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { defineQuery } from "./author.ts";
import { requireAsSeen, viewConnection } from "./view.ts";

/** Runs the connection's account check if it is due. A check that cannot run now stays due. */
export async function checkAccountIfDue(services: UpstreamServices, orgId: string, name: string): Promise<void> {
  const connection = await getConnection(services.store.db, orgId, name);
  if (isAccountCheckDue(connection)) await checkAccount(services, connection).catch(asFailure);
}

interface CheckChange {
  /** The action that the log records. */
  action: string;
  accountCheck: AccountCheck | null;
  seen?: JsonObject | undefined;
}

function saveCheck(services: WriteServices, principal: Principal, connection: Connection, change: CheckChange) {
  const [{ id, orgId, name, live }, { action, accountCheck, seen }] = [connection, change];
  return changeConfig(services, actorOf(principal), orgId, async (tx, log) => {
    const current = await getConnection(tx, orgId, name);
    await requireAsSeen(tx, current, seen);
    const account: Login["account"] = { state: accountCheck ? "passed" : "unpinned" };
    // If the account was in doubt, waiting writes may be meant for another account. A new version cancels them.
    const isSameAccount = live.login.account.state === "passed" || live.login.account.state === "unpinned";
    const accountVersion = current.live.login.accountVersion + (isSameAccount ? 0 : 1);
    if (!(await updateLogin(tx, live.login, { account, accountVersion }))) throw changedSinceSeen(name);
    await updateConnection(tx, id, { accountCheck });
    await log(action, name, { read: accountCheck?.read, path: accountCheck?.path });
    return viewConnection(tx, orgId, name);
  });
}

async function getEnabledRead(db: Db, connection: Connection, name: string) {
  const { state, class: operationClass, definition, bodyCheck } = await getOperation(db, connection, name);
  if (state === "enabled" && operationClass === "read" && definition) return { definition, bodyCheck };
  throw new CountersignError("not_enabled", `An account check needs an enabled read, and ${name} is not one.`);
}

interface Pin extends Pick<AccountCheck, "input" | "path" | "value">, Pick<CheckChange, "seen"> {
  connection: string;
  operation?: string | undefined;
  sql?: string | undefined;
}

/** Runs an operation or a statement, and pins the value at `path` if it is the value that the person confirmed. */
export async function pinAccountValue(services: WriteServices, principal: Principal, orgId: string, pin: Pin) {
  const { operation, sql = "", input, path, value, seen } = pin;
  const connection = await getConnection(services.store.db, orgId, pin.connection);
  const read = operation
    ? await getEnabledRead(services.store.db, connection, operation)
    : { definition: await defineQuery(services, resolveFor(principal, connection), sql), bodyCheck: "strict" as const };
  const { definition } = read;
  const { name: org } = await services.snapshots.current(orgId);
  const schema = inputSchemaAt(connection, connection.live, definition);
  const pageUrl = () => operationUrl(services.publicUrl, org, connection.name, operation ?? "");
  checkOperationInput({ connection, operation: read, schema, pageUrl }, input);
  const accountCheck = { read: operation ?? sql, definition, input, path, value };
  if ((await readAccount(services, actorOf(principal), connection, accountCheck)) !== value) {
    const message = `The read does not give that value at ${path}. Pick one that stays the same, such as the company's name.`;
    throw new CountersignError("invalid_input", message);
  }
  return saveCheck(services, principal, connection, { action: "connection.pin_account", accountCheck, seen });
}

export async function removeAccountCheck(services: WriteServices, principal: Principal, orgId: string, name: string) {
  const connection = await getConnection(services.store.db, orgId, name);
  return saveCheck(services, principal, connection, { action: "connection.unpin_account", accountCheck: null });
}

type Seen = { connection: string; value?: unknown };

/** Pins the different value that the check found, provided that it is the `value` that the person saw. */
export async function acceptNewAccount(services: WriteServices, principal: Principal, orgId: string, seen: Seen) {
  const { connection: name, value = null } = seen;
  const connection = await getConnection(services.store.db, orgId, name);
  const { account } = connection.live.login;
  if (!connection.accountCheck || account.state !== "differs" || digestOf(account.found) !== digestOf(value))
    throw changedSinceSeen(name);
  const accountCheck = { ...connection.accountCheck, value };
  return saveCheck(services, principal, connection, { action: "connection.accept_account", accountCheck });
}
