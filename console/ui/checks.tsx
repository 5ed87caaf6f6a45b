import type { ReactNode } from "react";

export const Check = ({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}) => (
  <label className="flex items-start gap-2 py-1">
    <input
      type="checkbox"
      className="mt-0.5 size-4 shrink-0"
      checked={checked}
      onChange={(event) => onChange(event.target.checked)}
    />
    <span className="min-w-0 wrap-anywhere">{children}</span>
  </label>
);

interface ChecksProps<Key extends string> {
  label: string;
  hint?: string;
  options: [Key, ReactNode][];
  value: Key[];
  onChange: (value: Key[]) => void;
}

/** A group of checkboxes, of which any number can be ticked. */
export function Checks<Key extends string>({ label, hint, options, value, onChange }: ChecksProps<Key>) {
  const keys = options.map(([key]) => key);
  return (
    <fieldset>
      <legend className="mb-1 font-medium">{label}</legend>
      {options.map(([key, text]) => (
        <Check
          key={key}
          checked={value.includes(key)}
          onChange={(on) => onChange(keys.filter((each) => (each === key ? on : value.includes(each))))}
        >
          {text}
        </Check>
      ))}
      {hint && <p className="text-xs text-muted">{hint}</p>}
    </fieldset>
  );
}
