import { type ReactNode, useState } from "react";
import type { JsonNumber } from "../json.ts";
import { TextField } from "./fields.tsx";
import { type NumberRules, readNumber } from "./number-text.ts";

interface NumberFieldProps extends NumberRules {
  label: ReactNode;
  hint?: ReactNode;
  /** The form receives the number under this name in JSON notation, or an empty string. */
  name?: string;
  required?: boolean;
  placeholder?: string | undefined;
  defaultValue?: number | string | null | undefined;
  /** Text that is not a number is passed on unchanged, so that it is never mistaken for an empty field. */
  onChange?: (value: JsonNumber | string | undefined) => void;
}

/** A text field for a number. The browser's own number field is not used, because it turns a typed 12,50 into 1250. */
export function NumberField({ name, whole, min, max, defaultValue, onChange, ...rest }: NumberFieldProps) {
  const [text, setText] = useState(String(defaultValue ?? ""));
  const { value, problem } = readNumber(text, { whole, min, max });
  function edit(typed: string) {
    // A required field would accept spaces as a value, so they are cleared.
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
