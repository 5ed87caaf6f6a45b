// Which of the people whose role lets them decide may decide on this write.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Person } from "../identity/principal.ts";
import { isFresh } from "../identity/sessions.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Limits } from "../platform/limits.ts";
import { marksNow } from "./policy.ts";
import type { WriteHead } from "./queries.ts";

export function barFromDeciding(snapshot: Snapshot, person: Person, write: WriteHead): CountersignError | undefined {
  const { approvers, name } = snapshot.connectionsById.get(write.connectionId) ?? {};
  if (!approvers || approvers.includes(person.userId)) return undefined;
  const who =
    approvers.length > 0
      ? `Only the named approvers of ${name} decide on its writes.`
      : `The named approvers of ${name} have all been removed, so nobody decides on its writes.`;
  const message = `${who} An Admin names them on its Overview.`;
  return new CountersignError("forbidden", message, { rule: "named_approvers" });
}

export function barFromApproving(
  snapshot: Snapshot,
  limits: Limits,
  person: Person,
  write: WriteHead,
): CountersignError | undefined {
  const barred = barFromDeciding(snapshot, person, write);
  if (barred) return barred;
  if (snapshot.secondPerson && write.caller.actor.userId === person.userId) {
    const message = "You or your assistant asked for this, so someone else must approve it. Send them its link.";
    return new CountersignError("forbidden", message, { rule: "second_person" });
  }
  return snapshot.freshSignIn && !isFresh(person, limits) && marksNow(snapshot, write).money
    ? new CountersignError("fresh_sign_in_required", "This is money, so sign in again to approve it.")
    : undefined;
}
