import { z } from "zod";
import { type AccountCheck, type Connection, getConnection, updateConnection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import type { Login } from "../../catalog/logins.ts";
import { updateLogin } from "../../catalog/logins.ts";
import { getOperation } from "../../catalog/operations.ts";
import { actorOf } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { identifier, jsonNumber, text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { digestOf } from "../../platform/json.ts";
import { checkAccount, isAccountCheckDue, readAccount } from "../../upstream/account-check.ts";
import { asFailure } from "../../upstream/reach.ts";
import { inputSchemaAt } from "../../validation/caller-schema.ts";
import { checkInput } from "../../validation/input.ts";
import { requireUnchanged, seenField } from "../../writes/seen.ts";
import { personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { callInput, inConnection } from "../schemas.ts";
import { readStatement, sqlSchema } from "./query.ts";
import { connectionSchema, viewConnection } from "./view.ts";

const path = "/connections/{connection}/account-check";
const confirmed = z.union([z.string(), jsonNumber, z.boolean()]);

/** A check that cannot run now stays due, and the gate tries it again before the next call. */
export async function checkIfDue({ services, org }: OrgContext, name: string): Promise<void> {
  const connection = await getConnection(services.store.db, org.id, name);
  if (isAccountCheckDue(connection)) await checkAccount(services, connection).catch(asFailure);
}

function setCheck(
  context: OrgContext,
  connection: Connection,
  action: string,
  accountCheck: AccountCheck | null,
  sameAccount: boolean,
  seen?: JsonObject,
) {
  return change(context, async (tx, log) => {
    const { live } = await getConnection(tx, context.org.id, connection.name);
    requireUnchanged(
      connection.name,
      seen,
      connectionSchema.parse(await viewConnection(tx, context.org.id, connection.name)),
    );
    const account: Login["account"] = { state: accountCheck ? "passed" : "unpinned" };
    // Writes that wait were asked for under the earlier account.
    const accountVersion = live.login.accountVersion + (sameAccount ? 0 : 1);
    if (!(await updateLogin(tx, connection.live.login, { account, accountVersion })))
      throw changedSinceSeen(connection.name);
    await updateConnection(tx, connection.id, { accountCheck });
    await log(action, connection.name, { read: accountCheck?.read, path: accountCheck?.path });
    return viewConnection(tx, context.org.id, connection.name);
  });
}

const isSettled = ({ live }: Connection) =>
  live.login.account.state === "passed" || live.login.account.state === "unpinned";

async function enabledRead({ services }: OrgContext, connection: Connection, name: string) {
  const { state, class: operationClass, definition } = await getOperation(services.store.db, connection, name);
  if (state === "enabled" && operationClass === "read" && definition) return definition;
  throw new CountersignError("not_enabled", `An account check needs an enabled read, and ${name} is not one.`);
}

export const pinAccount = personOrgAction({
  method: "PUT",
  path,
  summary: "Pin a value that shows which account this is",
  ability: "configure",
})
  .input(
    inConnection
      .extend({
        operation: identifier.optional(),
        sql: sqlSchema.optional(),
        input: callInput,
        path: text(500),
        value: confirmed,
        ...seenField,
      })
      .refine(
        ({ operation, sql }) => (operation === undefined) !== (sql === undefined),
        "Give either an operation or sql",
      ),
  )
  .output(connectionSchema)
  .handler(async ({ context, input: { operation, sql = "", ...input } }) => {
    const connection = await getConnection(context.services.store.db, context.org.id, input.connection);
    const definition = await (operation
      ? enabledRead(context, connection, operation)
      : readStatement(context, connection, sql));
    checkInput(inputSchemaAt(connection, connection.live, definition), input.input);
    const check = { read: operation ?? sql, definition, input: input.input, path: input.path, value: input.value };
    if ((await readAccount(context.services, actorOf(context.principal), connection, check)) !== input.value) {
      throw new CountersignError(
        "invalid_input",
        `The read does not give that value at ${input.path}. Pick one that stays the same, such as the company's name.`,
      );
    }
    return setCheck(context, connection, "connection.pin_account", check, isSettled(connection), input.seen);
  });

export const runAccountCheck = personOrgAction({
  method: "POST",
  path: `${path}/run`,
  summary: "Run the account check now",
  ability: "configure",
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(async ({ context: { services, org, principal }, input: { connection: name } }) => {
    const { accountCheck, ...connection } = await getConnection(services.store.db, org.id, name);
    if (!accountCheck)
      throw new CountersignError(
        "invalid_state",
        `${name} has no account check. Run a read, and pin one of its values.`,
      );
    await checkAccount(services, { ...connection, accountCheck }, actorOf(principal));
    return viewConnection(services.store.db, org.id, name);
  });

export const unpinAccount = personOrgAction({
  method: "DELETE",
  path,
  summary: "Remove the account check",
  ability: "configure",
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(async ({ context, input }) => {
    const connection = await getConnection(context.services.store.db, context.org.id, input.connection);
    return setCheck(context, connection, "connection.unpin_account", null, isSettled(connection));
  });

export const acceptAccount = personOrgAction({
  method: "POST",
  path: `${path}/accept`,
  summary: "Accept that the connection now reaches another account",
  ability: "configure",
})
  .input(inConnection.extend({ value: z.unknown().describe("The new value that you saw") }))
  .output(connectionSchema)
  .handler(async ({ context, input: { connection: name, value = null } }) => {
    const connection = await getConnection(context.services.store.db, context.org.id, name);
    const { accountCheck, live } = connection;
    if (
      !accountCheck ||
      live.login.account.state !== "differs" ||
      digestOf(live.login.account.found) !== digestOf(value)
    )
      throw changedSinceSeen(name);
    return setCheck(context, connection, "connection.accept_account", { ...accountCheck, value }, false);
  });
