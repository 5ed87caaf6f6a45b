import { type ReactNode, useState } from "react";
import type { Outputs } from "../api.ts";
import { collectRemarks, Draft, type Remark, Remarks, useDraft } from "../resources/draft.tsx";
import { type Keyed, keyed, unkeyed } from "../resources/keyed.ts";
import { useTests } from "../resources/tests/run-tests.tsx";
import { TestPanel } from "../resources/tests/test-panel.tsx";
import { Bindings } from "../resources/values/bindings.tsx";
import { ValueEditor } from "../resources/values/value-editor.tsx";
import { useOrg } from "../shell/org.ts";
import { TextField } from "../ui/fields.tsx";
import { Section } from "../ui/layout.tsx";
import { listInputNames, type Script, type Stage, useScope } from "./scope.ts";
import { StageList } from "./stage-list.tsx";

interface ScriptEditorProps {
  /** Absent for a new script, which gets its tests once it is saved. */
  stored?: Outputs["scripts"]["get"];
  send: (script: Script & { baseVersion: number }) => Promise<Outputs["scripts"]["save"]>;
  hidden?: boolean;
  children?: ReactNode;
}

export function ScriptEditor({ stored, send, hidden, children }: ScriptEditorProps) {
  const { may } = useOrg();
  const [description, setDescription] = useState(stored?.description ?? "");
  const [stages, setStages] = useState(() => stored?.stages.map(keyed) ?? []);
  const [output, setOutput] = useState(stored?.output);
  const [list, setList] = useState(() => stored?.tests.map(keyed) ?? []);
  const script = { description, stages: unkeyed(stages), output, tests: unkeyed(list) };
  const scope = useScope(script);
  const draft = useDraft(script, stored?.version ?? 0, send);
  const tests = useTests("scripts", stored?.name ?? "", draft.save);

  const failures = (tests.data?.version === draft.version ? tests.data.results : []).flatMap(
    ({ name, error }): Remark[] =>
      typeof error?.data.stage === "string"
        ? [{ tone: "bad", message: `${name} failed. ${error.message}`, stage: error.data.stage }]
        : [],
  );
  // An error names its stage by the position that the stage had when it was saved, and the stage may have moved since.
  const remarks = [...collectRemarks(draft.saving.error, draft.saving.data), ...failures].map((remark) => {
    const [, place] = /^stages\.(\d+)/.exec(remark.path ?? "") ?? [];
    return { ...remark, stage: remark.stage ?? draft.saving.variables?.stages[Number(place)]?.name };
  });
  const remarksOn = ({ value }: Keyed<Stage>) => remarks.filter(({ stage }) => stage === value.name);
  const inputs = listInputNames(script);

  return (
    <Draft draft={draft} area="scripts" stored={stored} hidden={hidden}>
      <fieldset disabled={!may("configure")} className="min-w-0 space-y-4">
        {children}
        <TextField label="What it does" value={description} onChange={({ target }) => setDescription(target.value)} />
        <StageList stages={stages} onChange={setStages} scope={scope} remarksOn={remarksOn} />
        <Section title="Output" about="Unless you choose an output, the script returns the output of its last stage.">
          <Remarks of={remarks.filter(({ path }) => path === "output")} />
          <Bindings value={scope.before(stages.length)}>
            <ValueEditor label="The script gives" absent="Choose the output" value={output} onChange={setOutput} />
          </Bindings>
        </Section>
      </fieldset>
      <Remarks of={remarks.filter(({ tone, stage }) => tone === "warn" && !stage)} />
      {stored && (
        <TestPanel
          list={list}
          onChange={setList}
          tests={tests}
          unsaved={draft.unsaved}
          inputSchema={{
            properties: Object.fromEntries(inputs.map((name) => [name, {}])),
            required: stored.inputSchema.required,
          }}
          held={stored.operations}
          modelStages={script.stages.filter(({ call }) => call === undefined).map(({ name }) => name)}
        />
      )}
    </Draft>
  );
}
