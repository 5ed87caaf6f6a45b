import type { ReactNode } from "react";
import { inWords } from "./badge.tsx";

interface TableProps<Row> {
  rows: Row[];
  keyOf: (row: Row) => string | number;
  /** Functions that render the cells, by column heading. The first column identifies the row. */
  columns: Record<string, (row: Row) => ReactNode>;
  actions?: ((row: Row) => ReactNode) | false;
}

export function Table<Row>({ rows, keyOf, columns, actions }: TableProps<Row>) {
  const entries = Object.entries(columns);
  return (
    <div className="card">
      <table className="data-table">
        <thead>
          <tr>
            {entries.map(([heading]) => (
              <th key={heading} scope="col">
                {inWords(heading)}
              </th>
            ))}
            {actions && (
              <th scope="col">
                <span className="sr-only">Actions</span>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {entries.map(([heading, cell], index) => (
                <td key={heading} data-label={index === 0 ? undefined : inWords(heading)}>
                  <div className="min-w-0">{cell(row)}</div>
                </td>
              ))}
              {actions && (
                <td>
                  <div className="flex justify-end gap-2 md:-my-1.5">{actions(row)}</div>
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
