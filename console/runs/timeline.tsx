import { useState } from "react";
import type { Outputs } from "../api.ts";
import { inWords, Status } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { type Step, stepLabel, toSteps } from "./steps.ts";
import { duration } from "./wording.ts";

const STEPS_AT_FIRST = 200;
const BARS: Record<string, string> = {
  failed: "bg-bad",
  refused: "bg-bad",
  pending: "bg-warn",
  waiting: "bg-warn",
  finished: "bg-edge",
  resumed: "bg-edge",
  stopped: "bg-edge",
};
const SHOWN_AS: Record<string, string> = { pending: "held", running: "resumed" };

function StepRow({ step: { entry, start, ms }, from, span }: { step: Step; from: number; span: number }) {
  const { function: through, message, code } = entry.detail;
  const share = (part: number) => `${Math.min(100, Math.max(0, (100 * part) / span))}%`;
  return (
    <li className="grid items-center gap-x-4 gap-y-1 py-1.5 md:grid-cols-[minmax(0,1fr)_10rem_minmax(0,1fr)]">
      <div className={through ? "border-l-2 border-line pl-3" : ""}>
        {entry.kind === "call" ? <code>{entry.subject}</code> : stepLabel(entry)}
        {typeof through === "string" && (
          <p className="text-xs text-muted">
            through <code>functions.{through}</code>
          </p>
        )}
        {typeof code === "string" && (
          <p className="text-xs text-bad wrap-anywhere">{typeof message === "string" ? message : inWords(code)}</p>
        )}
      </div>
      <div className="flex items-baseline justify-between gap-2">
        <Status of={SHOWN_AS[entry.outcome] ?? entry.outcome} />
        <span className="text-xs text-muted tabular-nums">{ms !== null && duration(ms)}</span>
      </div>
      <div aria-hidden className="flex h-2 rounded-full bg-sunken">
        <div style={{ width: share(start - from) }} />
        <div
          className={`min-w-1 shrink-0 rounded-full ${BARS[entry.outcome] ?? (ms === null ? "bg-edge" : "bg-accent")}`}
          style={{ width: share(ms ?? 0) }}
        />
      </div>
    </li>
  );
}

export function Timeline({ run }: { run: Outputs["runs"]["get"] }) {
  const [all, setAll] = useState(false);
  const steps = toSteps(run);
  if (steps.length === 0) return <p className="text-muted">This run has made no calls.</p>;
  const from = Date.parse(run.createdAt);
  const span = Math.max(1, ...steps.map(({ start, ms }) => start + (ms ?? 0) - from));
  const shown = all ? steps : steps.slice(0, STEPS_AT_FIRST);
  const stages = Map.groupBy(shown, ({ stage }) => stage);
  return (
    <>
      <ol className="divide-y divide-line">
        {[...stages].map(([stage, inStage]) => (
          <li key={stage} className="py-2 first:pt-0 last:pb-0">
            {stage && (
              <h3 className="font-medium">
                <span className="text-muted">Stage</span> <code>{stage}</code>
              </h3>
            )}
            <ol>
              {inStage
                .toSorted((a, b) => a.start - b.start)
                .map((step) => (
                  <StepRow key={step.entry.id} step={step} from={from} span={span} />
                ))}
            </ol>
          </li>
        ))}
      </ol>
      <p className="text-right text-xs text-muted">The full width is {duration(span)}.</p>
      {shown.length < steps.length && <Button onClick={() => setAll(true)}>Show all {steps.length} steps</Button>}
    </>
  );
}
