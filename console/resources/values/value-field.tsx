// Fields for a value that may have no schema, or that may hold bindings where its schema wants a number or a list.
import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toFormSchema } from "../../forms/schema.ts";
import { asArray, asObject, isNumber, isObject, type JsonObject } from "../../json.ts";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import { Disclosure } from "../../ui/values.tsx";
import { keysOf, oneOf } from "../../ui/words.ts";
import { keyed } from "../keyed.ts";
import { BindingPicker } from "./bindings.tsx";
import { LeafField } from "./leaf-field.tsx";

const MAX_OPTIONAL_SHOWN = 4;
const KINDS = {
  string: "Text",
  number: "Number",
  boolean: "True or false",
  object: "Fields",
  array: "List",
  null: "Null",
};
const BLANKS = { string: "", number: 0, boolean: true, object: {}, array: [], null: null };

const kindOf = (value: unknown) =>
  oneOf(
    keysOf(KINDS),
    value === null ? "null" : Array.isArray(value) ? "array" : isNumber(value) ? "number" : typeof value,
  );

interface Editing {
  name: string;
  source: unknown;
  defs: JsonObject;
  value: unknown;
  onChange: (value: unknown) => void;
}

const Remove = ({ name, onClick }: { name: string; onClick: () => void }) => (
  <Button look="quiet" aria-label={`Remove ${name}`} onClick={onClick}>
    <Trash2 size={16} aria-hidden />
  </Button>
);

function NewField({ within, taken, add }: { within: string; taken: string[]; add: (name: string) => void }) {
  const [name, setName] = useState("");
  const usable = name.trim() !== "" && !taken.includes(name.trim());
  function submit() {
    if (!usable) return;
    add(name.trim());
    setName("");
  }
  return (
    <div className="flex max-w-sm gap-2">
      <input
        className="control font-mono"
        aria-label={`New field in ${within}`}
        placeholder="Name"
        value={name}
        onChange={({ target }) => setName(target.value)}
        onKeyDown={({ key }) => key === "Enter" && submit()}
      />
      <Button disabled={!usable} onClick={submit}>
        Add a field
      </Button>
    </div>
  );
}

export function Fields({ name, source, defs, value, onChange }: Editing) {
  const { properties, required } = toFormSchema(source, defs);
  const object = asObject(value);
  const [givenAtFirst] = useState(Object.keys(object));
  const declared = Object.keys(properties);
  const others = Object.keys(object).filter((key) => !declared.includes(key) && object[key] !== undefined);
  const set = (key: string, next: unknown) => onChange({ ...object, [key]: next });
  const field = (key: string) => (
    <ValueField
      key={key}
      name={key}
      source={properties[key]}
      defs={defs}
      optional={declared.includes(key) && !required.includes(key)}
      value={object[key]}
      onChange={(next) => set(key, next === undefined && others.includes(key) ? "" : next)}
      beside={others.includes(key) && <Remove name={key} onClick={() => set(key, undefined)} />}
    />
  );
  const optional = declared.filter((key) => !required.includes(key) && !givenAtFirst.includes(key));
  const folded = optional.length > MAX_OPTIONAL_SHOWN ? optional : [];
  return (
    <>
      {[...declared.filter((key) => !folded.includes(key)), ...others].map(field)}
      {folded.length > 0 && <Disclosure title={`${folded.length} optional fields`}>{folded.map(field)}</Disclosure>}
      {declared.length === 0 && <NewField within={name} taken={others} add={(key) => set(key, "")} />}
    </>
  );
}

function Items({ name, source, defs, value, onChange }: Editing) {
  const items = asArray(value);
  const [rows, setRows] = useState(() => items.map(keyed));
  function splice(index: number, count: number, ...added: unknown[]) {
    setRows(rows.toSpliced(index, count, ...added.map(keyed)));
    onChange(items.toSpliced(index, count, ...added));
  }
  return (
    <>
      {rows.map(({ key }, index) => (
        <ValueField
          key={key}
          name={`${name} ${index + 1}`}
          source={toFormSchema(source, defs).items}
          defs={defs}
          value={items[index]}
          onChange={(next) => onChange(items.with(index, next))}
          beside={<Remove name={`${name} ${index + 1}`} onClick={() => splice(index, 1)} />}
        />
      ))}
      <Button onClick={() => splice(items.length, 0, undefined)}>Add an item</Button>
    </>
  );
}

export function ValueField({
  optional = false,
  beside,
  ...editing
}: Editing & { optional?: boolean; beside?: ReactNode }) {
  const { name, source, defs, value, onChange } = editing;
  const schema = toFormSchema(source, defs);
  const [chosen, choose] = useState(kindOf(value) ?? "string");
  const type = schema.type ?? chosen;
  const nests = type === "object" || type === "array";
  const Inner = Array.isArray(value) ? Items : isObject(value) && Fields;
  const leaf = { ...schema, type, choices: type === "boolean" ? [true, false] : schema.choices };
  return (
    <div className="min-w-0 space-y-2">
      <div className="flex flex-wrap items-start gap-x-2 gap-y-1">
        <span className="w-full shrink-0 wrap-anywhere sm:w-36 sm:pt-1.5">
          <code>{name}</code> {optional && <span className="text-xs text-muted">optional</span>}
        </span>
        {schema.type === undefined && schema.choices.length === 0 && (
          <Select
            aria-label={`Kind of ${name}`}
            className="w-auto"
            options={KINDS}
            value={chosen}
            onChange={(kind) => {
              choose(kind);
              onChange(BLANKS[kind]);
            }}
          />
        )}
        {nests && value == null && (
          <>
            <Button aria-label={`Fill in ${name}`} onClick={() => onChange(BLANKS[type])}>
              Fill in
            </Button>
            <BindingPicker name={name} onPick={onChange} />
          </>
        )}
        {!Inner && type !== "null" && !(nests && value == null) && (
          <LeafField key={type} name={name} schema={leaf} value={value} onChange={onChange} />
        )}
        {beside || (Inner && schema.type && <Remove name={name} onClick={() => onChange(undefined)} />)}
      </div>
      {schema.hint && <p className="text-xs text-muted wrap-anywhere sm:pl-38">{schema.hint}</p>}
      {Inner && (
        <fieldset aria-label={name} className="min-w-0 space-y-2 border-l-2 border-line pl-3">
          <Inner {...editing} />
        </fieldset>
      )}
    </div>
  );
}
