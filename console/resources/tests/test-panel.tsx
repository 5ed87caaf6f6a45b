import { useRef } from "react";
import type { Outputs } from "../../api.ts";
import { asObject, type JsonObject, sortedJson } from "../../json.ts";
import { useOrg } from "../../shell/org.ts";
import { Button } from "../../ui/button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { Section } from "../../ui/layout.tsx";
import { type Keyed, keyed, replaceRow } from "../keyed.ts";
import { isWrite } from "../signatures.ts";
import { ValueEditor } from "../values/value-editor.tsx";
import { TestResults } from "./results.tsx";
import { RunTests, TESTS_ABOUT, type Tests } from "./run-tests.tsx";
import { SuppliedOutputs } from "./stand-ins.tsx";

export type Test = Outputs["functions"]["get"]["tests"][number];

interface TestSubject {
  inputSchema: JsonObject;
  /** The operations and functions that the saved version calls. */
  held: Outputs["functions"]["get"]["operations"];
  /** The names of a script's stages that a model performs. */
  modelStages?: string[];
}

interface TestFieldsProps extends TestSubject {
  test: Test;
  lastResult: Outputs["functions"]["test"]["results"][number] | undefined;
  onChange: (test: Test) => void;
}

function TestFields({ test, lastResult, onChange, inputSchema, held, modelStages = [] }: TestFieldsProps) {
  // Only a run shows which writes the functions that the version calls make.
  const writes = [
    ...held.filter(isWrite).map(({ name }) => name),
    ...(lastResult?.writes ?? []).map(({ operation }) => operation),
  ];
  const suppliedStages = Object.entries(test.outputs ?? {}).flatMap(([stage, output]) =>
    output === undefined ? [] : stage,
  );
  return (
    <>
      <ValueEditor
        label="Input"
        schema={inputSchema}
        value={test.input}
        onChange={(input) => onChange({ ...test, input: asObject(input) })}
      />
      {[...new Set([...modelStages, ...suppliedStages])].map((stage) => (
        <ValueEditor
          key={stage}
          label={`Output of ${stage}`}
          absent={`Supply the model's output at ${stage}`}
          value={test.outputs?.[stage]}
          onChange={(output) => onChange({ ...test, outputs: { ...test.outputs, [stage]: output } })}
        />
      ))}
      <SuppliedOutputs
        writes={writes}
        used={lastResult?.standIns ?? []}
        value={test.writeOutputs}
        onChange={(writeOutputs) => onChange({ ...test, writeOutputs })}
      />
      <ValueEditor
        label="Expected output"
        absent="Expect an output"
        value={test.expected}
        onChange={(expected) => onChange({ ...test, expected })}
      />
    </>
  );
}

interface TestPanelProps extends TestSubject {
  list: Keyed<Test>[];
  onChange: (list: Keyed<Test>[]) => void;
  tests: Tests;
  unsaved: boolean;
}

export function TestPanel({ list, onChange, tests, unsaved, ...subject }: TestPanelProps) {
  const editable = useOrg().may("configure");
  const results = useRef<HTMLDivElement>(null);
  // Results are matched to tests by position, so they are cleared when a test is added or removed.
  const rearrange = (next: Keyed<Test>[]) => {
    tests.reset();
    onChange(next);
  };
  // With no test of its own, a version is run once with no input.
  const ran = list.length > 0 ? list.map(({ value }) => value) : [{ input: {} }];
  function expect(index: number, test: Test, expected: unknown) {
    onChange(list.toSpliced(index, 1, keyed({ ...test, expected })));
    results.current?.focus({ preventScroll: true });
  }

  return (
    <Section title="Tests" about={`${TESTS_ABOUT} A version goes live only once its tests pass.`}>
      <fieldset disabled={!editable} className="min-w-0 space-y-3">
        {list.length === 0 && (
          <p className="text-muted">If you add no test, the version is tested by running it once with no input.</p>
        )}
        {list.map(({ key, value: test }, index) => (
          <fieldset
            key={key}
            aria-label={`Test ${index + 1}`}
            className="min-w-0 space-y-3 rounded-md border border-line p-3"
          >
            <div className="flex items-end gap-2">
              <TextField
                label="Name of the test"
                placeholder={`Test ${index + 1}`}
                value={test.name ?? ""}
                onChange={({ target }) => onChange(replaceRow(list, key, { ...test, name: target.value || undefined }))}
              />
              <Button look="quiet" onClick={() => rearrange(list.toSpliced(index, 1))}>
                Remove
              </Button>
            </div>
            <TestFields
              {...subject}
              test={test}
              lastResult={tests.data?.results[index]}
              onChange={(next) => onChange(replaceRow(list, key, next))}
            />
          </fieldset>
        ))}
      </fieldset>
      {editable && (
        <div className="flex flex-wrap justify-between gap-2">
          <Button onClick={() => rearrange([...list, keyed({ input: {} })])}>Add a test</Button>
          <RunTests tests={tests} label={unsaved ? "Save and test" : "Test"} />
        </div>
      )}
      <div ref={results} tabIndex={-1} className="space-y-3 outline-none empty:hidden">
        <TestResults
          tests={tests}
          action={({ error, output, runId }, index) => {
            const test = ran[index];
            if (!test || error || !runId || sortedJson(asObject(test).expected) === sortedJson(output)) return null;
            return <Button onClick={() => expect(index, test, output)}>Use this output as expected</Button>;
          }}
        />
      </div>
    </Section>
  );
}
