// Since when each grant has been held, and when it was last used. It is taken from the log in the background and kept apart
// from it, so it slows no call and outlasts retention.

import { holderOf } from "../access/caller.ts";
import { FUNCTIONS, grantKey } from "../catalog/grants.ts";
import { allHolders, heldBy } from "../catalog/holders.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { LoggedEntry } from "../log/entries.ts";
import type { Db } from "../platform/store/store.ts";

interface Use {
  orgId: string;
  holder: string;
  grantKey: string;
  since: number;
  usedAt: number | null;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    grantUses: Use;
  }
}

/** In place of a holder: an operation's last use stays known when its grants have gone. */
export const ANYONE = "";

const ROWS_PER_STATEMENT = 500;

export const keyOfUse = (holder: string, key: string) => `${holder} ${key}`;

export async function usesIn(db: Db, orgId: string): Promise<Map<string, Use>> {
  const uses = await db.selectFrom("grantUses").selectAll().where("orgId", "=", orgId).execute();
  return new Map(uses.map((use) => [keyOfUse(use.holder, use.grantKey), use]));
}

async function save(tx: Db, uses: Use[]): Promise<void> {
  for (let start = 0; start < uses.length; start += ROWS_PER_STATEMENT) {
    await tx
      .insertInto("grantUses")
      .values(uses.slice(start, start + ROWS_PER_STATEMENT))
      .onConflict((conflict) =>
        conflict
          .columns(["orgId", "holder", "grantKey"])
          .doUpdateSet((row) => ({ usedAt: row.ref("excluded.usedAt") })),
      )
      .execute();
  }
}

/** Starts the clock on each new grant, and forgets those that nobody has now. */
async function noteGrants(tx: Db, snapshot: Snapshot, since: number): Promise<void> {
  const { orgId } = snapshot;
  const unheld = await usesIn(tx, orgId);
  const added = allHolders(snapshot).flatMap((holding) =>
    [...heldBy(holding).keys()]
      .filter((key) => !unheld.delete(keyOfUse(holding.holder, key)))
      .map((key) => ({ orgId, holder: holding.holder, grantKey: key, since, usedAt: null })),
  );
  await save(tx, added);
  for (const { holder, grantKey: key } of unheld.values()) {
    if (holder === ANYONE) continue;
    await tx
      .deleteFrom("grantUses")
      .where((row) => row.and({ orgId, holder, grantKey: key }))
      .execute();
  }
}

/** Where an agent and its stage both hold the operation, either grant would have served, so both count as used. */
function holdersBehind({ agents }: Snapshot, { actor, detail }: LoggedEntry): string[] {
  if (typeof detail.function === "string") return [`${FUNCTIONS}.${detail.function}`];
  const agent = holderOf(actor);
  return detail.stage ? [agent, `scripts.${agents.get(agent)?.body.script}.${detail.stage}`] : [agent];
}

/** A use is a call that the gate let through. Previews, proofs, tests and probes rest on no grant. */
export async function noteUses(tx: Db, snapshot: Snapshot, entries: LoggedEntry[]): Promise<void> {
  const activation = entries.findLast(({ kind, action }) => kind === "change" && action.endsWith(".activate"));
  if (activation) await noteGrants(tx, snapshot, activation.at);

  const held = new Map(allHolders(snapshot).map((holding) => [holding.holder, heldBy(holding)]));
  const uses = new Map<string, Use>();
  for (const entry of entries) {
    const { orgId, at, kind, action, subject, outcome } = entry;
    if (kind !== "call" || action !== "call" || outcome === "refused" || outcome === "repeated") continue;
    const [name = "", operation = ""] = subject.split(".");
    const connectionId = name === FUNCTIONS ? name : snapshot.connectionsByName.get(name)?.id;
    if (connectionId === undefined) continue;
    const key = grantKey({ connectionId, operation });
    for (const holder of [ANYONE, ...holdersBehind(snapshot, entry).filter((one) => held.get(one)?.has(key))])
      uses.set(keyOfUse(holder, key), { orgId, holder, grantKey: key, since: at, usedAt: at });
  }
  await save(tx, [...uses.values()]);
}
