import { STEP_LOOKS, type StepEntry } from "./step.tsx";

/** Counts how the steps ended, below a model's last words, which may claim more. Says nothing if all of them succeeded. */
export function StepTally({ steps }: { steps: StepEntry[] }) {
  if (steps.every(({ status }) => status === "succeeded")) return null;
  const counts = [...Map.groupBy(steps, ({ status }) => status)].map(
    ([status, { length }]) => `${length} ${STEP_LOOKS[status].word.toLowerCase()}`,
  );
  return (
    <p className="border-t border-line pt-1 text-xs text-muted">
      <span className="font-medium">Countersign's record of these steps:</span> {counts.join(", ")}.
    </p>
  );
}
