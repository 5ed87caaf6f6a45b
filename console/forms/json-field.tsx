import { type ReactNode, useState } from "react";
import { parseTyped } from "../json.ts";
import { TextArea } from "../ui/fields.tsx";

interface JsonFieldProps {
  label: ReactNode;
  hint?: string;
  required?: boolean;
  value: unknown;
  onChange: (value: unknown) => void;
  /** Text that is not JSON counts as a string, unless it begins as an object or a list does. */
  orText?: boolean;
}

/** A text area for JSON. The form cannot be submitted while the text does not parse. */
export function JsonField({ value, onChange, orText = false, ...rest }: JsonFieldProps) {
  const [problem, setProblem] = useState<string>();
  function read(field: HTMLTextAreaElement) {
    const text = field.value.trim();
    setProblem(undefined);
    try {
      onChange(text === "" ? undefined : parseTyped(text));
    } catch (error) {
      if (orText && !/^[[{]/.test(text)) onChange(field.value);
      else setProblem(`This is not valid JSON. ${error}`);
    }
  }
  return (
    <TextArea
      {...rest}
      problem={problem}
      className="font-mono"
      spellCheck={false}
      defaultValue={JSON.stringify(value, null, 2)}
      onChange={(event) => read(event.target)}
    />
  );
}
