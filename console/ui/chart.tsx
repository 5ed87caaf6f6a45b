// A bar chart over time. The SVG stretches to fit its box, so the labels are ordinary text outside it. A table lists
// every value.
import { useState } from "react";

export interface Series<Step> {
  name: string;
  /** A text colour class, which the bars use as their fill. */
  colour: string;
  of: (step: Step) => number | null;
}

interface ChartProps<Step> {
  title: string;
  /** A few words that sum up the whole period. */
  headline: string;
  steps: Step[];
  labelOf: (step: Step) => string;
  series: Series<Step>[];
  /** Stacks the series. Otherwise each series is drawn in front of the previous one. */
  stacked?: boolean;
  format: (value: number) => string;
  /**
   * Round values for the top of the axis in this unit. Above the last, the axis uses 2, 4, 6 or 10 times a power of
   * ten.
   */
  tops?: number[];
}

const ROUND_TOPS = Array.from({ length: 12 }, (_, power) => [2, 4, 6, 10].map((top) => top * 10 ** power)).flat();
const GAP = 0.12;

function Numbers<Step>({ title, steps, labelOf, series, format }: ChartProps<Step>) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="text-xs" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="w-fit py-1 text-muted">Show as a table</summary>
      {isOpen && (
        <table className="mt-1 w-full text-right tabular-nums" aria-label={title}>
          <thead className="text-muted">
            <tr>
              {["From", ...series.map(({ name }) => name)].map((name) => (
                <th key={name} scope="col" className="py-1 pl-2 font-medium first:pl-0 first:text-left">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {steps
              .filter((step) => series.some(({ of }) => of(step)))
              .toReversed()
              .map((step) => (
                <tr key={steps.indexOf(step)} className="border-t border-line">
                  <th scope="row" className="py-1 text-left font-normal">
                    {labelOf(step)}
                  </th>
                  {series.map(({ name, of }) => {
                    const value = of(step);
                    return <td key={name}>{value === null ? "–" : format(value)}</td>;
                  })}
                </tr>
              ))}
          </tbody>
        </table>
      )}
    </details>
  );
}

export function Chart<Step>(props: ChartProps<Step>) {
  const { title, headline, steps, labelOf, series, stacked = false, format, tops = [] } = props;
  const columns = steps.map((step, x) => {
    let reached = 0;
    const bars = series.flatMap(({ name, colour, of }) => {
      const value = of(step);
      if (!value) return [];
      reached = (stacked ? reached : 0) + value;
      return [{ name, colour, value, reached }];
    });
    return { x, label: labelOf(step), bars };
  });
  const highest = Math.max(0, ...columns.flatMap(({ bars }) => bars.map(({ reached }) => reached)));
  const top = [...tops, ...ROUND_TOPS].find((round) => round >= highest) ?? highest;

  return (
    <section className="card min-w-0 space-y-3 p-4">
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <h2 className="font-semibold">{title}</h2>
        <p className="text-muted tabular-nums">{headline}</p>
      </div>
      <div className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1 text-xs text-muted tabular-nums">
        <div aria-hidden className="-my-2 flex min-w-10 flex-col justify-between text-right">
          <span>{highest > 0 && format(top)}</span>
          <span>{highest > 0 && format(top / 2)}</span>
          <span>0</span>
        </div>
        <svg
          role="img"
          aria-label={`${title}: ${headline}`}
          viewBox={`0 0 ${steps.length} 1`}
          preserveAspectRatio="none"
          className="h-32 w-full overflow-visible"
        >
          <path
            d={[0, 0.5, 1].map((y) => `M0 ${y}H${steps.length}`).join("")}
            className="stroke-line"
            vectorEffect="non-scaling-stroke"
          />
          {columns.map(({ x, label, bars }) => (
            <g key={x}>
              <title>{[label, ...bars.map(({ name, value }) => `${name}: ${format(value)}`)].join("\n")}</title>
              {bars.map(({ name, colour, value, reached }) => (
                <rect
                  key={name}
                  x={x + GAP}
                  y={1 - reached / top}
                  width={1 - 2 * GAP}
                  height={value / top}
                  className={`fill-current stroke-current ${colour}`}
                  vectorEffect="non-scaling-stroke"
                />
              ))}
              <rect x={x} width={1} height={1} className="fill-ink opacity-0 hover:opacity-10" />
            </g>
          ))}
        </svg>
        <div aria-hidden className="col-start-2 flex justify-between">
          <span>{columns[0]?.label}</span>
          <span className="max-sm:hidden">{columns[Math.floor(columns.length / 2)]?.label}</span>
          <span>Now</span>
        </div>
      </div>
      <p className="flex flex-wrap gap-x-3 gap-y-1 text-xs text-muted">
        {series.map(({ name, colour }) => (
          <span key={name} className="flex items-center gap-1">
            <span className={`size-2.5 rounded-xs bg-current ${colour}`} />
            {name}
          </span>
        ))}
      </p>
      <Numbers {...props} />
    </section>
  );
}
