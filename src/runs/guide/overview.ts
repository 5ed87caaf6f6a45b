// Says what a caller holds, in as much detail as keeps the overview of `guide` under 4 KB.
import type { Held } from "../holdings.ts";

/** What the overview needs of an operation's row. A function has no class. */
interface Row {
  call: string;
  class?: string;
  waitsForApproval?: boolean;
  money?: boolean | undefined;
  connectionDisabled?: boolean;
}

/** What is left of the 4 KB beside the fixed text. */
const MAX_BYTES = 1100;
const fits = (value: object) => Buffer.byteLength(JSON.stringify(value)) <= MAX_BYTES;

/** Turns `api.finance.getInvoice` into `api.finance`. */
export const namespacePart = ({ name }: Held) => name.slice(0, name.lastIndexOf("."));

function groupOf(row: Row): string {
  if (!row.class) return "functions";
  if (row.class === "read") return "reads";
  return `${row.money ? "moneyWrites" : "writes"}${row.waitsForApproval ? "" : "UnderPolicy"}`;
}

const namesIn = (rows: Row[]) => ({
  operations: rows.length,
  ...(rows.every((row) => row.connectionDisabled) && { connectionDisabled: true }),
  ...Object.fromEntries(
    [...Map.groupBy(rows, groupOf)].map(([group, members]) => [
      group,
      [...new Set(members.map(({ call }) => call.split(".").at(-1)))],
    ]),
  ),
});

/** Gives a row for each operation if there are few, or else their names, or else only how many each namespace has. */
export function describeHoldings(held: Held[], limit: number, rowOf: (held: Held) => Row) {
  const groups = [...Map.groupBy(held, namespacePart)];
  const namespaces = groups.map(([name, { length }]) => ({ name, operations: length }));
  const next = `You hold ${held.length} operations. Find the ones you need with search.`;
  const counted = { namespaces, operations: [], next };
  if (held.length > limit) return counted;
  const inRows = { namespaces, operations: held.map(rowOf) };
  const byName = { namespaces: groups.map(([name, members]) => ({ name, ...namesIn(members.map(rowOf)) })) };
  return [inRows, byName].find(fits) ?? counted;
}
