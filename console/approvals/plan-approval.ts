// Works out which steps of a plan one approval covers. It never covers a step that the person has not been shown.
import type { Outputs, Write } from "../api.ts";

export type Plan = Outputs["plans"]["get"];
export type Step = Plan["steps"][number];

/** The digest of each step as the person saw it, by its write's id. */
export type Seen = ReadonlyMap<string, string>;

export const asSeen = (steps: Pick<Step, "writeId" | "digest">[]): Seen =>
  new Map(steps.map(({ writeId, digest }) => [writeId, digest]));

export const isUnseen = ({ status, writeId, digest }: Step, seen: Seen): boolean =>
  status === "pending" && seen.get(writeId) !== digest;

/** Whether this is a money write that duplicates a write that was already sent, or an earlier write of the approval. */
export const isRepeat = ({ money, needsRepeat, identicalTo }: Write, included: Set<string>) =>
  needsRepeat || (money && identicalTo?.some(({ writeId }) => included.has(writeId)));

function whyLeftOut(step: Step, included: Set<string>): string | undefined {
  const { barred, paused, abridged } = step;
  const waitsForIncluded = barred?.rule === "reference" && included.has(barred.writeId ?? "");
  if (barred && !waitsForIncluded) return barred.message;
  if (paused) return paused;
  if (isRepeat(step, included)) return "It is money, and identical to another write. Confirm that on its own page.";
  return abridged && "It is too long to show here. Approve it on its own page.";
}

/** The waiting steps up to the first that cannot be approved here, since the later ones may depend on that one. */
export function stepsToApprove(steps: Step[], seen: Seen): { included: Step[]; stop?: { at: Step; why: string } } {
  const [included, ids]: [Step[], Set<string>] = [[], new Set()];
  for (const step of steps.filter(({ status }) => status === "pending")) {
    if (isUnseen(step, seen)) break;
    const why = whyLeftOut(step, ids);
    if (why) return { included, stop: { at: step, why } };
    included.push(step);
    ids.add(step.writeId);
  }
  return { included };
}
