import { type ComponentProps, useState } from "react";
import { asObject, type JsonObject } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/fields.tsx";
import { JsonField } from "./json-field.tsx";
import { toFormSchema } from "./schema.ts";
import { initialValue, ObjectFields } from "./schema-fields.tsx";

type InputFormProps = Omit<ComponentProps<typeof Form>, "onSubmit"> & {
  schema: JsonObject;
  oneLine?: boolean;
  /** The schema is only a guide, so its fields may not fit the input. The form starts as JSON. */
  isGuide?: boolean;
  onSubmit: (input: unknown) => void;
};

/** A form for an operation's input. The person fills in fields, or can switch to JSON. */
export function InputForm({ schema: source, oneLine, isGuide = false, onSubmit, children, ...form }: InputFormProps) {
  const defs = asObject(source.$defs);
  // An Admin who tries an operation by hand needs no idempotency key and no page token.
  const { operationId: _id, _nextPage, ...properties } = asObject(source.properties);
  const schema = toFormSchema({ ...source, properties }, defs);
  const [input, setInput] = useState(() => initialValue(schema, defs) ?? {});
  const [chosen, setAsJson] = useState<boolean>();
  const asJson = chosen ?? isGuide;
  const takesInput = Object.keys(properties).length > 0;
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
