// A write waits for its turn under its connection's rate limit. Only a write that is next in line takes a turn, and the
// turn is stored with the write. So a batch gets the whole limit, however many nodes try to send it.
import { setTimeout as sleep } from "node:timers/promises";
import type { ResolvedConnection } from "../../catalog/resolve.ts";
import { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { rateOf, takeTurns } from "../../upstream/index.ts";
import { isNextInLine } from "../order.ts";
import { recheck } from "../recheck.ts";
import type { Locked, WriteServices } from "../services.ts";
import { inSharedCommit } from "../shared-commit.ts";
import { HANDOVER_SECONDS, moveWrite, setTurn } from "../states.ts";
import { findHead, type WriteHead } from "../store/queries.ts";

/** Returns false if the write is not to be sent now: it was stopped, its turn is too far off, or this node is stopping. */
export async function waitForTurn(services: WriteServices, { orgId, id }: WriteHead, resolved: ResolvedConnection) {
  const rate = rateOf(resolved);
  if (!rate) return true;
  const { signal } = services.stopping;

  const takeTurn = async (locked: Locked): Promise<number | undefined> => {
    const write = await findHead(locked.tx, { orgId, id });
    if (signal.aborted || !write || !(await isNextInLine(locked.tx, write)) || (await recheck(locked, write))) return;
    // A turn that is long past no longer counts in the system's own window.
    if (write.turnAt !== null && write.turnAt > secondsFromNow(-HANDOVER_SECONDS)) return write.turnAt;
    const [turn] = await takeTurns(locked.tx, rate, 1, locked.limits.upstreamSeconds);
    if (turn instanceof CountersignError)
      return void (await moveWrite(locked, write, "pending", { reason: turn.message }));
    if (turn) await setTurn(locked, write, turn);
    return turn;
  };

  const turnAt = await inSharedCommit(services, { orgId }, takeTurn);
  if (turnAt === undefined) return false;
  return turnAt <= Date.now() || sleep(turnAt - Date.now(), true, { signal }).catch(() => false);
}
