import { actorOf } from "../../identity/principal.ts";
import { underLock, type WriteServices } from "../services.ts";
import { moveWrite } from "../states.ts";
import { findHeads } from "../store/queries.ts";
import { headsInBatch } from "./batch.ts";
import { type Decider, oneDecisionAtATime, whyCannotDecide } from "./deciders.ts";

/** Returns approved writes that have not been sent yet to `pending`. Returns the ids of the writes that it stopped. */
export function stopSending(
  services: WriteServices,
  { orgId, person }: Decider,
  which: { writeIds: string[] } | { batchId: string },
): Promise<string[]> {
  return oneDecisionAtATime(orgId, () =>
    underLock(services, orgId, async (locked) => {
      const { tx, snapshot } = locked;
      const named = await ("batchId" in which
        ? headsInBatch(tx, orgId, which.batchId, ["approved"])
        : findHeads(tx, orgId, which.writeIds));
      const stoppable = named
        .filter((write) => write.status === "approved" && !whyCannotDecide(snapshot, person, write))
        .sort((a, b) => a.seq - b.seq);
      const move = { actor: actorOf(person), reason: `${person.name} stopped it before it was sent.` };
      // Newest first, because stopping a write also moves the later writes of its run.
      for (const write of stoppable.toReversed()) await moveWrite(locked, write, "pending", move);
      return stoppable.map(({ id }) => id);
    }),
  );
}
