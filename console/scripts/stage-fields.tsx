import { asObject } from "../json.ts";
import { AddResources } from "../resources/grants/add-resources.tsx";
import { GrantTable } from "../resources/grants/grant-table.tsx";
import type { Grant } from "../resources/grants/terms.ts";
import { isWrite, type Signature, useSignatures } from "../resources/signatures.ts";
import { BindingPicker } from "../resources/values/bindings.tsx";
import { LeafField } from "../resources/values/leaf-field.tsx";
import { ValueEditor } from "../resources/values/value-editor.tsx";
import { ClassBadge } from "../ui/badge.tsx";
import { NAME_FIELD, SelectField, TextField } from "../ui/fields.tsx";
import type { Stage } from "./scope.ts";

/** The id of the datalist that suggests operations and functions to call. */
export const CALLABLE_LIST = "callable";
const RUNS = { always: "Always", if: "Only if", unless: "Unless" };
const TEXT = { type: "string", choices: [], example: "What the model should do, and what it should return" };

interface StageProps {
  stage: Stage;
  onChange: (stage: Stage) => void;
}

function Condition({ stage, onChange }: StageProps) {
  const { when } = stage;
  const runs = when === undefined ? "always" : when.startsWith("!") ? "unless" : "if";
  const binding = when?.replace(/^!\s*/, "") ?? "";
  const set = (how: keyof typeof RUNS, text: string) =>
    onChange({ ...stage, when: how === "always" ? undefined : `${how === "unless" ? "!" : ""}${text}` });
  return (
    <div className="flex flex-wrap items-start gap-3 *:basis-40">
      <TextField
        label="Stage name"
        {...NAME_FIELD}
        value={stage.name}
        onChange={({ target }) => onChange({ ...stage, name: target.value })}
      />
      <SelectField label="It runs" options={RUNS} value={runs} onChange={(how) => set(how, binding)} />
      {runs !== "always" && (
        <div className="flex min-w-60 flex-2 items-end gap-2">
          <TextField
            label="Condition"
            required
            placeholder="{{compare.differs}}"
            value={binding}
            onChange={({ target }) => set(runs, target.value)}
          />
          <BindingPicker name="the condition" onPick={(picked) => set(runs, picked)} />
        </div>
      )}
    </div>
  );
}

function CallFields({ stage, onChange, signature }: StageProps & { signature: Signature | undefined }) {
  const { _nextPage, ...properties } = asObject(signature?.inputSchema.properties);
  return (
    <>
      <TextField
        label="Calls"
        required
        list={CALLABLE_LIST}
        placeholder="An operation or a function"
        hint={
          signature && (
            <>
              <ClassBadge of={signature} /> {signature.summary}
            </>
          )
        }
        value={stage.call}
        onChange={({ target }) => onChange({ ...stage, call: target.value })}
      />
      {stage.call && (
        <ValueEditor
          label="Input"
          schema={{ ...signature?.inputSchema, type: "object", properties }}
          value={stage.input}
          onChange={(input) => onChange({ ...stage, input })}
        />
      )}
      {isWrite(signature) && (
        <p className="text-muted">
          The script does not wait for this write, unless something binds to <code>{stage.name}.output</code>. It then
          waits there until the write is sent.
        </p>
      )}
    </>
  );
}

function ModelFields({ stage, onChange }: StageProps) {
  const { resources = [] } = stage;
  const signatures = useSignatures().data;
  const standing = signatures?.map((row) => ({ ...row, name: row.reference, status: "enabled" as const }));
  const save = (grants: Grant[]) => onChange({ ...stage, resources: grants });
  return (
    <>
      <div className="space-y-1 [&_textarea]:min-h-20">
        <p className="font-medium">Instructions</p>
        <LeafField
          name="Instructions"
          schema={TEXT}
          value={stage.instructions}
          onChange={(text) => onChange({ ...stage, instructions: String(text ?? "") })}
        />
      </div>
      <div className="flex flex-wrap items-center justify-between gap-2">
        <p>
          <span className="font-medium">Resources</span>{" "}
          <span className="text-muted">
            {resources.length > 0 ? "held at this stage only" : "none beyond the agent's own"}
          </span>
        </p>
        <AddResources held={resources} save={save} />
      </div>
      {resources.length > 0 && standing && <GrantTable grants={resources} standing={standing} save={save} />}
    </>
  );
}

export const StageFields = ({ signature, ...props }: StageProps & { signature: Signature | undefined }) => (
  <>
    <Condition {...props} />
    {props.stage.call === undefined ? <ModelFields {...props} /> : <CallFields {...props} signature={signature} />}
  </>
);
