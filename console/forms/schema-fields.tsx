// A form made from a JSON Schema. A field left empty is left out of the value.
import { type ReactNode, useState } from "react";
import { asArray, asObject, type JsonObject } from "../json.ts";
import { Button } from "../ui/button.tsx";
import { SelectField, TextArea, TextField } from "../ui/fields.tsx";
import { NumberField } from "../ui/number-field.tsx";
import { problemWithAmount } from "../ui/number-text.ts";
import { Disclosure } from "../ui/values.tsx";
import { FileField } from "./file-field.tsx";
import { JsonField } from "./json-field.tsx";
import { type FormSchema, hasFields, toFormSchema } from "./schema.ts";

const MAX_OPTIONAL_SHOWN = 4;

interface Editing {
  defs: JsonObject;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** Display options for an object's own fields. They do not apply to nested fields. */
interface Look {
  /**
   * Labels each field with its schema's title. An operation's input does not use this, so that it shows the names that
   * are sent.
   */
  titled?: boolean;
  /** Uses one-line text fields, in which Enter submits the form. */
  oneLine?: boolean;
}

function Group({
  legend,
  onRemove,
  children,
}: {
  legend: ReactNode;
  onRemove?: (() => void) | undefined;
  children: ReactNode;
}) {
  return (
    <fieldset className="min-w-0 flex-1 space-y-3 rounded-md border border-line p-3 pt-1">
      <legend className="px-1 font-medium">{legend}</legend>
      {children}
      {onRemove && (
        <Button look="quiet" onClick={onRemove}>
          Leave out
        </Button>
      )}
    </fieldset>
  );
}

/** Renders a field for each property of an object. With `whole`, the optional fields are never collapsed. */
export function ObjectFields({
  schema,
  defs,
  value,
  onChange,
  whole = false,
  ...look
}: Editing & Look & { schema: FormSchema; whole?: boolean }) {
  const object = asObject(value);
  const field = (name: string) => (
    <SchemaField
      key={name}
      {...look}
      name={name}
      source={schema.properties[name]}
      required={schema.required.includes(name)}
      defs={defs}
      value={object[name]}
      onChange={(next) => onChange({ ...object, [name]: next })}
    />
  );
  const names = Object.keys(schema.properties);
  const comesFirst = (name: string) => schema.required.includes(name) || name === "body";
  const optional = names.filter((name) => !comesFirst(name));
  const [startsOpen] = useState(() => optional.some((name) => object[name] !== undefined));
  return (
    <>
      {names.filter(comesFirst).map(field)}
      {!whole && optional.length > MAX_OPTIONAL_SHOWN ? (
        <Disclosure title={`${optional.length} optional fields`} open={startsOpen}>
          {optional.map(field)}
        </Disclosure>
      ) : (
        optional.map(field)
      )}
    </>
  );
}

function ListFields({ name, schema, defs, value, onChange }: Editing & { name: string; schema: FormSchema }) {
  const items = asArray(value);
  // Fields keep their text in their own state, so each row needs a key that stays the same when an earlier row is
  // removed.
  const [keys, setKeys] = useState(() => items.map((_item, index) => index));
  return (
    <>
      {keys.map((key, index) => (
        <div key={key} className="flex items-end gap-2">
          <SchemaField
            name={`${name} ${index + 1}`}
            source={schema.items}
            required
            defs={defs}
            value={items[index]}
            onChange={(next) => onChange(items.with(index, next))}
          />
          <Button
            look="quiet"
            onClick={() => {
              setKeys(keys.toSpliced(index, 1));
              onChange(items.toSpliced(index, 1));
            }}
          >
            Remove
          </Button>
        </div>
      ))}
      <Button
        onClick={() => {
          setKeys([...keys, (keys.at(-1) ?? 0) + 1]);
          onChange([...items, initialValue(toFormSchema(schema.items, defs), defs)]);
        }}
      >
        Add an item
      </Button>
    </>
  );
}

/**
 * Returns a form's starting value, in which the required lists and objects are present but empty. `depth` stops the
 * recursion for a schema that requires itself.
 */
export function initialValue(schema: FormSchema, defs: JsonObject, depth = 4): unknown {
  if (!hasFields(schema) || depth === 0) return undefined;
  if (schema.type === "array") return [];
  const opens = Object.keys(schema.properties).filter((name) => schema.required.includes(name));
  return Object.fromEntries(
    opens.map((name) => [name, initialValue(toFormSchema(schema.properties[name], defs), defs, depth - 1)]),
  );
}

function SchemaField({
  name,
  source,
  required,
  titled,
  oneLine,
  ...editing
}: Editing & Look & { name: string; source: unknown; required: boolean }) {
  const { defs, value, onChange } = editing;
  const schema = toFormSchema(source, defs);
  const label = (
    <>
      {(titled && schema.title) || <code>{name}</code>}{" "}
      {!required && <span className="font-normal text-muted">optional</span>}
    </>
  );
  const common = { label, hint: schema.hint, required };
  const typed = { ...common, placeholder: schema.example, defaultValue: value === undefined ? "" : String(value) };

  if (schema.type === "file")
    return <FileField {...common} name={name} takesText={schema.takesText} value={value} onChange={onChange} />;
  if (hasFields(schema)) {
    if (value === undefined)
      return (
        <div>
          <Button onClick={() => onChange(initialValue(schema, defs))}>
            Add <code>{name}</code>
          </Button>
        </div>
      );
    return (
      <Group legend={label} onRemove={required ? undefined : () => onChange(undefined)}>
        {schema.type === "array" ? (
          <ListFields name={name} schema={schema} {...editing} />
        ) : (
          <ObjectFields schema={schema} {...editing} />
        )}
      </Group>
    );
  }
  if (schema.choices.length > 0) {
    const options = {
      "": "—",
      ...Object.fromEntries(schema.choices.map((choice, index) => [`#${index}`, String(choice)])),
    };
    const chosen = schema.choices.indexOf(value);
    return (
      <SelectField<string>
        {...common}
        options={options}
        value={chosen < 0 ? "" : `#${chosen}`}
        onChange={(key) => onChange(key ? schema.choices[Number(key.slice(1))] : undefined)}
      />
    );
  }
  if (schema.type === "integer" || schema.type === "number")
    return <NumberField {...typed} whole={schema.type === "integer"} onChange={onChange} />;
  const text = { ...typed, problem: problemWithAmount(typed.defaultValue, schema.pattern) };
  if (schema.type === "string" && oneLine)
    return <TextField {...text} onChange={({ target }) => onChange(target.value || undefined)} />;
  if (schema.type === "string")
    return (
      <TextArea
        {...text}
        rows={1}
        className="resize-none"
        onChange={({ target }) => onChange(target.value || undefined)}
      />
    );
  return <JsonField {...common} value={value} onChange={onChange} orText />;
}
