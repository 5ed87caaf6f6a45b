// A wrong account returns valid data. So after a new address or credential, the pinned read runs before any other call,
// and a different answer stops the connection until a person accepts it.
import type { AccountCheck, Connection } from "../catalog/connections.ts";
import { findLogin, type Login, updateLogin } from "../catalog/logins.ts";
import { resolveConnection } from "../catalog/resolve.ts";
import { whileLocked } from "../identity/organizations.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import { connectorOf } from "../kinds/registry.ts";
import { changeLogger } from "../log/changes.ts";
import { digestOf, valueAt } from "../platform/json.ts";
import type { Store } from "../platform/store/store.ts";
import { FLAPPING_PAUSE_MS } from "./health.ts";
import { ownRead } from "./own-calls.ts";
import { asFailure } from "./reach.ts";
import type { UpstreamServices } from "./services.ts";

type CheckedConnection = Connection & { accountCheck: AccountCheck };

/** Makes the account check's read on Live, and returns the value at its path. */
export async function readAccount(
  services: UpstreamServices,
  actor: Actor,
  connection: Connection,
  { definition, input, path }: Omit<AccountCheck, "value">,
) {
  const connector = connectorOf(connection);
  const request = connector.prepare(definition, input, connection.live);
  const call = { actor, action: "account_check", resolved: resolveConnection(connection, { actor }) };
  // A path leads into JSON. Without a path the whole answer was pinned, and that may be text.
  const expected = path ? "json" : undefined;
  const { output } = await ownRead(services, call, (target) => connector.send(request, target, "read", expected));
  return valueAt(output, path) ?? null;
}

export const isAccountCheckDue = (connection: Connection | undefined): connection is CheckedConnection =>
  connection?.live.login.account.state === "due" && !connection.disabled;

/** Does nothing if the connection has had a new address or credential since the check began. */
const storeResult = (store: Store, { orgId, name, live: { login } }: Connection, account: Login["account"]) =>
  whileLocked(store, orgId, { raiseRevision: true }, async (tx) => {
    // A concurrent check may have got an answer, and this one's failure must not undo that.
    if (account.state === "due" && (await findLogin(tx, login.id))?.account.state !== "due") return;
    if ((await updateLogin(tx, login, { account })) && account.state !== "due")
      await changeLogger(tx, orgId, SYSTEM)("connection.account", name, { environment: "live", state: account.state });
  });

/** A due check is tried before every call, and storing its failure raises the revision. So a repeated failure is not stored. */
function isWorthStoring(account: Login["account"], message: string, actor: Actor): boolean {
  if (account.state !== "due") return false;
  const { failure } = account;
  if (!failure || actor !== SYSTEM) return true;
  return failure.message !== message && Date.now() - Date.parse(failure.at) > FLAPPING_PAUSE_MS;
}

/** Runs the check and stores the result. If the read fails, this throws, and a check that was due stays due. */
export async function checkAccount(services: UpstreamServices, connection: CheckedConnection, actor = SYSTEM) {
  const { store } = services;
  const found = await readAccount(services, actor, connection, connection.accountCheck).catch(async (error) => {
    const { message } = asFailure(error).error;
    if (isWorthStoring(connection.live.login.account, message, actor))
      await storeResult(store, connection, { state: "due", failure: { message, at: new Date().toISOString() } });
    throw error;
  });
  const isPinnedAccount = digestOf(found) === digestOf(connection.accountCheck.value);
  await storeResult(store, connection, isPinnedAccount ? { state: "passed" } : { state: "differs", found });
}
