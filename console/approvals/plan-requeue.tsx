import { useMutation } from "@tanstack/react-query";
import { client } from "../api.ts";
import { asObject } from "../json.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Exact } from "../ui/values.tsx";
import { counted } from "../ui/words.ts";
import type { Plan, Step } from "./plan-approval.ts";
import { isRequeueable } from "./requeue.tsx";
import { describeRequeueInRun } from "./run-notice.tsx";
import { nameSteps } from "./step-names.ts";

/** The steps that ended unsent and can wait for approval again, some of them once their sources do. */
function stepsToRequeue(steps: Step[]): Step[] {
  const [lost, revived] = [new Set<string>(), new Set<string>()];
  return steps.filter(({ writeId, status, cannotRequeue, references = [] }) => {
    const canWaitAgain =
      isRequeueable(status) &&
      (!cannotRequeue || (cannotRequeue.rule === "source_first" && revived.has(cannotRequeue.writeId ?? ""))) &&
      !references.some((each) => lost.has(each.writeId));
    if (canWaitAgain) revived.add(writeId);
    else if (isRequeueable(status) || ["refused", "revoked"].includes(status)) lost.add(writeId);
    return canWaitAgain;
  });
}

const ENDINGS: Partial<Record<Step["status"], string>> = {
  failed: "failed and had no effect",
  expired: "expired before anyone decided",
};
const ANSWER_CHARACTERS = 200;

/** Says how a step ended and why, with the system's own words if they are short. The step has the whole answer. */
function Cause({ of: { step, status, error, reason }, steps }: { of: Step; steps: Step[] }) {
  const { body } = asObject(error?.data);
  const answer = asObject(body).message ?? body;
  return (
    <>
      <p className="font-medium">
        Step {step} {ENDINGS[status] ?? `was ${status}`}.
      </p>
      <p>{error ? nameSteps(error.message, steps) : reason}</p>
      {typeof answer === "string" && answer !== "" && answer.length <= ANSWER_CHARACTERS && (
        <p>
          Its answer: <Exact text={answer} />
        </p>
      )}
    </>
  );
}

/** Asks for approval again for a plan's steps, in order, so that each step's sources are waiting before it is. */
export function AskAgain({ plan }: { plan: Plan }) {
  const { steps } = plan;
  const { org } = useOrg();
  const unsent = stepsToRequeue(steps);
  const requeue = useMutation({
    async mutationFn() {
      const problems: string[] = [];
      for (const { writeId, step } of unsent)
        await client.writes.requeue({ org, writeId }).catch((error) => problems.push(`Step ${step}: ${error.message}`));
      if (problems[0]) throw new Error(nameSteps(problems[0], steps));
    },
  });
  if (!unsent[0]) return null;
  return (
    <>
      <Notice
        tone="warn"
        action={
          <Button busy={requeue.isPending} onClick={() => requeue.mutate()}>
            Ask for approval again
          </Button>
        }
      >
        <Cause of={unsent[0]} steps={steps} />
        <p className="mt-1">
          {unsent.length > 1 && `${counted(unsent.length - 1, "later step")} had no effect either. `}
          {describeRequeueInRun(plan)}
        </p>
      </Notice>
      <Problem error={requeue.error} />
    </>
  );
}
