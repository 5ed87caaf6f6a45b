// A write is sent at most once. `sending` is on disk, with its log entry, before the first byte leaves; only the one
// transaction that moved it there goes on to send; and nothing ever retries.
import type { Connection } from "../catalog/connections.ts";
import type { Outcome } from "../connectors/connector.ts";
import { connectors } from "../connectors/registry.ts";
import { getWrite, unfinishedBatchMates, type WriteHead } from "../writes/queries.ts";
import { canMove, moveWrite } from "../writes/states.ts";
import type { Result, Write } from "../writes/write.ts";
import { recordEvidence } from "./evidence.ts";
import { type Gate, targetOf, underLock } from "./gate.ts";
import { review } from "./recheck.ts";

interface Claim {
  write: Write;
  connection: Connection;
}

function claim(gate: Gate, { orgId, id }: WriteHead): Promise<Claim | undefined> {
  return underLock(gate, orgId, async (locked) => {
    const write = await getWrite(locked.tx, { orgId }, id);
    const connection = locked.snapshot.connectionsById.get(write.connectionId);
    if (write.status !== "approved" || !connection) return undefined;
    // Whoever is sending the earlier one comes to this one next.
    if ((await unfinishedBatchMates(locked.tx, write)).some(({ seq }) => seq < write.seq)) return undefined;
    if (await review(locked, write)) return undefined;

    const attempt = write.attempt + 1;
    await moveWrite(locked, write, "sending", {
      changes: { attempt },
      answers: { enabled: "yes", offered: write.caller.purpose === "call" ? "yes" : "skipped", approved: "yes" },
      detail: { digest: write.digest },
    });
    return { write: { ...write, attempt }, connection };
  });
}

function finish(gate: Gate, { orgId, id, attempt }: Write, outcome: Outcome, durationMs: number): Promise<void> {
  return underLock(gate, orgId, async (locked) => {
    const write = await getWrite(locked.tx, { orgId }, id);
    const status = outcome.status === "succeeded" ? "sent" : outcome.status;
    // The lease may have run out meanwhile. A late answer still settles `unknown`, unless a person has done so.
    if (write.attempt !== attempt || !canMove(write.status, status)) return;

    const result: Result =
      outcome.status === "succeeded" ? { output: outcome.output } : { error: outcome.error.toJSON() };
    const reason = "error" in result ? result.error.message : undefined;
    await moveWrite(locked, write, status, {
      changes: { sealedResult: gate.secrets.seal(result, id) },
      reason,
      durationMs,
    });
    if ("output" in result && write.caller.purpose !== "call") {
      await recordEvidence(locked.tx, gate.limits, { ...write, by: write.caller.actor }, result.output);
    }
  });
}

async function deliverOne(gate: Gate, approved: WriteHead): Promise<void> {
  const claimed = await claim(gate, approved);
  if (!claimed) return;
  const { write, connection } = claimed;
  const started = performance.now();
  const outcome = await connectors[connection.kind].send(write.request, targetOf(gate, connection), "write");
  await finish(gate, write, outcome, performance.now() - started);
}

/** Sends approved writes: those for one connection in the order of their calls, and connections side by side. */
export async function deliver(gate: Gate, approved: WriteHead[]): Promise<void> {
  const queues = Map.groupBy(
    approved.toSorted((a, b) => a.seq - b.seq),
    ({ connectionId }) => connectionId,
  );
  await Promise.all(
    [...queues.values()].map(async (queue) => {
      for (const write of queue) await deliverOne(gate, write);
    }),
  );
}
