// The two reads that exist for the console: its search box and its first-run checklist.

import { z } from "zod";
import { firstRunSteps } from "../../monitor/first-run.ts";
import { foundSchema, searchByName } from "../../monitor/search.ts";
import { text } from "../../platform/input.ts";
import { ADMINS, orgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";

export const search = orgAction(
  "GET",
  "/search",
  "Find connections, agents, functions, scripts and operations by name. A Reader finds only agents.",
  { ability: "browse" },
)
  .input(inOrg.extend({ text: text(200).default("") }))
  .output(z.object({ items: z.array(foundSchema) }))
  .handler(async ({ context: { services, org }, input }) => ({ items: await searchByName(services, org, input.text) }));

export const firstRun = orgAction("GET", "/first-run", "Show which steps of the first-run checklist are done", ADMINS)
  .input(inOrg)
  .output(
    z.object({
      done: z.object({
        connect: z.boolean(),
        prove: z.boolean(),
        give: z.boolean(),
        client: z.boolean(),
        approve: z.boolean(),
      }),
      connection: z.string().optional().describe("A connection to use for the next step"),
      agent: z.string().optional().describe("An agent, other than members, that holds an operation"),
    }),
  )
  .handler(async ({ context: { services, org } }) =>
    firstRunSteps(services.store.db, await services.snapshots.current(org.id)),
  );
