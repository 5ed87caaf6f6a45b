// Which of the people whose role lets them decide on writes may decide on one particular write.

import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Person } from "../../identity/principal.ts";
import { isFresh } from "../../identity/sessions.ts";
import { CountersignError, type Refusal } from "../../platform/errors.ts";
import type { Limits } from "../../platform/limits.ts";
import { createKeyedSemaphore } from "../../platform/semaphore.ts";
import { currentMarks } from "../policy.ts";
import type { Locked } from "../services.ts";
import { getWrite, type WriteHead } from "../store/queries.ts";
import type { Write } from "../write.ts";

/** A signed-in person, acting in one organization. */
export interface Decider {
  orgId: string;
  person: Person;
}

const acquireDeciding = createKeyedSemaphore(1);

/** A large decision may take several transactions, and no other decision in the organization comes between them. */
export async function oneDecisionAtATime<Result>(orgId: string, work: () => Promise<Result>): Promise<Result> {
  const release = await acquireDeciding(orgId);
  return work().finally(release);
}

/** Refuses a person who is not among the connection's named approvers, if it names any. */
export function whyCannotDecide(snapshot: Snapshot, person: Person, write: WriteHead): Refusal {
  const { approvers, name } = snapshot.connectionsById.get(write.connectionId) ?? {};
  if (!approvers || approvers.includes(person.userId)) return undefined;
  const who =
    approvers.length > 0
      ? `Only the named approvers of ${name} decide on its writes.`
      : `The named approvers of ${name} have all been removed, so nobody decides on its writes.`;
  return new CountersignError("forbidden", `${who} An Admin names them on its Overview.`, { rule: "named_approvers" });
}

/** Approving has two more rules than refusing: a second person, and a fresh sign-in for money. */
export function whyCannotApprove(snapshot: Snapshot, limits: Limits, person: Person, write: WriteHead): Refusal {
  const refusal = whyCannotDecide(snapshot, person, write);
  if (refusal) return refusal;
  if (snapshot.secondPerson && write.caller.actor.userId === person.userId) {
    const message = "You or your assistant asked for this, so someone else must approve it. Send them its link.";
    return new CountersignError("forbidden", message, { rule: "second_person" });
  }
  return snapshot.freshSignIn && !isFresh(person, limits) && currentMarks(snapshot, write).money
    ? new CountersignError("fresh_sign_in_required", "This is money, so sign in again to approve it.")
    : undefined;
}

/** Loads a write, and throws unless this person may decide on it. */
export async function getWriteToDecide({ tx, snapshot }: Locked, person: Person, writeId: string): Promise<Write> {
  const write = await getWrite(tx, snapshot, writeId);
  const refusal = whyCannotDecide(snapshot, person, write);
  if (refusal) throw refusal;
  return write;
}
