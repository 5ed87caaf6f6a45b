// A stage's signatures may be shortened too, so `guide` also explains what a caller holds only at a stage of its script.
import { holderOf } from "../../access/index.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { callerKeyOf } from "../../identity/actors.ts";
import type { Actor } from "../../identity/principal.ts";
import type { Db } from "../../platform/store/store.ts";
import { type Held, heldByCaller } from "../holdings.ts";

/** What the caller holds at the stages at which its own runs are waiting. */
export async function heldAtWaitingStages(db: Db, snapshot: Snapshot, actor: Actor): Promise<Held[]> {
  const script = snapshot.agents.get(holderOf(actor))?.body.script;
  if (!script) return [];
  const own = { orgId: snapshot.orgId, callerKey: callerKeyOf(actor), kind: "script", name: script } as const;
  const waiting = await db
    .selectFrom("runs")
    .select("stage")
    .distinct()
    .where((row) => row.and({ ...own, status: "waiting" }))
    .where("deadline", ">", Date.now())
    .execute();
  return waiting.flatMap(({ stage }) =>
    stage ? heldByCaller(snapshot, { actor, stage: { script, name: stage } }) : [],
  );
}
