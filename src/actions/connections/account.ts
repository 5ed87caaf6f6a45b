import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { acceptNewAccount, pinAccountValue, removeAccountCheck } from "../../connections/account.ts";
import { sqlSchema } from "../../connections/author.ts";
import { connectionSchema, viewConnection } from "../../connections/view.ts";
import { actorOf } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { identifier, jsonNumber, text } from "../../platform/input.ts";
import { seenField } from "../../platform/seen.ts";
import { checkAccount } from "../../upstream/index.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { callInput, inConnection } from "../schemas.ts";

const path = "/connections/{connection}/account-check";
const confirmed = z.union([z.string(), jsonNumber, z.boolean()]);

export const pinAccount = personOrgAction("PUT", path, "Pin a value that shows which account this is", ADMINS)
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
  .handler(({ context: { services, principal, org }, input }) => pinAccountValue(services, principal, org.id, input));

export const runAccountCheck = personOrgAction("POST", `${path}/run`, "Run the account check now", ADMINS)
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

export const unpinAccount = personOrgAction("DELETE", path, "Remove the account check", ADMINS)
  .input(inConnection)
  .output(connectionSchema)
  .handler(({ context: { services, principal, org }, input }) =>
    removeAccountCheck(services, principal, org.id, input.connection),
  );

export const acceptAccount = personOrgAction(
  "POST",
  `${path}/accept`,
  "Accept that the connection now reaches another account",
  ADMINS,
)
  .input(inConnection.extend({ value: z.unknown().describe("The new value that you saw") }))
  .output(connectionSchema)
  .handler(({ context: { services, principal, org }, input }) => acceptNewAccount(services, principal, org.id, input));
