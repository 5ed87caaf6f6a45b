import { sql } from "kysely";
import { z } from "zod";
import { isFunction } from "../catalog/grants.ts";
import { reachOf } from "../catalog/holders.ts";
import { MEMBERS } from "../catalog/resources.ts";
import { orgAction } from "./action.ts";
import { inOrg } from "./schemas.ts";

export const firstRun = orgAction({
  method: "GET",
  path: "/first-run",
  summary: "Show which of the first steps the organization has taken",
  ability: "configure",
})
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
      connection: z.string().optional().describe("One to go on with"),
      agent: z.string().optional().describe("One that holds an operation, other than members"),
    }),
  )
  .handler(async ({ context: { services, org } }) => {
    const { db } = services.store;
    const snapshot = await services.snapshots.current(org.id);
    const holders = [...snapshot.agents.values()].filter(
      ({ body }) => ![...reachOf(snapshot, body).values()].every(isFunction),
    );
    const usedToken = db
      .selectFrom("tokens")
      .select("id")
      .where("orgId", "=", org.id)
      .where("scope", "!=", "admin")
      .where("lastUsedAt", "is not", null);
    // Approving a write's proof belongs to proving it.
    const approvedWrite = db
      .selectFrom("writes")
      .select("id")
      .where("orgId", "=", org.id)
      .where("status", "in", ["sent", "failed", "unknown"])
      .where(sql`caller ->> 'purpose'`, "=", "call")
      .where(sql`decision ->> 'by'`, "=", "person");
    return {
      done: {
        connect: snapshot.connectionsById.size > 0,
        prove: snapshot.enabled.size > 0,
        give: holders.length > 0,
        client: (await usedToken.limit(1).execute()).length > 0,
        approve: (await approvedWrite.limit(1).execute()).length > 0,
      },
      connection: snapshot.connectionsByName.keys().next().value,
      agent: holders.find(({ name }) => name !== MEMBERS)?.name,
    };
  });
