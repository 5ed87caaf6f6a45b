// Importing a pasted curl command. Its secret is never returned, and is stored only as the credential of a connection at
// the command's own origin, when a person asks for that.

import { z } from "zod";
import { getConnection, listConnections } from "../../catalog/connections.ts";
import { connectionEditFields, editConnection } from "../../connections/edit.ts";
import { connectionSchema } from "../../connections/view.ts";
import { authoredSchema } from "../../kinds/api/authored.ts";
import { curlAsCredential, curlAsOperation } from "../../kinds/api/curl/pasted.ts";
import { pastedText } from "../../kinds/api/curl/words.ts";
import { credentialSlotSchema } from "../../kinds/credential.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { parseInput, slug } from "../../platform/input.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { inConnection, inOrg } from "../schemas.ts";

export const read = personOrgAction(
  "POST",
  "/curl",
  "Parse a curl command into an operation, without saving it",
  ADMINS,
)
  .input(inOrg.extend({ command: pastedText, connection: slug.optional() }))
  .output(
    z.object({
      origin: z.string(),
      connection: z.string().nullable().describe("A connection that reaches the command's address"),
      name: z.string(),
      definition: authoredSchema.extend({ method: z.string() }).describe("For PUT …/operations/{operation}"),
      credential: credentialSlotSchema.nullable().describe("Where the command puts its secret"),
      hasSecret: z.boolean().describe("False if the command has only a placeholder"),
      notes: z.array(z.string()),
    }),
  )
  .handler(async ({ context: { services, org }, input: { command, connection } }) => {
    const { db } = services.store;
    const apis = (connection ? [await getConnection(db, org.id, connection)] : await listConnections(db, org.id))
      .filter((each) => connectorOf(each).importsCurl)
      .map(({ name, live, discovery }) => ({ name, address: live.address, basePath: discovery?.basePath ?? "" }));
    return curlAsOperation(command, apis, connection);
  });

export const takeCredential = personOrgAction(
  "POST",
  "/connections/{connection}/credential-from-curl",
  "Make the secret in a curl command the connection's credential",
  ADMINS,
)
  .input(inConnection.extend({ command: pastedText }))
  .output(connectionSchema)
  .handler(async ({ context: { services, principal, org }, input }) => {
    const { address } = (await getConnection(services.store.db, org.id, input.connection)).live;
    const edit = parseInput(connectionEditFields, { address, credential: curlAsCredential(input.command, address) });
    return editConnection(services, principal, org.id, { ...edit, connection: input.connection });
  });
