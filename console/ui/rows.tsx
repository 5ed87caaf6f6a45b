import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";

interface RowsProps<Row> {
  legend: string;
  hint?: string;
  add: string;
  /** The initial value of each row. A row that the person adds starts empty. */
  first: (Row | undefined)[];
  children: (row: Row | undefined) => ReactNode;
}

/** A list of repeated rows of fields in a form. Read their values with `field.all(name)`. */
export function Rows<Row>({ legend, hint, add, first, children }: RowsProps<Row>) {
  const [rows, setRows] = useState(() => first.map((row, id) => ({ row, id })));
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="mb-1 font-medium">{legend}</legend>
      {hint && <p className="text-xs text-muted">{hint}</p>}
      {rows.map(({ row, id }, index) => (
        <div key={id} className="flex flex-wrap items-center gap-2">
          {children(row)}
          <Button look="quiet" aria-label="Remove this row" onClick={() => setRows(rows.toSpliced(index, 1))}>
            <Trash2 size={16} aria-hidden />
          </Button>
        </div>
      ))}
      <Button onClick={() => setRows([...rows, { row: undefined, id: (rows.at(-1)?.id ?? 0) + 1 }])}>{add}</Button>
    </fieldset>
  );
}

interface PairProps {
  /** The fields are `${of}Name` and `${of}Value`. */
  of: string;
  name?: string;
  value?: string;
  secret?: boolean;
  /** A value is already stored, and is kept if the field is left empty. */
  stored?: boolean;
}

export const NameAndValue = ({ of, name, value, secret = false, stored = false }: PairProps) => (
  <>
    <input
      className="control flex-1 basis-24 font-mono"
      aria-label="Name"
      placeholder="Name"
      name={`${of}Name`}
      required
      defaultValue={name}
    />
    <input
      className="control flex-1 basis-24 font-mono"
      aria-label="Value"
      placeholder={stored ? "Unchanged" : "Value"}
      name={`${of}Value`}
      type={secret ? "password" : "text"}
      autoComplete={secret ? "new-password" : "off"}
      required={!stored}
      defaultValue={value}
    />
  </>
);

/** Reads the names and values of all the `NameAndValue` rows that share `of`. */
export const pairsFrom = ({ all }: { all: (name: string) => string[] }, of: string) =>
  all(`${of}Name`).map((name, index) => ({ name, value: all(`${of}Value`)[index] ?? "" }));
