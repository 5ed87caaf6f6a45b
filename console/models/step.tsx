import { Check, Clock, X } from "lucide-react";
import type { Outputs } from "../api.ts";
import { Spinner } from "../ui/button.tsx";
import { CodeBlock } from "../ui/values.tsx";

type Entry = NonNullable<Outputs["runs"]["get"]["transcript"]>[number];

const MARKS = {
  running: <Spinner />,
  waiting: <Clock size={16} className="shrink-0" aria-hidden />,
  succeeded: <Check size={16} className="shrink-0 text-good" aria-hidden />,
  failed: <X size={16} className="shrink-0 text-bad" aria-hidden />,
};

/** Shows one tool call by a model. It expands to show the input and the result. */
export const Step = ({ of: { title, status, input, result } }: { of: Extract<Entry, { kind: "step" }> }) => (
  <details className="text-muted">
    <summary className="flex gap-2 py-0.5 hover:text-ink">
      <span className="pt-0.5">{MARKS[status]}</span>
      <span className="min-w-0 wrap-anywhere">
        {title}
        <span className="sr-only">, {status}</span>
        {status === "failed" && <span className="block text-xs text-bad">Failed: {result}</span>}
      </span>
    </summary>
    <div className="mt-1 space-y-1 pl-6 text-xs text-ink">
      <CodeBlock text={JSON.stringify(input ?? {}, null, 2)} />
      {status === "succeeded" && result && <CodeBlock text={result} />}
    </div>
  </details>
);
