import { Trash2 } from "lucide-react";
import { useState } from "react";
import { AuthoredForm } from "../../operations/authored.tsx";
import { Button } from "../../ui/button.tsx";
import { Radios, Select, SelectField, TextField } from "../../ui/fields.tsx";
import { Disclosure } from "../../ui/values.tsx";
import type { AuthorFormProps } from "../screens.ts";
import { acceptOf, type InputRow, PLACES, toDefinition, toInputRows } from "./author-inputs.ts";

const METHODS: Record<string, string> = {
  GET: "GET",
  POST: "POST",
  PUT: "PUT",
  PATCH: "PATCH",
  DELETE: "DELETE",
  HEAD: "HEAD",
};
const TYPES: Record<string, string> = {
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  array: "List",
  object: "Object",
};

const defaultClass = (method: string) => (method === "GET" || method === "HEAD" ? "read" : "high");

function InputFields({
  row,
  onChange,
  onRemove,
}: {
  row: InputRow;
  onChange: (row: InputRow) => void;
  onRemove: () => void;
}) {
  return (
    <div className="flex flex-wrap items-center gap-2 border-line max-sm:rounded-md max-sm:border max-sm:p-2">
      <input
        className="control flex-1 basis-24 font-mono"
        aria-label="Input name"
        placeholder="name"
        required
        value={row.name}
        onChange={({ target }) => onChange({ ...row, name: target.value })}
      />
      <Select
        aria-label="Goes in"
        className="w-auto"
        options={PLACES}
        value={row.place}
        onChange={(place) => onChange({ ...row, place })}
      />
      <Select
        aria-label="Type"
        className="w-auto"
        options={TYPES}
        value={String([row.schema.type].flat()[0])}
        onChange={(type) => onChange({ ...row, schema: { type } })}
      />
      <label className="flex flex-1 items-center gap-1 sm:flex-none">
        <input
          type="checkbox"
          className="size-4"
          checked={row.required}
          onChange={() => onChange({ ...row, required: !row.required })}
        />{" "}
        Required
      </label>
      <Button look="quiet" aria-label="Remove this input" onClick={onRemove}>
        <Trash2 size={16} aria-hidden />
      </Button>
    </div>
  );
}

export function AuthorForm(props: AuthorFormProps) {
  const { existing } = props;
  const [, firstMethod = "GET", firstPath] = /^(\w+) (.*)$/.exec(existing?.route ?? "") ?? [];
  const [method, setMethod] = useState(firstMethod);
  const [effect, setEffect] = useState<"read" | "high">(existing && existing.class !== "read" ? "high" : "read");
  const [rows, setRows] = useState(() => (existing ? toInputRows(existing) : []));
  const add = () =>
    setRows([
      ...rows,
      {
        id: (rows.at(-1)?.id ?? 0) + 1,
        name: "",
        place: defaultClass(method) === "read" ? "query" : "body",
        required: false,
        schema: { type: "string" },
      },
    ]);

  return (
    <AuthoredForm
      {...props}
      example={{ name: "getInvoice", summary: "Get an invoice" }}
      definition={(field) => ({
        method,
        path: field("path"),
        class: effect,
        ...toDefinition(rows, field("accept").trim(), existing),
        responseHeaders: field("responseHeaders").match(/[^\s,]+/g) ?? undefined,
      })}
    >
      <div className="grid grid-cols-[7rem_minmax(0,1fr)] gap-2">
        <SelectField
          label="Method"
          options={METHODS}
          value={method}
          onChange={(next) => {
            setMethod(next);
            setEffect(defaultClass(next));
          }}
        />
        <TextField
          label="Path"
          name="path"
          required
          pattern="/.*"
          defaultValue={firstPath}
          placeholder="/invoices/{id}"
          hint="Each {name} becomes an input."
        />
      </div>
      <fieldset className="space-y-2">
        <legend className="mb-1 font-medium">Other inputs</legend>
        {rows.map((row, index) => (
          <InputFields
            key={row.id}
            row={row}
            onChange={(next) => setRows(rows.with(index, next))}
            onRemove={() => setRows(rows.toSpliced(index, 1))}
          />
        ))}
        <Button onClick={add}>Add an input</Button>
      </fieldset>
      <Disclosure title="Headers" open={Boolean(acceptOf(existing) || existing?.responseHeaders)}>
        <TextField
          label="Accept"
          name="accept"
          pattern=".+/.+"
          defaultValue={acceptOf(existing)}
          placeholder="application/vnd.books.v2+json"
          hint="Optional. For an API that takes its version or format from this header."
        />
        <TextField
          label="Response headers"
          name="responseHeaders"
          defaultValue={existing?.responseHeaders?.join(", ")}
          placeholder="X-Job-Id, X-Request-Id"
          hint="Optional. Callers get these, besides Location, ETag and the like."
        />
      </Disclosure>
      <Radios
        label="What it does"
        options={{ read: "It only reads", high: "It changes something" }}
        value={effect}
        onChange={setEffect}
      />
    </AuthoredForm>
  );
}
