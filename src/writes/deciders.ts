// Which of the people whose role lets them decide may decide on this write.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Person } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import { marksNow } from "./policy.ts";
import type { WriteHead } from "./queries.ts";

export function barFromDeciding(snapshot: Snapshot, person: Person, write: WriteHead): CountersignError | undefined {
  const { approvers, name } = snapshot.connectionsById.get(write.connectionId) ?? {};
  if (!approvers || approvers.includes(person.userId)) return undefined;
  const message = `Only the named approvers of ${name} decide on its writes. An Admin names them on its Overview.`;
  return new CountersignError("forbidden", message, { rule: "named_approvers" });
}

export function barFromApproving(
  snapshot: Snapshot,
  { freshSignInSeconds }: Limits,
  person: Person,
  write: WriteHead,
): CountersignError | undefined {
  const barred = barFromDeciding(snapshot, person, write);
  if (barred) return barred;
  if (snapshot.secondPerson && write.caller.actor.userId === person.userId) {
    const message = "You or your assistant asked for this, so someone else must approve it. Send them its link.";
    return new CountersignError("forbidden", message, { rule: "second_person" });
  }
  const isStale = (person.signedInAt ?? 0) < secondsFromNow(-freshSignInSeconds);
  return snapshot.freshSignIn && isStale && marksNow(snapshot, write).money
    ? new CountersignError("fresh_sign_in_required", "This is money, so sign in again to approve it.")
    : undefined;
}
