import {
  Ban,
  Check,
  CircleHelp,
  Clock,
  FilePen,
  FlaskConical,
  type LucideIcon,
  Minus,
  UserRound,
  X,
} from "lucide-react";
import type { Outputs } from "../api.ts";
import { RunLink } from "../runs/run-link.tsx";
import { Spinner } from "../ui/button.tsx";
import { CodeBlock } from "../ui/values.tsx";

type Entry = NonNullable<Outputs["runs"]["get"]["transcript"]>[number];
export type StepEntry = Extract<Entry, { kind: "step" }>;

/** Only a step that did what its title says gets a tick. */
export const STEP_LOOKS: Record<StepEntry["status"], { word: string; Mark?: LucideIcon; colour?: string }> = {
  running: { word: "Running" },
  waiting: { word: "Waiting", Mark: Clock },
  succeeded: { word: "Succeeded", Mark: Check, colour: "text-good" },
  failed: { word: "Failed", Mark: X, colour: "text-bad" },
  refused: { word: "Refused", Mark: Ban, colour: "text-bad" },
  unknown: { word: "Outcome unknown", Mark: CircleHelp, colour: "text-warn" },
  interrupted: { word: "Interrupted", Mark: CircleHelp, colour: "text-warn" },
  skipped: { word: "Skipped", Mark: Minus },
  handed_over: { word: "Left to you", Mark: UserRound, colour: "text-warn" },
  held: { word: "Held", Mark: Clock, colour: "text-warn" },
  prepared: { word: "Only prepared", Mark: FlaskConical },
  drafted: { word: "Drafted", Mark: FilePen },
  tested: { word: "Only a test", Mark: FlaskConical },
};

/** Shows one tool call by a model, and how it ended. It expands to show the input and the result. */
export function Step({ of: { title, status, input, result, runId, ...step } }: { of: StepEntry }) {
  const { word, Mark, colour = "" } = STEP_LOOKS[status];
  const note = step.note ?? (status === "failed" ? result : undefined);
  return (
    <details className="text-muted">
      <summary className="flex gap-2 py-0.5 hover:text-ink">
        <span className="pt-0.5">
          {Mark ? <Mark size={16} className={`shrink-0 ${colour}`} aria-hidden /> : <Spinner />}
        </span>
        <span className="min-w-0 wrap-anywhere">
          {title}
          {note ? (
            <span className={`block text-xs ${colour}`}>
              {word}: {note}
            </span>
          ) : (
            <span className="sr-only">, {word}</span>
          )}
        </span>
      </summary>
      <div className="mt-1 space-y-1 pl-6 text-xs text-ink">
        {runId && <RunLink runId={runId}>Open the test run</RunLink>}
        <CodeBlock text={JSON.stringify(input ?? {}, null, 2)} />
        {result && result !== note && <CodeBlock text={result} />}
      </div>
    </details>
  );
}
