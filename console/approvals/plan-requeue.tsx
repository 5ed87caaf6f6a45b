import { useMutation } from "@tanstack/react-query";
import { client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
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
        {counted(unsent.length, "step")} ended with no effect, starting with step {unsent[0].step}.{" "}
        {describeRequeueInRun(plan)}
      </Notice>
      <Problem error={requeue.error} />
    </>
  );
}
