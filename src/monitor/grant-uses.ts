// Records since when each grant has been held, and when it was last used. The records are derived from the log in the
// background and stored in their own table, so they slow no call and survive the log's retention.

import { holderOf } from "../access/index.ts";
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

/**
 * The holder under which an operation's last use by anyone is stored, so that it stays known after its grants are gone.
 */
export const ANYONE = "";

const ROWS_PER_STATEMENT = 500;

export const grantUseKey = (holder: string, key: string) => `${holder} ${key}`;

/** Reads an organization's records, keyed by `grantUseKey`. */
export async function readGrantUses(db: Db, orgId: string): Promise<Map<string, Use>> {
  const uses = await db.selectFrom("grantUses").selectAll().where("orgId", "=", orgId).execute();
  return new Map(uses.map((use) => [grantUseKey(use.holder, use.grantKey), use]));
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

/** Adds a record for each new grant, and deletes the records of grants that no longer exist. */
async function syncGrants(tx: Db, snapshot: Snapshot, since: number): Promise<void> {
  const { orgId } = snapshot;
  const unheld = await readGrantUses(tx, orgId);
  const added = allHolders(snapshot).flatMap((holding) =>
    [...heldBy(holding).keys()]
      .filter((key) => !unheld.delete(grantUseKey(holding.holder, key)))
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

/**
 * Lists the holders whose grants could have allowed this call. If an agent and its stage both hold the operation, both
 * count.
 */
function holdersOfCall({ agents }: Snapshot, { actor, detail }: LoggedEntry): string[] {
  if (typeof detail.function === "string") return [`${FUNCTIONS}.${detail.function}`];
  const agent = holderOf(actor);
  return detail.stage ? [agent, `scripts.${agents.get(agent)?.body.script}.${detail.stage}`] : [agent];
}

/**
 * Records the grants that these entries used. A use is a call that the gate allowed. Previews, proofs, tests and probes
 * use no grant.
 */
export async function recordGrantUses(tx: Db, snapshot: Snapshot, entries: LoggedEntry[]): Promise<void> {
  const activation = entries.findLast(({ kind, action }) => kind === "change" && action.endsWith(".activate"));
  if (activation) await syncGrants(tx, snapshot, activation.at);

  const held = new Map(allHolders(snapshot).map((holding) => [holding.holder, heldBy(holding)]));
  const uses = new Map<string, Use>();
  for (const entry of entries) {
    const { orgId, at, kind, action, subject, outcome } = entry;
    if (kind !== "call" || action !== "call" || outcome === "refused" || outcome === "repeated") continue;
    const [name = "", operation = ""] = subject.split(".");
    const connectionId = name === FUNCTIONS ? name : snapshot.connectionsByName.get(name)?.id;
    if (connectionId === undefined) continue;
    const key = grantKey({ connectionId, operation });
    for (const holder of [ANYONE, ...holdersOfCall(snapshot, entry).filter((one) => held.get(one)?.has(key))])
      uses.set(grantUseKey(holder, key), { orgId, holder, grantKey: key, since: at, usedAt: at });
  }
  await save(tx, [...uses.values()]);
}
