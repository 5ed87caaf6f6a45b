// No form overwrites a change that it has not seen. A form sends only the fields that the person changed, together with
// the values that the person saw in them. If one of those values has changed since, the server refuses the save and the
// form shows the change.
import { type ReactNode, useState } from "react";
import { asObject, isObject, listLeaves, sortedJson } from "../json.ts";
import { Button, type ButtonLook } from "./button.tsx";
import { AskForm, DialogButton } from "./dialog.tsx";
import { Difference } from "./difference.tsx";
import type { FormValues } from "./fields.tsx";
import { Notice } from "./notice.tsx";
import { keysOf } from "./words.ts";

export const isSame = (a: unknown, b: unknown): boolean => sortedJson(a ?? null) === sortedJson(b ?? null);

const toDiffText = (value: unknown, explanations: Explanations): string =>
  isObject(value)
    ? listLeaves(value)
        .filter(([path]) => !Object.hasOwn(explanations, path))
        .map(([path, leaf]) => `${path}: ${JSON.stringify(leaf ?? null)}`)
        .join("\n")
    : String(value);

/**
 * Reports somebody else's change. Overwriting that change takes a separate button, so a double press on Save cannot do
 * it.
 */
export function ChangedMeanwhile({ onKeep, children }: { onKeep: () => void; children: ReactNode }) {
  return (
    <div className="space-y-2">
      <Notice tone="warn" action={<Button onClick={onKeep}>Keep my changes</Button>}>
        Someone changed this while you were editing, as shown below. To overwrite their change, choose Keep my changes
        and then save.
      </Notice>
      {children}
    </div>
  );
}

/** By field name, the sentence to show when a field changes whose value means nothing to a person, such as a counter. */
type Explanations = Record<string, string>;

interface ChangedValueProps {
  seen: unknown;
  current: unknown;
  explanations?: Explanations;
  onKeep: () => void;
}

/** Shows how a stored value has changed since the person saw it, if it has. */
export function ChangedValue({ seen, current, explanations = {}, onKeep }: ChangedValueProps) {
  if (isSame(seen, current)) return null;
  const [before = "", after = ""] = [seen, current].map((value) => toDiffText(value, explanations));
  const explained = Object.keys(explanations).filter((key) => !isSame(asObject(seen)[key], asObject(current)[key]));
  return (
    <ChangedMeanwhile onKeep={onKeep}>
      {explained.map((key) => (
        <p key={key}>{explanations[key]}</p>
      ))}
      {before !== after && <Difference before={before} after={after} />}
    </ChangedMeanwhile>
  );
}

/** Returns a copy of an object that has only the given keys. */
export function pick<Values extends object, Key extends keyof Values>(
  values: Values,
  keys: Key[],
): NoInfer<Pick<Values, Key>> {
  const picked = { ...values };
  for (const key in picked) if (!keys.some((wanted: keyof Values) => wanted === key)) delete picked[key];
  return picked;
}

/**
 * Tracks an edit of stored values. `current` has the stored values of the form's fields, and may change at any render.
 */
export function useEdit<Values extends Record<string, unknown>>(current: Values, explanations?: Explanations) {
  const [opened] = useState(current);
  const [seen, setSeen] = useState(current);
  return {
    /** The values that the form starts with. */
    opened,
    /** The stored values that the person has seen. */
    seen,
    /** Returns the fields of `next` that the person changed, and in `seen` the values that they would replace. */
    changes<Next extends Partial<Record<keyof Values & string, unknown>>>(next: Next) {
      const changed = keysOf<keyof Values & string>(opened).filter(
        (key) => key in next && !isSame(next[key], opened[key]),
      );
      const sent: Partial<Pick<Next, keyof Values & string>> = pick(next, changed);
      const replaced: Partial<Pick<Values, keyof Values & string>> = pick(seen, changed);
      return { ...sent, seen: replaced };
    },
    /** Records the values that were just saved, for a form that stays open afterwards. */
    saved: setSeen,
    notice: <ChangedValue seen={seen} current={current} explanations={explanations} onKeep={() => setSeen(current)} />,
  };
}

interface EditFormProps<Values extends Record<string, unknown>> {
  current: Values;
  explanations?: Explanations;
  submit?: string;
  save: (field: FormValues, edit: ReturnType<typeof useEdit<Values>>) => Promise<unknown>;
  /** Renders the fields, given the values that they start with. */
  children: (opened: Values) => ReactNode;
}

/** A dialog's form that edits stored values with uncontrolled fields. */
export function EditForm<Values extends Record<string, unknown>>(props: EditFormProps<Values> & { close: () => void }) {
  const { current, explanations, submit = "Save", save, close, children } = props;
  const edit = useEdit(current, explanations);
  return (
    <AskForm submit={submit} close={close} run={(field) => save(field, edit)}>
      {children(edit.opened)}
      {edit.notice}
    </AskForm>
  );
}

/** A button that opens an `EditForm`. */
export const Edit = <Values extends Record<string, unknown>>({
  label,
  title,
  buttonLook,
  startsOpen,
  ...form
}: EditFormProps<Values> & { label: string; title: string; buttonLook?: ButtonLook; startsOpen?: boolean }) => (
  <DialogButton label={label} title={title} look={buttonLook} startsOpen={startsOpen}>
    {(close) => <EditForm {...form} close={close} />}
  </DialogButton>
);
