import { actorOf } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { fillDependents } from "./chains/dependents.ts";
import { type Decider, getWriteToDecide } from "./decide/deciders.ts";
import { recordWriteAsEvidence } from "./send/evidence.ts";
import { underLock, type WriteServices } from "./services.ts";
import { moveWrite } from "./states.ts";
import { sealResult } from "./store/attempts.ts";
import { signedBy } from "./write.ts";

/** Records a person's finding on a write whose outcome is unknown: they have looked in the system itself. */
export function settleWrite(
  services: WriteServices,
  { orgId, person }: Decider,
  { writeId, outcome, reason }: { writeId: string; outcome: "sent" | "failed"; reason?: string | undefined },
): Promise<void> {
  return underLock(services, orgId, async (locked) => {
    const write = await getWriteToDecide(locked, person, writeId);
    const { status } = write;
    if (status !== "unknown")
      throw new CountersignError(
        "invalid_state",
        `Only an unknown write can be settled, and this write is ${status}.${write.settlement ? ` ${write.settlement.name} settled it first.` : ""}`,
        { status },
      );
    const settlement = signedBy(person, reason);
    await moveWrite(locked, write, outcome, {
      actor: actorOf(person),
      // A sent write has no error of its own: the error stays with its attempt.
      changes: { settlement, ...(outcome === "sent" && { sealedResult: sealResult(locked.secrets, write, {}) }) },
      attempt: { settlement: { ...settlement, outcome } },
      detail: { settled: true, reason },
    });
    if (outcome !== "sent") return;
    await fillDependents(locked, write);
    await recordWriteAsEvidence(locked, write, undefined);
  });
}
