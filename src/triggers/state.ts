// Each live trigger has one row of state. Every change to that row and to its firings is made under the organization's
// lock, so nodes take turns, and a pause or a new version takes effect on all of them at once.

import type { Snapshot } from "../catalog/snapshot.ts";
import { type Trigger, triggersOf } from "../catalog/triggers.ts";
import { whileLocked } from "../identity/organizations.ts";
import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { TriggerServices } from "./services.ts";

/** A poll's latest look that worked. */
export interface Look {
  at: number;
  items: number;
  hasMorePages: boolean;
}

export interface TriggerState {
  /** Random, and the last part of a webhook's URL. */
  id: string;
  orgId: string;
  agent: string;
  name: string;
  pausedAt: number | null;
  sealedSecret: string | null;
  /** How many secrets a webhook has been given. */
  secretVersion: number;
  /** A schedule's next time, or the time of a poll's next look. */
  nextAt: number | null;
  /** The latest time for which a schedule has fired. */
  lastDueAt: number | null;
  /** When a node must next attend to the trigger. Null while there is nothing to do. */
  workAt: number | null;
  /** Null until a poll has recorded what is there. */
  lastLook: Look | null;
  /** The firing that records why nothing started, until something works again. */
  setbackId: string | null;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    triggers: Omit<TriggerState, "lastLook"> & { lastLook: Json<Look | null> };
  }
}

export type TriggerRef = Pick<TriggerState, "id" | "orgId">;

/** A live trigger, inside a transaction that holds its organization's lock. */
export interface Locked {
  services: TriggerServices;
  tx: Db;
  snapshot: Snapshot;
  state: TriggerState;
  trigger: Trigger;
}

export const findState = (db: Db, id: string): Promise<TriggerState | undefined> =>
  db.selectFrom("triggers").selectAll().where("id", "=", id).executeTakeFirst();

export const statesOfAgent = (db: Db, orgId: string, agent: string): Promise<TriggerState[]> =>
  db
    .selectFrom("triggers")
    .selectAll()
    .where((row) => row.and({ orgId, agent }))
    .execute();

export const notLiveError = ({ agent, name }: Pick<TriggerState, "agent" | "name">) =>
  new CountersignError(
    "not_found",
    `${agent} has no live trigger named ${name}. Check the name, or make the version that has it live.`,
  );

export async function getState(db: Db, orgId: string, agent: string, name: string): Promise<TriggerState> {
  const state = (await statesOfAgent(db, orgId, agent)).find((each) => each.name === name);
  if (!state) throw notLiveError({ agent, name });
  return state;
}

/** Stores these changes, and makes them to `state` too. */
export async function updateState(tx: Db, state: TriggerState, changes: Partial<TriggerState>): Promise<void> {
  const { lastLook, ...plain } = changes;
  const columns = lastLook === undefined ? plain : { ...plain, lastLook: lastLook && JSON.stringify(lastLook) };
  await tx.updateTable("triggers").set(columns).where("id", "=", state.id).execute();
  Object.assign(state, changes);
}

const liveTrigger = ({ agents }: Snapshot, { agent, name }: Pick<TriggerState, "agent" | "name">) =>
  triggersOf(agents.get(agent)?.body).find((trigger) => trigger.name === name);

/** Returns a live trigger with its state, or throws `not_found`. */
export async function getLiveTrigger(db: Db, snapshot: Snapshot, agent: string, name: string) {
  const state = await getState(db, snapshot.orgId, agent, name);
  const trigger = liveTrigger(snapshot, state);
  if (!trigger) throw notLiveError(state);
  return { state, trigger };
}

/** Runs `work` under the lock. Returns undefined if the trigger is no longer live. */
export const withTrigger = <Result>(
  services: TriggerServices,
  { id, orgId }: TriggerRef,
  work: (locked: Locked) => Promise<Result>,
) =>
  whileLocked(services.store, orgId, { raiseRevision: false }, async (tx, revision) => {
    const state = await findState(tx, id);
    const snapshot = await services.snapshots.within(tx, orgId, revision);
    const trigger = state && liveTrigger(snapshot, state);
    return state && trigger && work({ services, tx, snapshot, state, trigger });
  });

/** A trigger acts as its agent, with no token. */
export const actorFor = ({ agent, name }: TriggerState): Actor => ({ kind: "agent", name: agent, trigger: name });
