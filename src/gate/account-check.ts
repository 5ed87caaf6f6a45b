// A wrong account returns valid data. So after a new address or credential, the pinned read runs before any other call,
// and a different answer stops the connection until a person accepts it.
import type { AccountCheck, Connection } from "../catalog/connections.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import { connectors } from "../integrations/registry.ts";
import { digestOf, valueAt } from "../platform/json.ts";
import type { Gate } from "./gate.ts";
import { ownRead } from "./own-calls.ts";
import { noteOnEndpoint } from "./reach.ts";

export async function readAccount(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  { definition, input, path }: Omit<AccountCheck, "value">,
) {
  const connector = connectors[connection.kind];
  const request = connector.prepare(definition, input, connection.live);
  const call = { actor, action: "account_check", place: { connection, endpoint: connection.live } };
  const { output } = await ownRead(gate, call, (target) => connector.send(request, target, "read"));
  return valueAt(output, path) ?? null;
}

export const isCheckDue = (
  connection: Connection | undefined,
): connection is Connection & { accountCheck: AccountCheck } =>
  connection?.live.account.state === "due" && !connection.disabled;

/** Throws, and leaves the check due, if the read fails. */
export async function checkAccount(gate: Gate, connection: Connection & { accountCheck: AccountCheck }): Promise<void> {
  const found = await readAccount(gate, SYSTEM, connection, connection.accountCheck);
  const account =
    digestOf(found) === digestOf(connection.accountCheck.value)
      ? ({ state: "passed" } as const)
      : ({ state: "differs", found } as const);
  await noteOnEndpoint(
    gate,
    { connection, endpoint: connection.live },
    "connection.account",
    { account },
    { state: account.state },
  );
}
