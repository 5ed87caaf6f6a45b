// A wrong account returns valid data. So after a new address or credential, the pinned read runs before any other call,
// and a different answer stops the connection until a person accepts it.
import type { AccountCheck, Connection } from "../catalog/connections.ts";
import { type Endpoint, findEndpoint, updateEndpoint } from "../catalog/endpoints.ts";
import { whileLocked } from "../identity/organizations.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import { connectors } from "../kinds/registry.ts";
import { digestOf, valueAt } from "../platform/json.ts";
import type { Gate } from "./gate.ts";
import { logEndpointChange, PAUSE_MS } from "./health.ts";
import { ownRead } from "./own-calls.ts";
import { asFailure } from "./reach.ts";

export async function readAccount(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  { definition, input, path }: Omit<AccountCheck, "value">,
) {
  const connector = connectors[connection.kind];
  const request = connector.prepare(definition, input, connection.live);
  const call = { actor, action: "account_check", place: { connection, endpoint: connection.live } };
  // A path leads into JSON. Without one, the whole answer was pinned, and it may be text.
  const proved = path ? "json" : undefined;
  const { output } = await ownRead(gate, call, (target) => connector.send(request, target, "read", proved));
  return valueAt(output, path) ?? null;
}

export const isCheckDue = (
  connection: Connection | undefined,
): connection is Connection & { accountCheck: AccountCheck } =>
  connection?.live.account.state === "due" && !connection.disabled;

/** Does nothing if the connection has had a new address or credential since the check began. */
const storeResult = (gate: Gate, connection: Connection, account: Endpoint["account"]) =>
  whileLocked(gate.store, connection.orgId, { raiseRevision: true }, async (tx) => {
    const { live } = connection;
    // A check that ran beside this one may have got its answer, and a failure must not undo that.
    if (account.state === "due" && (await findEndpoint(tx, live.id))?.account.state !== "due") return;
    if ((await updateEndpoint(tx, live, { account })) && account.state !== "due")
      await logEndpointChange(tx, { connection, endpoint: live }, "connection.account", { state: account.state });
  });

/** The gate tries a due check before every call, and each failure that is stored raises the revision. */
function isWorthStoring(account: Endpoint["account"], message: string, actor: Actor): boolean {
  if (account.state !== "due") return false;
  const { failure } = account;
  if (!failure || actor !== SYSTEM) return true;
  return failure.message !== message && Date.now() - Date.parse(failure.at) > PAUSE_MS;
}

/** If the read fails, this throws, and a check that was due stays due, with the cause. */
export async function checkAccount(
  gate: Gate,
  connection: Connection & { accountCheck: AccountCheck },
  actor: Actor = SYSTEM,
): Promise<void> {
  const found = await readAccount(gate, actor, connection, connection.accountCheck).catch(async (error) => {
    const { message } = asFailure(error).error;
    if (isWorthStoring(connection.live.account, message, actor))
      await storeResult(gate, connection, { state: "due", failure: { message, at: new Date().toISOString() } });
    throw error;
  });
  const isPinned = digestOf(found) === digestOf(connection.accountCheck.value);
  await storeResult(gate, connection, isPinned ? { state: "passed" } : { state: "differs", found });
}
