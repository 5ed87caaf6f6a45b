import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useId, useRef, useState } from "react";
import { Button, type ButtonLook } from "./button.tsx";
import { FieldProblem, validityProps } from "./field-problem.tsx";
import { Problem } from "./notice.tsx";
import { useUrlState } from "./url-state.ts";
import { keysOf, oneOf } from "./words.ts";

interface Labelled {
  label: ReactNode;
  hint?: ReactNode;
}

interface Checked extends Labelled {
  /** What is wrong with the field's text. The message is shown, and the form cannot be submitted. */
  problem?: string | undefined;
}

function Field({
  label,
  hint,
  problem,
  children,
}: Checked & { children: (ids: { id: string; "aria-describedby"?: string }) => ReactNode }) {
  const id = useId();
  const describedBy = [problem && `${id}-problem`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return (
    <div className="min-w-0 flex-1 space-y-1">
      <label htmlFor={id} className="block font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": describedBy || undefined })}
      <FieldProblem id={`${id}-problem`} problem={problem} />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted wrap-anywhere">
          {hint}
        </p>
      )}
    </div>
  );
}

export const TextField = ({ label, hint, problem, ...rest }: Checked & ComponentProps<"input">) => (
  <Field label={label} hint={hint} problem={problem}>
    {(ids) => (
      <input
        className="control"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        {...ids}
        {...validityProps(problem)}
        {...rest}
      />
    )}
  </Field>
);

/** The props for a field whose value must be a JavaScript identifier. */
export const NAME_FIELD = { required: true, pattern: "[A-Za-z_$][\\w$]*", title: "Letters and digits, with no spaces" };

export const TextArea = ({ label, hint, problem, className = "", ...rest }: Checked & ComponentProps<"textarea">) => (
  <Field label={label} hint={hint} problem={problem}>
    {(ids) => (
      <textarea
        className={`control block field-sizing-content ${className}`}
        {...ids}
        {...validityProps(problem)}
        {...rest}
      />
    )}
  </Field>
);

interface Choice<Key extends string> {
  options: Record<Key, string>;
  value: Key | undefined;
  onChange: (value: Key) => void;
}

export function Select<Key extends string>({
  options,
  onChange,
  className = "",
  ...rest
}: Choice<Key> & Omit<ComponentProps<"select">, "onChange" | "value">) {
  const keys = keysOf(options);
  const pick = (text: string) => {
    const key = oneOf(keys, text);
    if (key !== undefined) onChange(key);
  };
  return (
    <select className={`control ${className}`} onChange={(event) => pick(event.target.value)} {...rest}>
      {keys.map((key) => (
        <option key={key} value={key}>
          {options[key]}
        </option>
      ))}
    </select>
  );
}

export const SelectField = <Key extends string>({
  label,
  hint,
  ...rest
}: Labelled & Choice<Key> & { required?: boolean }) => (
  <Field label={label} hint={hint}>
    {(ids) => <Select {...ids} {...rest} />}
  </Field>
);

export function Radios<Key extends string>({ label, options, value, onChange }: Choice<Key> & { label: string }) {
  const name = useId();
  return (
    <fieldset>
      <legend className="mb-1 font-medium">{label}</legend>
      {keysOf(options).map((key) => (
        <label key={key} className="flex items-start gap-2 py-1">
          <input
            type="radio"
            className="mt-0.5 size-4 shrink-0"
            name={name}
            required
            checked={key === value}
            onChange={() => onChange(key)}
          />
          {options[key]}
        </label>
      ))}
    </fieldset>
  );
}

const TYPING_PAUSE_MS = 200;

/** A search field that writes its text to the URL parameter `name` once typing pauses. */
export function SearchBox({ name, label }: { name: string; label: string }) {
  const [applied, apply] = useUrlState(name);
  const [typed, setTyped] = useState(applied);
  const sent = useRef(applied);
  const settle = useEffectEvent((text: string) => {
    sent.current = text;
    if (text !== applied) apply(text);
  });
  // A link can change the URL too. When the URL only echoes this field's own text, it must not undo what was typed
  // since.
  useEffect(() => {
    if (applied !== sent.current) setTyped(applied);
  }, [applied]);
  useEffect(() => {
    const timer = setTimeout(() => settle(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <input
      type="search"
      className="control flex-1 basis-48"
      aria-label={label}
      placeholder={label}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}

/** Reads a submitted form: `field(name)` returns the first value with that name, and `field.all(name)` returns all. */
export type FormValues = ((name: string) => string) & { all: (name: string) => string[] };

interface FormProps {
  /** For a long form in a dialog. It stays in view with the buttons while the rest scrolls. */
  summary?: ReactNode;
  onSubmit: (field: FormValues) => void;
  state: { isPending: boolean; error: Error | null };
  submit: string;
  look?: ButtonLook;
  /** Disables the submit button. */
  disabled?: boolean;
  beside?: ReactNode;
  children?: ReactNode;
}

export function Form({ onSubmit, state, submit, look = "primary", disabled, beside, summary, children }: FormProps) {
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        const all = (name: string) => data.getAll(name).map(String);
        onSubmit(Object.assign((name: string) => all(name)[0] ?? "", { all }));
      }}
    >
      {children}
      <div className={summary ? "sticky bottom-0 space-y-2 border-t border-line bg-surface py-3" : "space-y-4"}>
        {summary}
        <Problem error={state.error} />
        <div className="flex flex-wrap items-center gap-2">
          <Button type="submit" look={look} disabled={disabled} busy={state.isPending}>
            {submit}
          </Button>
          {beside}
        </div>
      </div>
    </form>
  );
}
