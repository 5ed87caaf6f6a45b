import { useMemo, useState } from "react";
import { Button } from "./button.tsx";
import { compareLines, type Line } from "./compare-lines.ts";
import { Exact } from "./values.tsx";
import { counted } from "./words.ts";

const CONTEXT = 3;
const ROWS_AT_FIRST = 500;

const LOOKS = {
  same: { Tag: "span", sign: "", spoken: "", tone: "" },
  removed: { Tag: "del", sign: "−", spoken: "Removed: ", tone: "bg-bad-soft text-bad" },
  added: { Tag: "ins", sign: "+", spoken: "Added: ", tone: "bg-good-soft text-good" },
} as const;

type Row = { at: number } & (Line | { folded: number });

/** Folds each run of unchanged lines that are far from any change into one row. */
function foldUnchanged(lines: Line[]): Row[] {
  const rows: Row[] = [];
  for (const [at, line] of lines.entries()) {
    const last = rows.at(-1);
    const near = lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ change }) => change !== "same");
    if (near) rows.push({ at, ...line });
    else if (last && "folded" in last) last.folded++;
    else rows.push({ at, folded: 1 });
  }
  return rows;
}

function DiffLine({ change, text }: Line) {
  const { Tag, sign, spoken, tone } = LOOKS[change];
  return (
    <li className={`relative flex px-2 ${tone}`}>
      <span aria-hidden className="min-h-lh w-4 shrink-0 font-bold select-none">
        {sign}
      </span>
      <span className="sr-only select-none">{spoken}</span>
      <Tag className="min-w-0 no-underline">
        <Exact text={text} />
      </Tag>
    </li>
  );
}

/** Shows the difference between two texts, line by line. Each change has a sign and a word besides its colour. */
export function Difference({ before, after }: { before: string; after: string }) {
  const [whole, setWhole] = useState(false);
  const [limit, setLimit] = useState(ROWS_AT_FIRST);
  const lines = useMemo(() => compareLines(before, after), [before, after]);
  const rows = useMemo(
    () => (whole ? lines.map((line, at): Row => ({ at, ...line })) : foldUnchanged(lines)),
    [lines, whole],
  );
  if (before === after) return <p className="text-muted">No difference.</p>;

  const count = (wanted: Line["change"]) => lines.filter(({ change }) => change === wanted).length;
  return (
    <figure className="overflow-hidden rounded-md border border-line">
      <figcaption className="flex min-h-8 flex-wrap items-center justify-between gap-x-3 bg-sunken px-2 text-muted">
        {counted(count("removed"), "line")} removed, {count("added")} added
        {(whole || rows.some((row) => "folded" in row)) && (
          <Button look="quiet" onClick={() => setWhole(!whole)}>
            {whole ? "Hide unchanged lines" : "Show unchanged lines"}
          </Button>
        )}
      </figcaption>
      <ol className="py-1 font-mono text-xs leading-5">
        {rows.slice(0, limit).map((row) =>
          "folded" in row ? (
            <li key={row.at} className="pl-6 font-sans text-muted italic">
              {counted(row.folded, "unchanged line")}
            </li>
          ) : (
            <DiffLine key={row.at} change={row.change} text={row.text} />
          ),
        )}
      </ol>
      {rows.length > limit && (
        <div className="border-t border-line p-2">
          <Button onClick={() => setLimit(limit * 4)}>Show more ({counted(rows.length - limit, "line")} left)</Button>
        </div>
      )}
    </figure>
  );
}
