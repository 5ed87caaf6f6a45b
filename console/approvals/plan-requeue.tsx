import { useMutation } from "@tanstack/react-query";
import { client } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import type { Step } from "./plan-approval.ts";

/** The steps that ended unsent and can wait for approval again. A step that uses a refused step's value cannot. */
function stepsToRequeue(steps: Step[]): Step[] {
  const lost = new Set<string>();
  return steps.filter(({ writeId, status, erasedAt, references = [] }) => {
    const hasEndedUnsent = ["cancelled", "expired", "failed"].includes(status);
    const canWaitAgain = hasEndedUnsent && !erasedAt && !references.some((each) => lost.has(each.writeId));
    if (["refused", "revoked"].includes(status) || (hasEndedUnsent && !canWaitAgain)) lost.add(writeId);
    return canWaitAgain;
  });
}

/** Asks for approval again for a plan's steps, in order, so that each step's sources are waiting before it is. */
export function AskAgain({ steps }: { steps: Step[] }) {
  const { org } = useOrg();
  const unsent = stepsToRequeue(steps);
  const requeue = useMutation({
    async mutationFn() {
      const problems: string[] = [];
      for (const { writeId, step } of unsent)
        await client.writes.requeue({ org, writeId }).catch((error) => problems.push(`Step ${step}: ${error.message}`));
      if (problems.length > 0) throw new Error(problems[0]);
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
        {counted(unsent.length, "step")} ended with no effect, starting with step {unsent[0].step}.
      </Notice>
      <Problem error={requeue.error} />
    </>
  );
}
