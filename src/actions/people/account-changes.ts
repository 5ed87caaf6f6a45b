import type { Actor } from "../../identity/principal.ts";
import { membershipsOf } from "../../identity/users.ts";
import { changeLogger } from "../../log/changes.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";

/** How a person signs in concerns each of their organizations. */
export async function logAccountChange(tx: Db, by: Actor, userId: string, action: string, detail?: JsonObject) {
  for (const { orgId, email } of await membershipsOf(tx, userId))
    await changeLogger(tx, orgId, by)(action, email, detail);
}
