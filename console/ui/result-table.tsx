import { useState } from "react";
import { asObject } from "../json.ts";
import { Button } from "./button.tsx";
import { Exact } from "./values.tsx";

const ROWS_AT_A_TIME = 200;

function Cell({ value }: { value: unknown }) {
  if (value === undefined) return null;
  if (value === null) return <span className="text-muted italic">null</span>;
  return <Exact text={typeof value === "string" ? value : JSON.stringify(value)} />;
}

/**
 * A table of result rows. Unlike `Table`, it keeps its columns on a narrow screen and scrolls sideways. `columns` gives
 * their order where the rows cannot, since an object lists names such as "2026" first and in rising order.
 */
export function ResultTable({ rows, columns }: { rows: unknown[]; columns?: string[] | undefined }) {
  const [count, setCount] = useState(ROWS_AT_A_TIME);
  const names = columns ?? [...new Set(rows.flatMap((row) => Object.keys(asObject(row))))];
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling area must be reachable by keyboard */}
      <figure aria-label="Rows" tabIndex={0} className="max-h-[60vh] overflow-auto rounded-md border border-line">
        <table className="w-full text-left font-mono text-xs">
          <thead className="sticky top-0 bg-sunken">
            <tr>
              {names.map((name) => (
                <th key={name} scope="col" className="px-3 py-2 font-medium *:whitespace-nowrap">
                  <Exact text={name} />
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, count).map((row, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: result rows have no ids
              <tr key={index} className="border-t border-line align-top">
                {names.map((name) => (
                  <td key={name} className="px-3 py-1.5">
                    <div className="w-max max-w-md">
                      <Cell value={asObject(row)[name]} />
                    </div>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </figure>
      {rows.length > count && (
        <Button className="w-full" onClick={() => setCount(count + ROWS_AT_A_TIME)}>
          Show more
        </Button>
      )}
    </>
  );
}
