import { ArrowDown, ArrowUp } from "lucide-react";
import { type Remark, Remarks } from "../resources/draft.tsx";
import { type Keyed, keyed, replaceRow } from "../resources/keyed.ts";
import { useSignatures } from "../resources/signatures.ts";
import { Bindings } from "../resources/values/bindings.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Empty } from "../ui/loaded.tsx";
import type { Stage, useScope } from "./scope.ts";
import { CALLABLE_LIST, StageFields } from "./stage-fields.tsx";

interface StageListProps {
  stages: Keyed<Stage>[];
  onChange: (stages: Keyed<Stage>[]) => void;
  scope: ReturnType<typeof useScope>;
  remarksOn: (stage: Keyed<Stage>) => Remark[];
}

export function StageList({ stages, onChange, scope, remarksOn }: StageListProps) {
  function add(rest: Omit<Stage, "name">) {
    let number = stages.length + 1;
    while (stages.some(({ value }) => value.name === `stage${number}`)) number++;
    onChange([...stages, keyed({ name: `stage${number}`, ...rest })]);
  }
  return (
    <>
      {stages.length === 0 && (
        <Empty title="No stage yet">
          In a call stage, Countersign calls one operation or function. In a model's stage, the agent follows your
          instructions and can use that stage's resources.
        </Empty>
      )}
      {stages.map((row, index) => {
        const { key, value: stage } = row;
        const without = stages.toSpliced(index, 1);
        return (
          <section key={key} aria-label={`Stage ${index + 1}`} className="card space-y-3 p-4">
            <div className="flex items-center">
              <h2 className="mr-auto font-semibold">
                Stage {index + 1} <Badge>{stage.call === undefined ? "Model" : "Call"}</Badge>
              </h2>
              <Button
                look="quiet"
                aria-label="Move up"
                disabled={index === 0}
                onClick={() => onChange(without.toSpliced(index - 1, 0, row))}
              >
                <ArrowUp size={16} aria-hidden />
              </Button>
              <Button
                look="quiet"
                aria-label="Move down"
                disabled={index === without.length}
                onClick={() => onChange(without.toSpliced(index + 1, 0, row))}
              >
                <ArrowDown size={16} aria-hidden />
              </Button>
              <Ask
                label="Remove"
                buttonLook="quiet"
                title={`Remove ${stage.name}?`}
                submit="Remove the stage"
                look="danger"
                run={async () => onChange(without)}
              >
                <p>
                  Anything that is bound to this stage's output must then be bound to something else. Saved versions
                  keep the stage.
                </p>
              </Ask>
            </div>
            <Remarks of={remarksOn(row)} />
            <Bindings value={scope.before(index)}>
              <StageFields
                stage={stage}
                signature={scope.signatureOf(stage)}
                onChange={(next) => onChange(replaceRow(stages, key, next))}
              />
            </Bindings>
          </section>
        );
      })}
      <div className="flex flex-wrap gap-2">
        <Button onClick={() => add({ call: "", input: {} })}>Add a call</Button>
        <Button onClick={() => add({ instructions: "", resources: [] })}>Add a model's stage</Button>
      </div>
      <datalist id={CALLABLE_LIST}>
        {useSignatures().data?.map(({ reference, summary }) => (
          <option key={reference} value={reference}>
            {summary}
          </option>
        ))}
      </datalist>
    </>
  );
}
