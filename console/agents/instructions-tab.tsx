import type { ComponentProps } from "react";
import type { Agent } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { TextArea } from "../ui/fields.tsx";
import { CodeBlock } from "../ui/values.tsx";
import { saveAgent } from "./save.ts";
import { TextForm } from "./text-form.tsx";

export const InstructionsField = (props: ComponentProps<"textarea">) => (
  <TextArea
    label="Instructions"
    name="instructions"
    className="min-h-32"
    hint="Optional. The agent reads these when it calls guide."
    {...props}
  />
);

export function InstructionsTab({ agent }: { agent: Agent }) {
  const { org, may } = useOrg();
  if (!may("configure")) return <CodeBlock text={agent.instructions || "(none)"} />;
  return (
    <TextForm
      saved={agent.instructions}
      submit="Save as a draft"
      save={(instructions) => saveAgent(org, agent, { instructions })}
    >
      {(field) => <InstructionsField {...field} />}
    </TextForm>
  );
}
