import { useMutation } from "@tanstack/react-query";
import { type Agent, api } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Form, TextArea } from "../ui/fields.tsx";
import { CodeBlock } from "../ui/values.tsx";

export const InstructionsField = ({ text }: { text?: string }) => (
  <TextArea
    label="Instructions"
    name="instructions"
    className="min-h-32"
    defaultValue={text}
    hint="Optional. The agent reads these when it calls guide."
  />
);

export function InstructionsTab({ agent: { name, version, instructions, resources } }: { agent: Agent }) {
  const { org, may } = useOrg();
  const save = useMutation(api.agents.save.mutationOptions());
  if (!may("configure")) return <CodeBlock text={instructions || "(none)"} />;
  return (
    <div className="card p-4">
      <Form
        submit="Save as a draft"
        state={save}
        onSubmit={(field) => save.mutate({ org, agent: name, resources, instructions: field("instructions") })}
      >
        <InstructionsField key={version} text={instructions} />
      </Form>
    </div>
  );
}
