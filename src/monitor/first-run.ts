import { sql } from "kysely";
import { isFunction } from "../catalog/grants.ts";
import { reachableGrants } from "../catalog/holders.ts";
import { MEMBERS } from "../catalog/resources.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Db } from "../platform/store/store.ts";

/** Reports which steps of the first-run checklist are done, and names a connection and an agent for the next step. */
export async function firstRunSteps(db: Db, snapshot: Snapshot) {
  const holders = [...snapshot.agents.values()].filter(
    ({ body }) => ![...reachableGrants(snapshot, body).values()].every(isFunction),
  );
  const usedToken = db
    .selectFrom("tokens")
    .select("id")
    .where("orgId", "=", snapshot.orgId)
    .where("scope", "!=", "admin")
    .where("lastUsedAt", "is not", null);
  // Approving a write's proof counts towards the `prove` step, not towards `approve`.
  const approvedWrite = db
    .selectFrom("writes")
    .select("id")
    .where("orgId", "=", snapshot.orgId)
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
}
