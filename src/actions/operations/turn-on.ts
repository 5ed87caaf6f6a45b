// A built-in is proved once, by its account call. A person then turns on the methods that they want.
import { z } from "zod";
import { notEnabledError } from "../../access/enabled.ts";
import { getConnection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { getOperation, updateOperation } from "../../catalog/operations.ts";
import { integrationOf } from "../../catalog/providers.ts";
import { actorOf, requirePerson } from "../../identity/principal.ts";
import { invalidInput } from "../../platform/errors.ts";
import { identifier } from "../../platform/input.ts";
import { personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { runDiscover } from "../connections/discover.ts";
import { inConnection } from "../schemas.ts";

/** Gives the account that was reached. */
export async function proveBuiltIn(
  { services, org, principal }: OrgContext,
  name: string,
): Promise<string | undefined> {
  requirePerson(principal, "Turning on a built-in's method");
  const connection = await getConnection(services.store.db, org.id, name);
  if (!integrationOf(connection))
    throw invalidInput([{ path: "connection", message: "is not a built-in, so each operation needs its own proof" }]);
  return connection.discovery?.account ?? (await runDiscover(services, actorOf(principal), org.id, name, {})).account;
}

export const turnOnMethods = (context: OrgContext, name: string, methods: string[]) =>
  change(context, async (tx, log) => {
    const connection = await getConnection(tx, context.org.id, name);
    if (connection.discovery?.account === undefined) throw changedSinceSeen(name);
    for (const method of new Set(methods)) {
      const { id, state, class: methodClass, money } = await getOperation(tx, connection, method);
      const reference = `${name}.${method}`;
      if (state === "blocked") throw notEnabledError(reference, "It is blocked, and an Admin must unblock it first.");
      await updateOperation(tx, id, { state: "enabled", testedAt: Date.now() });
      if (state !== "enabled") await log("operation.enable", reference, { class: methodClass, money });
    }
  });

export const turnOn = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/turn-on",
  summary: "Turn on several of a built-in's methods",
  ability: "configure",
})
  .input(inConnection.extend({ operations: z.array(identifier).min(1).max(200) }))
  .output(z.object({ account: z.string().optional() }))
  .handler(async ({ context, input: { connection, operations } }) => {
    const account = await proveBuiltIn(context, connection);
    await turnOnMethods(context, connection, operations);
    return { account };
  });
