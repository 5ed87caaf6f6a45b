// What a hosted run of an agent starts with: the input of its script, or else a task for its model.
import { useQuery } from "@tanstack/react-query";
import { type ComponentProps, useState } from "react";
import { client, type Outputs } from "../api.ts";
import { asArray, asObject, isObject, type JsonObject, parseTyped } from "../json.ts";
import { ValueEditor } from "../resources/values/value-editor.tsx";
import { useOrg } from "../shell/org.ts";
import { type FormValues, TextArea } from "../ui/fields.tsx";

/** Fetches the script's live version, or its draft if none is live yet. Without a name it fetches nothing. */
export function useLiveScript(script: string | null) {
  const { org } = useOrg();
  const name = script ?? "";
  return useQuery({
    queryKey: ["live script", org, name],
    enabled: script !== null,
    async queryFn() {
      const newest = await client.scripts.get({ org, name });
      const version = newest.liveVersion ?? newest.version;
      return version === newest.version ? newest : client.scripts.get({ org, name, version });
    },
  });
}

export const hasModelStage = ({ stages }: Outputs["scripts"]["get"]) => stages.some(({ call }) => call === undefined);

export const TaskField = (props: ComponentProps<"textarea">) => (
  <TextArea
    label="Task"
    name="message"
    className="min-h-16"
    hint="If you leave this empty, the agent follows its instructions."
    {...props}
  />
);

interface InputProps {
  label: string;
  initial?: JsonObject | undefined;
}

interface InputFieldsProps extends InputProps {
  schema: JsonObject | undefined;
  /** The fields without which a run fails. */
  needed?: string[];
}

/** Fields for an input, inside a larger form. `readInput` gets the input from the submitted form. */
export function InputFields({ label, schema = {}, initial = {}, needed = [] }: InputFieldsProps) {
  const [value, setValue] = useState<unknown>(initial);
  const lacking = needed.filter((key) => asObject(value)[key] === undefined);
  return (
    <>
      <input type="hidden" name="input" value={JSON.stringify(value ?? {})} />
      <ValueEditor label={label} schema={schema} value={value} onChange={setValue} />
      {lacking.length > 0 && (
        <p className="text-xs text-warn wrap-anywhere">
          The agent's script needs <code>{lacking.join(", ")}</code>.
        </p>
      )}
    </>
  );
}

/** Fields for the input of the agent's script. For an agent without a script, they take any input. */
export function ScriptInputFields({ script, ...props }: InputProps & { script: string | null }) {
  const schema = useLiveScript(script).data?.inputSchema;
  return <InputFields {...props} schema={schema} needed={asArray(schema?.required).map(String)} />;
}

/** Returns what was entered in `InputFields`, or in a `TaskField`. */
export function readInput(field: FormValues): JsonObject {
  if (field("message").trim()) return { message: field("message") };
  const input = parseTyped(field("input") || "{}");
  if (!isObject(input)) throw new Error('The input must be an object, such as {"id": "INV-4471"}.');
  return input;
}
