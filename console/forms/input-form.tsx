import { type ComponentProps, useState } from "react";
import { asObject, type JsonObject } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/fields.tsx";
import { fitsForm } from "./fits-form.ts";
import { JsonField } from "./json-field.tsx";
import { toFormSchema } from "./schema.ts";
import { initialValue, ObjectFields } from "./schema-fields.tsx";

type InputFormProps = Omit<ComponentProps<typeof Form>, "onSubmit"> & {
  schema: JsonObject;
  oneLine?: boolean;
  /** The schema is only a guide, so its fields may not fit the input. The form starts as JSON. */
  isGuide?: boolean;
  /** The input to begin with. If the fields could not show all of it, the form starts as JSON. */
  filled?: JsonObject | undefined;
  onSubmit: (input: unknown) => void;
};

/** A form for an operation's input. The person fills in fields, or can switch to JSON. */
export function InputForm({
  schema: source,
  oneLine,
  isGuide = false,
  filled = {},
  onSubmit,
  children,
  ...form
}: InputFormProps) {
  const defs = asObject(source.$defs);
  // An Admin who tries an operation by hand needs no idempotency key and no page token.
  const { operationId: _id, _nextPage, ...properties } = asObject(source.properties);
  const schema = toFormSchema({ ...source, properties }, defs);
  const [input, setInput] = useState<unknown>(() => ({ ...asObject(initialValue(schema, defs)), ...filled }));
  const [chosen, setAsJson] = useState<boolean>();
  const isHidden = ([key, value]: [string, unknown]) =>
    !Object.hasOwn(properties, key) || !fitsForm(value, properties[key], defs);
  const asJson = chosen ?? (isGuide || Object.entries(filled).some(isHidden));
  const takesInput = Object.keys({ ...properties, ...filled }).length > 0;
  const edit = (next: unknown) => setInput(next ?? {});

  return (
    <Form
      {...form}
      onSubmit={() => onSubmit(input)}
      beside={
        takesInput && (
          <Button look="quiet" onClick={() => setAsJson(!asJson)}>
            {asJson ? "Use the form" : "Edit as JSON"}
          </Button>
        )
      }
    >
      {!takesInput && <p className="text-muted">No input is needed.</p>}
      {asJson ? (
        <JsonField label="Input" value={input} onChange={edit} />
      ) : (
        <ObjectFields oneLine={oneLine} schema={schema} defs={defs} value={input} onChange={edit} />
      )}
      {children}
    </Form>
  );
}
