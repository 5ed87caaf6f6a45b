import { useMutation } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { Markdown } from "../models/markdown.tsx";
import { Step } from "../models/step.tsx";
import { StepTally } from "../models/step-tally.tsx";
import { useOrg } from "../shell/org.ts";
import { Button, Spinner } from "../ui/button.tsx";
import { Section } from "../ui/layout.tsx";
import { Problem } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";

type Run = Outputs["runs"]["get"];

function Entry({ of }: { of: NonNullable<Run["transcript"]>[number] }) {
  if (of.kind === "text") return <Markdown text={of.text} />;
  if (of.kind === "step") return <Step of={of} />;
  return (
    <p className="font-medium">
      <span className="text-muted">At the stage</span> <code>{of.name}</code>
    </p>
  );
}

/** Shows the messages and tool calls of a hosted agent's model. */
export function Transcript({ run: { runId, status, transcript = [], usage } }: { run: Run }) {
  const { org, may } = useOrg();
  const cancel = useMutation(api.runs.cancel.mutationOptions());
  const running = status === "running";
  if (!running && transcript.length === 0) return null;
  return (
    <Section
      title="The model's work"
      about={usage && `${counted(usage.steps, "step")}, ${counted(usage.inputTokens + usage.outputTokens, "token")}`}
      actions={
        running &&
        may("call") && (
          <Button look="danger" busy={cancel.isPending} onClick={() => cancel.mutate({ org, runId })}>
            Cancel the run
          </Button>
        )
      }
    >
      <Problem error={cancel.error} />
      <div className="space-y-2">
        {transcript.map((entry, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: entries have no ids, and keep their order
          <Entry key={index} of={entry} />
        ))}
        {!running && <StepTally steps={transcript.filter((entry) => entry.kind === "step")} />}
        {running && (
          <p role="status" className="flex items-center gap-2 text-muted">
            <Spinner /> Working…
          </p>
        )}
      </div>
    </Section>
  );
}
