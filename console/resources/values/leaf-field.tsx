import { useId, useRef, useState } from "react";
import type { FormSchema } from "../../forms/schema.ts";
import { ONLY_BINDING } from "../../json.ts";
import { FieldProblem, validityProps } from "../../ui/field-problem.tsx";
import { problemWithAmount, readNumber } from "../../ui/number-text.ts";
import { BindingPicker } from "./bindings.tsx";

interface LeafProps {
  name: string;
  schema: Pick<FormSchema, "type" | "choices" | "example"> & Partial<Pick<FormSchema, "pattern">>;
  value: unknown;
  /** Receives undefined when the field is empty. */
  onChange: (value: unknown) => void;
}

/** A field for one text, number or choice. A binding can take the place of the value. */
export function LeafField({ name, schema: { type, choices, example, pattern }, value, onChange }: LeafProps) {
  const [text, setText] = useState(value === undefined ? "" : String(value));
  const area = useRef<HTMLTextAreaElement>(null);
  const list = useId();
  const isNumber = type === "number" || type === "integer";
  const rules = { whole: type === "integer" };
  const numberProblem = () => (isNumber ? readNumber(text, rules).problem : problemWithAmount(text, pattern));
  const problem = ONLY_BINDING.test(text) ? undefined : numberProblem();
  const { ref: refuse, ...refusal } = validityProps(problem);
  function write(next: string) {
    const choice = choices.find((each) => String(each) === next);
    setText(next);
    if (choice !== undefined) onChange(choice);
    else if (isNumber) onChange(readNumber(next, rules).value ?? (next.trim() || undefined));
    else onChange(next || undefined);
  }
  const common = {
    "aria-label": name,
    placeholder: example,
    value: text,
    spellCheck: false,
    "aria-describedby": problem && `${list}-problem`,
    ...refusal,
  };
  return (
    <div className="min-w-0 flex-1 basis-48 space-y-1">
      <div className="flex items-start gap-2">
        {type === "string" && choices.length === 0 ? (
          <textarea
            {...common}
            ref={(control) => {
              area.current = control;
              refuse(control);
            }}
            rows={1}
            className="control field-sizing-content resize-none"
            onChange={({ target }) => write(target.value)}
          />
        ) : (
          <input
            {...common}
            className="control"
            list={list}
            ref={refuse}
            pattern={type === "boolean" ? "true|false|\\{\\{.*\\}\\}" : undefined}
            title={choices.join(" or ")}
            onChange={({ target }) => write(target.value)}
          />
        )}
        <datalist id={list}>
          {choices.map((choice) => (
            <option key={String(choice)} value={String(choice)} />
          ))}
        </datalist>
        <BindingPicker
          name={name}
          onPick={(binding) => {
            const { current } = area;
            const replaces = !current || ONLY_BINDING.test(text);
            write(
              replaces ? binding : text.slice(0, current.selectionStart) + binding + text.slice(current.selectionEnd),
            );
          }}
        />
      </div>
      <FieldProblem id={`${list}-problem`} problem={problem} />
    </div>
  );
}
