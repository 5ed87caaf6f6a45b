// Every change of configuration is one transaction that raises the organization's revision, writes the log, and cancels
// the waiting writes that the change has taken the ground from.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Gate } from "../gate/gate.ts";
import { reviewWaiting } from "../gate/recheck.ts";
import { whileLocked } from "../identity/organizations.ts";
import { type Actor, actorOf, type Principal } from "../identity/principal.ts";
import { appendEntries } from "../log/entries.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { countWrites } from "../writes/queries.ts";

export interface OrgContext {
  gate: Gate;
  principal: Principal;
  org: { id: string; name: string };
}

type LogChange = (action: string, subject: string, detail?: JsonObject) => Promise<void>;

export const changeLogger =
  (tx: Db, orgId: string, actor: Actor): LogChange =>
  (action, subject, detail) =>
    appendEntries(tx, [{ orgId, kind: "change", action, actor, subject, outcome: "done", detail }]);

type Work<Result> = (tx: Db, log: LogChange, current: () => Promise<Snapshot>) => Promise<Result>;

export const change = <Result>({ gate, principal, org }: OrgContext, work: Work<Result>) =>
  changeAs(gate, actorOf(principal), org.id, work);

export function changeAs<Result>(gate: Gate, actor: Actor, orgId: string, work: Work<Result>): Promise<Result> {
  return whileLocked(gate.store, orgId, { raiseRevision: true }, async (tx, revision) => {
    const current = () => gate.snapshots.within(tx, orgId, revision);
    const result = await work(tx, changeLogger(tx, orgId, actor), current);
    if ((await countWrites(tx, { orgId }, ["pending", "approved"])) > 0) {
      const { jobs, limits, secrets } = gate;
      await reviewWaiting({ tx, snapshot: await current(), jobs, limits, secrets });
    }
    return result;
  });
}
