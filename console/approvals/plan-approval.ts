// Works out which steps of a plan one approval covers. It never covers a step that the person has not been shown.

import type { Outputs, Write } from "../api.ts";
import { hidesValues } from "./files.tsx";

export type Plan = Outputs["plans"]["get"];
export type Step = Plan["steps"][number];

/** Each step as the person saw it. */
export type Seen = ReadonlySet<string>;

/** A step that was approved and waits again has a new reason, so a second press cannot approve it unread. */
const appearanceOf = ({ writeId, digest, reason }: Step) => `${writeId} ${digest} ${reason}`;

export const asSeen = (steps: Step[]): Seen => new Set(steps.map(appearanceOf));

export const isUnseen = (step: Step, seen: Seen): boolean => step.status === "pending" && !seen.has(appearanceOf(step));

/** Whether this is a money write that duplicates a write that was already sent, or an earlier write of the approval. */
export const isRepeat = ({ money, needsRepeat, identicalTo }: Write, included: Set<string>) =>
  needsRepeat || (money && identicalTo?.some(({ writeId }) => included.has(writeId)));

function whyLeftOut(step: Step, included: Set<string>): string | undefined {
  const { barred, paused } = step;
  const waitsForIncluded = barred?.rule === "reference" && included.has(barred.writeId ?? "");
  if (barred && !waitsForIncluded) return barred.message;
  if (paused) return paused;
  if (isRepeat(step, included)) return "It is money, and identical to another write. Confirm that on its own page.";
  return hidesValues(step) ? "It is too long to show here. Approve it on its own page." : undefined;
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

/** The steps that are identical to another write. Of identical steps in one approval, the first is no repeat. */
export function repeatingSteps(included: Step[]): Step[] {
  const numbers = new Map(included.map(({ writeId, step }) => [writeId, step]));
  return included.filter(({ step, identicalTo = [] }) =>
    identicalTo.some(({ writeId }) => (numbers.get(writeId) ?? 0) < step),
  );
}
