import { useId, useRef, useState } from "react";
import type { FormSchema } from "../../forms/schema.ts";
import { exactNumber } from "../../json.ts";
import { BindingPicker } from "./bindings.tsx";

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

interface LeafProps {
  name: string;
  schema: Pick<FormSchema, "type" | "choices" | "example">;
  value: unknown;
  /** Left empty, it gives nothing. */
  onChange: (value: unknown) => void;
}

/** One text, number or choice, or a binding in its place. */
export function LeafField({ name, schema: { type, choices, example }, value, onChange }: LeafProps) {
  const [text, setText] = useState(value === undefined ? "" : String(value));
  const area = useRef<HTMLTextAreaElement>(null);
  const list = useId();
  const isNumber = type === "number" || type === "integer";
  function write(next: string) {
    const choice = choices.find((each) => String(each) === next);
    setText(next);
    if (choice !== undefined) onChange(choice);
    else onChange(isNumber && NUMBER.test(next) ? exactNumber(next) : next || undefined);
  }
  const common = { "aria-label": name, placeholder: example, value: text, spellCheck: false };
  const literal = isNumber ? "-?\\d+(\\.\\d+)?([eE][+\\-]?\\d+)?" : type === "boolean" ? "true|false" : ".*";
  return (
    <div className="flex min-w-0 flex-1 basis-48 items-start gap-2">
      {type === "string" && choices.length === 0 ? (
        <textarea
          {...common}
          ref={area}
          rows={1}
          className="control field-sizing-content resize-none"
          onChange={({ target }) => write(target.value)}
        />
      ) : (
        <input
          {...common}
          className="control"
          list={list}
          pattern={`${literal}|\\{\\{.*\\}\\}`}
          title={isNumber ? "A number such as 1234.5" : choices.join(" or ")}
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
          const replaces = !current || /^\{\{[^{}]*\}\}$/.test(text);
          write(
            replaces ? binding : text.slice(0, current.selectionStart) + binding + text.slice(current.selectionEnd),
          );
        }}
      />
    </div>
  );
}
