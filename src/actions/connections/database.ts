// What the Query console needs beside running a statement.

import { z } from "zod";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { resolveConnection } from "../../catalog/resolve.ts";
import { actorOf } from "../../identity/principal.ts";
import { browse } from "../../kinds/postgres/connector.ts";
import { ownRead } from "../../upstream/own-calls.ts";
import { personOrgAction } from "../action.ts";
import { inConnection } from "../schemas.ts";
import { getDatabase, readStatement, sqlSchema } from "./query.ts";

const inDatabase = inConnection.extend({ environment: environmentSchema.optional() });

const named = {
  name: z.string(),
  sql: z.string().describe("Its name, quoted for a statement"),
  comment: z.string().nullable(),
};
const tablesSchema = z.array(
  z.object({
    ...named,
    schema: z.string(),
    kind: z.enum(["table", "view"]),
    columns: z.array(z.object({ ...named, type: z.string(), notNull: z.boolean(), readable: z.boolean() })),
  }),
);

export const schema = personOrgAction({
  method: "GET",
  path: "/connections/{connection}/schema",
  summary: "Show a database's tables, views and columns",
  ability: "configure",
})
  .input(inDatabase)
  .output(z.object({ tables: tablesSchema }))
  .handler(async ({ context, input: { connection: name, environment } }) => {
    const connection = await getDatabase(context, name, environment);
    const actor = actorOf(context.principal);
    const call = {
      actor,
      action: "browse",
      resolved: resolveConnection(connection, { actor, environment }),
      detail: { environment },
    };
    return { tables: tablesSchema.parse((await ownRead(context.services, call, browse)).output) };
  });

export const parameters = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/query/parameters",
  summary: "Show the input that a read-only statement takes, without running it",
  ability: "configure",
})
  .input(inDatabase.extend({ sql: sqlSchema }))
  .output(z.object({ inputSchema: z.record(z.string(), z.unknown()) }))
  .handler(async ({ context, input: { connection: name, sql, environment } }) => {
    const connection = await getDatabase(context, name, environment);
    return { inputSchema: (await readStatement(context, connection, sql, environment)).inputSchema };
  });
