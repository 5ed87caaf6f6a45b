// The Query console's schema browser and parameter form.

import { z } from "zod";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { sqlSchema } from "../../connections/author.ts";
import { openConsole } from "../../connections/query.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { inConnection } from "../schemas.ts";

const inDatabase = inConnection.extend({ environment: environmentSchema.optional() });

const named = {
  name: z.string(),
  sql: z.string().describe("The name, quoted for use in a statement"),
  comment: z.string().nullable(),
};
const tablesSchema = z.array(
  z.object({
    ...named,
    schema: z.string(),
    kind: z.enum(["table", "view"]),
    readable: z.boolean().describe("False if the role needs a GRANT before it can read any column"),
    columns: z.array(z.object({ ...named, type: z.string(), notNull: z.boolean(), readable: z.boolean() })),
  }),
);

export const schema = personOrgAction(
  "GET",
  "/connections/{connection}/schema",
  "Show a database's tables, views and columns",
  ADMINS,
)
  .input(inDatabase)
  .output(z.object({ tables: tablesSchema }))
  .handler(async ({ context: { services, principal, org }, input }) => {
    const { output } = await (await openConsole(services, principal, org.id, input)).listTables();
    return { tables: tablesSchema.parse(output) };
  });

export const parameters = personOrgAction(
  "POST",
  "/connections/{connection}/query/parameters",
  "Show the input that a read-only statement takes, without running it",
  ADMINS,
)
  .input(inDatabase.extend({ sql: sqlSchema }))
  .output(z.object({ inputSchema: z.record(z.string(), z.unknown()) }))
  .handler(async ({ context: { services, principal, org }, input }) => {
    const { inputSchema } = await (await openConsole(services, principal, org.id, input)).define(input.sql);
    return { inputSchema };
  });
