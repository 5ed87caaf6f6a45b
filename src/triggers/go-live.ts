// What happens to an agent's triggers when a version goes live. A trigger that keeps its name and kind keeps its pause,
// its queue, and a webhook's URL and secret. Any other begins anew, so an old secret never comes back.

import { z } from "zod";
import { type Snapshot, withLive } from "../catalog/snapshot.ts";
import { differingTriggers, type Trigger, triggersOf } from "../catalog/triggers.ts";
import type { Version } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import { describedSchema, describeTrigger } from "./describe.ts";
import { countQueued } from "./firings.ts";
import { forgetKeys } from "./keys.ts";
import { readsTheSame } from "./poll.ts";
import { nextTime } from "./schedule.ts";
import type { TriggerServices } from "./services.ts";
import { startableAgent } from "./start.ts";
import { statesOfAgent, type TriggerState, updateState } from "./state.ts";

export const triggerChangeSchema = z.object({
  name: z.string(),
  change: z.enum(["added", "changed", "removed"]),
  before: describedSchema.optional(),
  after: describedSchema.optional(),
  consequences: z.array(z.string()).describe("What else the change does, such as ending a webhook's secret"),
});

async function listChanges(db: Db, snapshot: Snapshot, { name: agent, body }: Version) {
  const differing =
    body.kind === "agent" ? differingTriggers(triggersOf(snapshot.agents.get(agent)?.body), triggersOf(body)) : [];
  const states = differing.length > 0 ? await statesOfAgent(db, snapshot.orgId, agent) : [];
  return differing.map(({ name, before, after }) => {
    const state = states.find((each) => each.name === name);
    const isSameKind = before?.kind === after?.kind;
    const looksAnew = after?.kind === "poll" && !(before?.kind === "poll" && readsTheSame(before.poll, after.poll));
    const change: z.infer<typeof triggerChangeSchema>["change"] =
      before && after ? "changed" : after ? "added" : "removed";
    return {
      name,
      change,
      before,
      after,
      looksAnew,
      kept: isSameKind ? state : undefined,
      ended: isSameKind ? undefined : state,
    };
  });
}

/** Lists each trigger that this version would add, change or remove. */
export async function triggerChanges(
  { store: { db }, secrets }: Pick<TriggerServices, "store" | "secrets">,
  snapshot: Snapshot,
  version: Version,
): Promise<z.input<typeof triggerChangeSchema>[]> {
  return Array.fromAsync(
    await listChanges(db, snapshot, version),
    async ({ name, change, before, after, looksAnew, kept, ended }) => {
      const queued = ended ? await countQueued(db, ended.id) : 0;
      const agent = after && (await startableAgent(db, secrets, withLive(snapshot, version), version.name));
      const consequences = [
        ended?.sealedSecret && "Its URL and secret stop working for good.",
        queued > 0 &&
          `Its queue is dropped, in which ${queued} ${queued === 1 ? "firing waits" : "firings wait"} to start.`,
        after?.kind === "webhook" &&
          (kept?.sealedSecret
            ? "It keeps its URL and secret."
            : "It takes no delivery until an Admin gives it a secret."),
        looksAnew && "Its first look only records what is there.",
        kept?.pausedAt && "It stays paused.",
        agent instanceof CountersignError && `It can start no run yet. ${agent.message}`,
      ];
      return {
        name,
        change,
        before: before && (await describeTrigger(snapshot, before)),
        after: after && (await describeTrigger(snapshot, after)),
        consequences: consequences.filter((each) => typeof each === "string"),
      };
    },
  );
}

/** Returns the times of a trigger that begins to fire now. A schedule does not fire for any earlier time. */
export async function timesFromNow(trigger: Trigger, lastDueAt: number | null) {
  const nextAt =
    trigger.kind === "schedule" ? await nextTime(trigger, lastDueAt) : trigger.kind === "poll" ? Date.now() : null;
  return { nextAt, workAt: 0 };
}

async function deleteState(tx: Db, { id }: TriggerState): Promise<void> {
  await forgetKeys(tx, id);
  await tx.deleteFrom("triggerFirings").where("triggerId", "=", id).execute();
  await tx.deleteFrom("triggers").where("id", "=", id).execute();
}

/** Brings the triggers' state in line with the version that is going live. Returns the changes, for the log. */
export async function makeTriggersLive(tx: Db, snapshot: Snapshot, version: Version) {
  const changes = await listChanges(tx, snapshot, version);
  for (const { name, after, looksAnew, kept, ended } of changes) {
    if (ended) await deleteState(tx, ended);
    if (!after) continue;
    const times = await timesFromNow(after, kept?.lastDueAt ?? null);
    if (!kept) {
      await tx
        .insertInto("triggers")
        .values({ id: newId("trg"), orgId: snapshot.orgId, agent: version.name, name, secretVersion: 0, ...times })
        .execute();
      continue;
    }
    if (looksAnew) await forgetKeys(tx, kept.id);
    await updateState(tx, kept, { ...times, setbackId: null, ...(looksAnew && { lastLook: null }) });
  }
  return changes.map(({ name, change }) => ({ name, change }));
}
