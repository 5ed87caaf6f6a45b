import type { Outputs } from "../api.ts";
import { PlanLink } from "../approvals/plan-links.tsx";
import { WriteRow } from "../approvals/write-row.tsx";
import { useOrg } from "../shell/org.ts";
import { Section } from "../ui/layout.tsx";
import { Notice } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { CancelWaitingRun } from "./cancel-run.tsx";

type Run = Outputs["runs"]["get"];

/** Says what a waiting run waits for: a model's stage, or the writes in `waited`. */
export function Waiting({ run, waited }: { run: Run; waited: Run["writes"] }) {
  const { may } = useOrg();
  const { runId, stage, waitingFor } = run;
  const pending = waited.find(({ status }) => status === "pending");
  const review = pending && may("decide") && (
    <PlanLink runId={pending.runId ?? runId} className="button button-primary">
      Review and approve
    </PlanLink>
  );
  return (
    <Section title="Waiting for" actions={<CancelWaitingRun runId={runId} />}>
      <Notice tone="warn" action={review}>
        {stage === null
          ? `The run is waiting for the outcome of ${counted(waitingFor?.writes.length ?? 1, "write")}, and then goes on by itself.`
          : `The run is waiting for the model to finish the stage ${stage}.`}
        {waited.some(({ status }) => status === "unknown") &&
          " A write whose outcome is unknown must be settled first."}
      </Notice>
      {waited.length > 0 && <WriteRows writes={waited} />}
    </Section>
  );
}

export const WriteRows = ({ writes }: { writes: Run["writes"] }) => (
  <ul className="card divide-y divide-line overflow-hidden">
    {writes.map((write) => (
      <WriteRow key={write.writeId} write={write} inRun />
    ))}
  </ul>
);
