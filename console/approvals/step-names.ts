// The server's messages name a write by its id. On a plan's page, a write of that plan is named by its step.
import type { Plan, Step } from "./plan-approval.ts";

const NAMED_WRITE = /an earlier write of its run \((wr_\w+)\)|(?:the write )?\b(wr_\w+)/gi;

export const nameSteps = (text: string, steps: Step[]): string =>
  text.replace(NAMED_WRITE, (whole, inBrackets, plain) => {
    const named = steps.find(({ writeId }) => writeId === (inBrackets ?? plain));
    return named ? `${/^[A-Z]/.test(whole) ? "Step" : "step"} ${named.step}` : whole;
  });

export function withStepNames(plan: Plan): Plan {
  const reworded = (barrier: Step["barred"]) =>
    barrier && { ...barrier, message: nameSteps(barrier.message, plan.steps) };
  const steps = plan.steps.map((step) => ({
    ...step,
    reason: step.reason && nameSteps(step.reason, plan.steps),
    barred: reworded(step.barred),
    cannotRequeue: reworded(step.cannotRequeue),
  }));
  return { ...plan, steps };
}
