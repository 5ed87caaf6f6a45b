import { type ComponentProps, useState } from "react";
import { asObject, type JsonObject } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { Form } from "../ui/fields.tsx";
import { JsonField } from "./json-field.tsx";
import { formSchemaOf } from "./schema.ts";
import { ObjectFields, seedOf } from "./schema-fields.tsx";

type InputFormProps = Omit<ComponentProps<typeof Form>, "onSubmit"> & {
  schema: JsonObject;
  oneLine?: boolean;
  onSubmit: (input: unknown) => void;
};

/** Asks for an operation's input: by fields, or as JSON for whoever prefers that. */
export function InputForm({ schema: source, oneLine, onSubmit, children, ...form }: InputFormProps) {
  const defs = asObject(source.$defs);
  // An admin who tries an operation by hand has no use for an id against repeats, or for a page token.
  const { operationId: _id, _nextPage, ...properties } = asObject(source.properties);
  const schema = formSchemaOf({ ...source, properties }, defs);
  const [input, setInput] = useState(() => seedOf(schema, defs) ?? {});
  const [asJson, setAsJson] = useState(false);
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
