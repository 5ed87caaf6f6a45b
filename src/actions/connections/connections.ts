import { z } from "zod";
import { getConnection, listConnections, updateConnection } from "../../catalog/connections.ts";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { archiveIfConfirmed, dependentsSchema, listDependents } from "../../connections/archive.ts";
import { sqlSchema } from "../../connections/author.ts";
import { checkNewLogin, runDiscover } from "../../connections/discover.ts";
import { connectionEditFields, connectionFields, createConnection, editConnection } from "../../connections/edit.ts";
import { openConsole } from "../../connections/query.ts";
import { completeSignIn, startSignIn } from "../../connections/sign-in.ts";
import { connectionSchema, connectionViewer, viewConnection } from "../../connections/view.ts";
import { actorOf } from "../../identity/principal.ts";
import { httpUrl, text } from "../../platform/input.ts";
import { seenField } from "../../platform/seen.ts";
import { paginate } from "../../platform/store/page.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personAction, personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { callInput, inConnection, inOrg, listOf, paging } from "../schemas.ts";

export const list = orgAction("GET", "/connections", "List connections", {
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inOrg.extend(paging))
  .output(listOf(connectionSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const view = await connectionViewer(services.store.db, org.id);
    return paginate((await listConnections(services.store.db, org.id)).map(view), input, ({ name }) => name);
  });

export const get = orgAction("GET", "/connections/{connection}", "Show a connection", {
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(({ context: { services, org }, input }) => viewConnection(services.store.db, org.id, input.connection));

export const create = orgAction("POST", "/connections", "Create a connection", ADMINS_AND_TOKENS)
  .input(inOrg.extend(connectionFields.shape))
  .output(connectionSchema)
  .handler(({ context: { services, principal, org }, input }) => createConnection(services, principal, org.id, input));

export const update = orgAction(
  "PATCH",
  "/connections/{connection}",
  "Edit a connection, or rotate its credential",
  ADMINS_AND_TOKENS,
)
  .input(inConnection.extend({ ...connectionEditFields.shape, ...seenField }))
  .output(connectionSchema)
  .handler(({ context: { services, principal, org }, input }) => editConnection(services, principal, org.id, input));

const setDisabled = (context: OrgContext, name: string, disabled: boolean) =>
  change(context, async (tx, log) => {
    await updateConnection(tx, (await getConnection(tx, context.org.id, name)).id, { disabled });
    await log(disabled ? "connection.disable" : "connection.enable", name);
    return viewConnection(tx, context.org.id, name);
  });

export const disable = orgAction("POST", "/connections/{connection}/disable", "Disable a connection", ADMINS_AND_TOKENS)
  .input(inConnection)
  .output(connectionSchema)
  .handler(({ context, input }) => setDisabled(context, input.connection, true));

export const enable = personOrgAction("POST", "/connections/{connection}/enable", "Enable a connection", ADMINS)
  .input(inConnection)
  .output(connectionSchema)
  .handler(async ({ context, input }) => {
    await setDisabled(context, input.connection, false);
    // An address or credential that was replaced while the connection was disabled could not be checked then.
    return checkNewLogin(context.services, context.principal, context.org.id, input.connection);
  });

const names = z.array(z.string());

export const discover = orgAction(
  "POST",
  "/connections/{connection}/discover",
  "List what the system offers, as candidates",
  ADMINS_AND_TOKENS,
)
  .input(
    inConnection
      .extend({
        url: httpUrl.optional(),
        document: z.string().optional().describe("A description, as JSON or YAML text"),
        files: z
          .record(z.string(), z.string())
          .optional()
          .describe("The files that the document refers to, by their relative paths"),
      })
      .refine(({ url, document }) => url === undefined || document === undefined, "Give a url or a document, not both"),
  )
  .output(
    z.object({
      title: z.string(),
      url: z.string().nullable(),
      account: z.string().optional().describe("The account that was reached, if the system reports one"),
      found: z.number(),
      unsupported: z.number(),
      added: names,
      changed: names,
      removed: names,
      suspended: names,
      warnings: names,
    }),
  )
  .handler(({ context: { services, org, principal, onProgress }, input }) =>
    runDiscover(services, principal, org.id, input.connection, { ...input, onProgress }),
  );

export const dependents = orgAction(
  "GET",
  "/connections/{connection}/dependents",
  "List the live resources that depend on a connection",
  { ability: "inspect", tokens: ["admin"] },
)
  .input(inConnection)
  .output(dependentsSchema)
  .handler(async ({ context: { services, org }, input }) =>
    listDependents(
      await services.snapshots.current(org.id),
      (await getConnection(services.store.db, org.id, input.connection)).id,
    ),
  );

export const archive = personOrgAction(
  "POST",
  "/connections/{connection}/archive",
  "Archive a connection permanently",
  ADMINS,
)
  .input(inConnection.extend({ confirm: text(200).optional().describe("From the list of dependents that you saw") }))
  .output(dependentsSchema.omit({ confirm: true }).extend({ archived: z.literal(true) }))
  .handler(({ context: { services, principal, org }, input }) =>
    archiveIfConfirmed(services, actorOf(principal), org.id, input),
  );

export const query = personOrgAction(
  "POST",
  "/connections/{connection}/query",
  "Run one read-only SQL statement",
  ADMINS,
)
  .input(inConnection.extend({ sql: sqlSchema, input: callInput, environment: environmentSchema.optional() }))
  .output(
    z.object({
      status: z.literal("succeeded"),
      output: z.unknown(),
      columns: z.array(z.string()).optional().describe("The columns in order, if one is named by a number"),
    }),
  )
  .handler(async ({ context: { services, principal, org }, input }) =>
    (await openConsole(services, principal, org.id, input)).run(input.sql, input.input),
  );

export const beginSignIn = personOrgAction(
  "POST",
  "/connections/{connection}/sign-in",
  "Begin an OAuth sign-in",
  ADMINS,
)
  .input(inConnection.extend({ environment: environmentSchema.default("live") }))
  .output(z.object({ url: z.string().describe("The page to open in the browser"), redirectUri: z.string() }))
  .handler(({ context: { services, principal, org }, input }) => startSignIn(services, principal, org.id, input));

export const finishSignIn = personAction("POST", "/oauth/callback", "Finish an OAuth sign-in")
  .input(
    z.strictObject({
      query: text(20_000).describe("The query string with which the browser returned from signing in"),
    }),
  )
  .output(z.object({ org: z.string(), connection: z.string(), signInOffers: connectionSchema.shape.signInOffers }))
  .handler(({ context: { services, principal }, input }) => completeSignIn(services, principal, input.query));
