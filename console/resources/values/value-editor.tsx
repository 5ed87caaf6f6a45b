import { useState } from "react";
import { JsonField } from "../../forms/json-field.tsx";
import { asObject, isObject, type JsonObject } from "../../json.ts";
import { Button } from "../../ui/button.tsx";
import { Fields, ValueField } from "./value-field.tsx";

interface ValueEditorProps {
  label: string;
  /** The schema of an object. Without a schema, the value can be anything. */
  schema?: JsonObject | undefined;
  /** For an optional value: the label of the button that adds it. */
  absent?: string;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** Edits a whole value. The person fills in fields, or can switch to JSON. */
export function ValueEditor({ label, schema, absent, value, onChange }: ValueEditorProps) {
  const [asJson, setAsJson] = useState(false);
  if (absent && value === undefined && !asJson)
    return (
      <div>
        <Button className="max-w-full whitespace-normal" onClick={() => onChange({})}>
          {absent}
        </Button>
      </div>
    );
  const editing = { source: schema, defs: asObject(schema?.$defs), value };
  function leaveOut() {
    setAsJson(false);
    onChange(undefined);
  }
  return (
    <fieldset aria-label={label} className="min-w-0 space-y-2">
      <div className="flex flex-wrap items-center">
        <span className="mr-auto font-medium wrap-anywhere">{label}</span>
        <Button look="quiet" onClick={() => setAsJson(!asJson)}>
          {asJson ? "Use the form" : "Edit as JSON"}
        </Button>
        {absent && (
          <Button look="quiet" onClick={leaveOut}>
            Leave out
          </Button>
        )}
      </div>
      {asJson ? (
        <JsonField label={<span className="sr-only">{label} as JSON</span>} value={value} onChange={onChange} />
      ) : schema && (value === undefined || isObject(value)) ? (
        <Fields {...editing} name={label} onChange={onChange} />
      ) : (
        <ValueField
          {...editing}
          name="value"
          onChange={(next) => onChange(next === undefined && !schema ? "" : next)}
        />
      )}
    </fieldset>
  );
}
