import { z } from "zod";
import { listMissingMethods } from "../catalog/missing-methods.ts";
import { findTiedProvider } from "../catalog/providers.ts";
import { classSchema } from "../kinds/definition.ts";
import { BUILT_INS, integrations } from "../kinds/registry.ts";
import { jsonSchemaOf } from "../platform/input.ts";
import { paginate } from "../platform/store/page.ts";
import { time } from "../platform/time.ts";
import { orgAction } from "./action.ts";
import { inOrg, listOf, paging } from "./schemas.ts";

const builtIn = z.enum(BUILT_INS);

export const list = orgAction("GET", "/integrations", "List the built-in integrations", {
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inOrg.extend(paging))
  .output(
    listOf(
      z.object({
        kind: builtIn,
        title: z.string(),
        summary: z.string(),
        manual: z.string(),
        address: z.string(),
        credentialHelp: z.string(),
        oauth: z
          .object({
            authorizationUrl: z.string(),
            tokenUrl: z.string(),
            scope: z.string(),
            parameters: z.record(z.string(), z.string()).optional(),
          })
          .optional()
          .describe("The fields of its oauth2_authorization_code credential, apart from the client's id and secret"),
        settingsSchema: z.record(z.string(), z.unknown()),
        leftToPerson: z.array(z.string()),
      }),
    ),
  )
  .handler(({ input }) => {
    const all = BUILT_INS.map((kind) => {
      const { settings, routes, ...about } = integrations[kind];
      const leftToPerson = [...new Set(routes.flatMap((route) => route.leftToPerson ?? []))];
      return { ...about, kind, settingsSchema: jsonSchemaOf(settings, "input"), leftToPerson };
    });
    return paginate(all, input, ({ kind }) => String(BUILT_INS.indexOf(kind)).padStart(3));
  });

export const missingMethods = orgAction(
  "GET",
  "/monitor/missing-methods",
  "List the custom operations in use that the provider's built-in has no method for",
  { ability: "inspect", tokens: ["admin"] },
)
  .input(inOrg.extend(paging))
  .output(
    listOf(
      z.object({
        provider: builtIn,
        operation: z.string(),
        route: z.string(),
        summary: z.string(),
        class: classSchema,
        calls: z.number(),
        lastCalledAt: time,
      }),
    ),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const { connectionsById } = await services.snapshots.current(org.id);
    const all = (await listMissingMethods(services.store.db, org.id)).flatMap((row) => {
      const connection = connectionsById.get(row.connectionId);
      const provider = connection && findTiedProvider(connection);
      return provider ? { ...row, provider, operation: `${connection.name}.${row.name}` } : [];
    });
    return paginate(all, input, ({ operation }) => operation);
  });
