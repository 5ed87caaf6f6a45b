import { type ReactNode, useState } from "react";
import type { JsonNumber } from "../json.ts";
import { TextField } from "./fields.tsx";
import { type NumberRules, readNumber } from "./number-text.ts";

interface NumberFieldProps extends NumberRules {
  label: ReactNode;
  hint?: ReactNode;
  /** Under this name its form is given the number as JSON spells it, or empty text. */
  name?: string;
  required?: boolean;
  placeholder?: string | undefined;
  defaultValue?: number | string | null | undefined;
  /** Text that is no number is passed on as it is, so that it is never taken for an empty field. */
  onChange?: (value: JsonNumber | string | undefined) => void;
}

/** Not the browser's own number field, which drops the comma from 12,50 as it is typed and so gives 1250. */
export function NumberField({ name, whole, min, max, defaultValue, onChange, ...rest }: NumberFieldProps) {
  const [text, setText] = useState(String(defaultValue ?? ""));
  const { value, problem } = readNumber(text, { whole, min, max });
  function edit(typed: string) {
    // Spaces alone would pass for a value in a required field.
    setText(typed.trim() === "" ? "" : typed);
    const next = readNumber(typed, { whole, min, max });
    onChange?.(next.problem ? typed : next.value);
  }
  return (
    <>
      {name && <input type="hidden" name={name} value={String(value ?? "")} />}
      <TextField {...rest} problem={problem} value={text} onChange={({ target }) => edit(target.value)} />
    </>
  );
}
