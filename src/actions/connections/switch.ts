import { getConnection, updateConnection } from "../../catalog/connections.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { inConnection } from "../schemas.ts";
import { checkIfDue } from "./account.ts";
import { identifyIfDue } from "./discover.ts";
import { connectionSchema, viewConnection } from "./view.ts";

const setDisabled = (context: OrgContext, name: string, disabled: boolean) =>
  change(context, async (tx, log) => {
    await updateConnection(tx, (await getConnection(tx, context.org.id, name)).id, { disabled });
    await log(disabled ? "connection.disable" : "connection.enable", name);
    return viewConnection(tx, context.org.id, name);
  });

export const disable = orgAction({
  method: "POST",
  path: "/connections/{connection}/disable",
  summary: "Disable a connection",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(({ context, input }) => setDisabled(context, input.connection, true));

export const enable = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/enable",
  summary: "Enable a connection",
  ability: "configure",
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(async ({ context, input: { connection: name } }) => {
    await setDisabled(context, name, false);
    // An address or credential that was replaced while the connection was disabled could not be checked then.
    await checkIfDue(context, name);
    await identifyIfDue(context, name);
    return viewConnection(context.services.store.db, context.org.id, name);
  });
