// A pasted curl command. Its secret is never given back or stored with it: it goes only into the credential of a
// connection at the command's own origin, when a person asks for that.
import { call } from "@orpc/server";
import { z } from "zod";
import { type Connection, getConnection, listConnections } from "../../catalog/connections.ts";
import { authoredSchema } from "../../kinds/api/authored.ts";
import { curlToOperation } from "../../kinds/api/curl/operation.ts";
import { parseCurl, refuse } from "../../kinds/api/curl/request.ts";
import { takeSecrets } from "../../kinds/api/curl/secrets.ts";
import { findCommands, pastedText } from "../../kinds/api/curl/words.ts";
import { credentialSlotSchema, slotOf } from "../../kinds/credential.ts";
import { slug } from "../../platform/input.ts";
import { personOrgAction } from "../action.ts";
import { inConnection, inOrg } from "../schemas.ts";
import { update } from "./edit.ts";
import { connectionSchema, viewConnection } from "./view.ts";

function requestsIn(pasted: string) {
  const [first, ...more] = findCommands(pasted).map(({ words }) => parseCurl(words));
  if (!first) throw refuse("must be a curl command, such as curl https://api.example.com/invoices");
  return [first, ...more] as const;
}

/** The part of this address's path that the connection supplies, if the connection can reach the address at all. */
function baseIn({ kind, live, discovery }: Connection, url: URL): string | undefined {
  const own = kind === "api" ? new URL(live.address) : undefined;
  if (own?.origin !== url.origin) return undefined;
  const base = own.pathname.replace(/\/$/, "") || (discovery?.basePath ?? "");
  return `${url.pathname}/`.startsWith(`${base}/`) ? base : undefined;
}

export const read = personOrgAction({
  method: "POST",
  path: "/curl",
  summary: "Read a curl command as an operation, saving nothing",
  ability: "configure",
})
  .input(inOrg.extend({ command: pastedText, connection: slug.optional() }))
  .output(
    z.object({
      origin: z.string(),
      connection: z.string().nullable().describe("One that reaches the command's address"),
      name: z.string(),
      definition: authoredSchema.extend({ method: z.string() }).describe("For PUT …/operations/{operation}"),
      credential: credentialSlotSchema.nullable().describe("Where the command puts its secret"),
      hasSecret: z.boolean().describe("False where it has only a placeholder"),
      notes: z.array(z.string()),
    }),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const { db } = services.store;
    const [request, second] = requestsIn(input.command);
    if (second) throw refuse("holds several commands. Paste one at a time");
    const { url } = request;
    const named = input.connection ? await getConnection(db, org.id, input.connection) : undefined;
    if (named && baseIn(named, url) === undefined)
      throw refuse(
        `is for ${url.origin}, at an address outside ${named.name}. Paste it under Connections, for a new connection`,
      );
    const connection = named ?? (await listConnections(db, org.id)).find((each) => baseIn(each, url) !== undefined);
    const { credential, hasSecret } = takeSecrets(request);
    return {
      ...curlToOperation(request, (connection && baseIn(connection, url)) ?? ""),
      origin: url.origin,
      connection: connection?.name ?? null,
      credential: credential ? slotOf(credential) : null,
      hasSecret,
    };
  });

export const takeCredential = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/credential-from-curl",
  summary: "Make the secret in a curl command the connection's credential",
  ability: "configure",
})
  .input(inConnection.extend({ command: pastedText }))
  .output(connectionSchema)
  .handler(async ({ context, input: { command, ...named } }) => {
    const { live } = await getConnection(context.services.store.db, context.org.id, named.connection);
    const found = requestsIn(command)
      .filter(({ url }) => url.origin === URL.parse(live.address)?.origin)
      .map(takeSecrets)
      .find(({ hasSecret }) => hasSecret);
    if (!found) throw refuse(`has no secret for ${live.address}, and one for another origin is not used`);
    await call(update, { ...named, address: live.address, credential: found.credential }, { context });
    return viewConnection(context.services.store.db, context.org.id, named.connection);
  });
