import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, type Outputs } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { inWords } from "../ui/badge.tsx";
import { Chart, type Series } from "../ui/chart.tsx";
import { Select } from "../ui/fields.tsx";
import { SectionHeader } from "../ui/layout.tsx";
import { Empty, Loaded } from "../ui/loaded.tsx";
import { Notice } from "../ui/notice.tsx";
import { Table } from "../ui/table.tsx";
import { useUrlState } from "../ui/url-state.ts";
import { counted, keysOf, oneOf } from "../ui/words.ts";

type Overview = Outputs["monitor"]["overview"];
type Figures = Overview["total"];

const RANGES = { "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };
const REFRESH_MS = 15_000;

/** Each kind of failure, with the filter that finds it in the log. */
const FAILURES = {
  call: { name: "Failed calls", colour: "text-bad", filter: { kind: "call", outcome: "failed" } },
  refusal: { name: "Refused calls", colour: "text-edge", filter: { kind: "call", outcome: "refused" } },
  write: { name: "Failed or unknown writes", colour: "text-ink", filter: { kind: "write" } },
  run: { name: "Failed runs", colour: "text-bad/40", filter: { kind: "run" } },
};

const CALLS: Series<Figures>[] = [
  { name: "Succeeded", colour: "text-accent", of: ({ calls }) => calls.succeeded },
  { name: "Writes held", colour: "text-accent/40", of: ({ calls }) => calls.held },
  { name: "Failed", colour: "text-bad", of: ({ failures }) => failures.call },
  { name: "Refused", colour: "text-edge", of: ({ failures }) => failures.refusal },
];

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
] as const;
const TIME_TOPS = [
  ...[2, 4, 10, 20, 40, 100, 200, 400, 1000, 2000, 4000, 10_000, 20_000, 40_000],
  ...[1, 2, 4, 10, 20, 40, 60, 120, 240, 720, 1440, 2880, 5760, 11_520].map((minutes) => minutes * 60_000),
];

function timeInWords(ms: number): string {
  const [unit, length] = UNITS.find(([, atLeast]) => ms >= atLeast) ?? ["ms", 1];
  return `${(ms / length).toLocaleString("en", { maximumFractionDigits: ms < 10 * length ? 1 : 0 })} ${unit}`;
}

const durationChartProps = (total: Figures, measure: "latency" | "approval", none: string) => {
  const { medianMs, p95Ms } = total[measure];
  const series: Series<Figures>[] = [
    { name: "95th percentile", colour: "text-accent/40", of: (step) => step[measure].p95Ms },
    { name: "Median", colour: "text-accent", of: (step) => step[measure].medianMs },
  ];
  const headline =
    medianMs === null || p95Ms === null
      ? none
      : `Median ${timeInWords(medianMs)}, 95th percentile ${timeInWords(p95Ms)}`;
  return { series, headline, format: timeInWords, tops: TIME_TOPS };
};

function Charts({ overview: { steps, stepHours, total } }: { overview: Overview }) {
  const when = new Intl.DateTimeFormat(
    undefined,
    stepHours === 24 ? { month: "short", day: "numeric" } : { weekday: "short", hour: "numeric", minute: "2-digit" },
  );
  const overTime = { steps, labelOf: ({ at }: Overview["steps"][number]) => when.format(new Date(at)) };
  const counts = { ...overTime, stacked: true, format: (count: number) => count.toLocaleString("en") };
  const failed = Object.values(total.failures).reduce((sum, count) => sum + count);
  const failures = keysOf(FAILURES).map((kind) => ({ ...FAILURES[kind], of: (step: Figures) => step.failures[kind] }));
  return (
    <div className="grid items-start gap-4 md:grid-cols-2">
      <Chart title="Calls" headline={counted(total.calls.total, "call")} series={CALLS} {...counts} />
      <Chart title="Failures" headline={counted(failed, "failure")} series={failures} {...counts} />
      <Chart title="Latency" {...durationChartProps(total, "latency", "Nothing was sent")} {...overTime} />
      <Chart
        title="Time to approval"
        {...durationChartProps(total, "approval", "Nothing was approved")}
        {...overTime}
      />
    </div>
  );
}

function Causes({ overview: { causes, from } }: { overview: Overview }) {
  const { org } = useOrg();
  const failureOf = (kind: string) => FAILURES[oneOf(keysOf(FAILURES), kind) ?? "call"];
  if (causes.length === 0) return <Empty title="Nothing failed, and nothing was refused" />;
  return (
    <Table
      rows={causes}
      keyOf={({ kind, cause }) => `${kind} ${cause}`}
      columns={{
        cause: ({ kind, cause }) => (
          <Link
            to="/orgs/$org/monitor"
            params={{ org }}
            search={{ tab: "log", from, search: cause, ...failureOf(kind).filter }}
            className="link"
          >
            {inWords(cause)}
          </Link>
        ),
        among: ({ kind }) => failureOf(kind).name,
        times: ({ count }) => <span className="tabular-nums">{count.toLocaleString("en")}</span>,
        mostly_in: ({ subjects }) =>
          subjects.map(({ subject, count }) => (
            <p key={subject}>
              <code>{subject}</code> <span className="text-xs text-muted">{count.toLocaleString("en")}</span>
            </p>
          )),
      }}
    />
  );
}

export function OverviewTab() {
  const { org } = useOrg();
  const [rangeText, setRange] = useUrlState("range");
  const range = oneOf(keysOf(RANGES), rangeText) ?? "24h";
  const query = useQuery(
    api.monitor.overview.queryOptions({
      input: { org, range, utcOffset: Math.floor(-new Date().getTimezoneOffset() / 60) },
      placeholderData: keepPreviousData,
      refetchInterval: REFRESH_MS,
    }),
  );
  return (
    <>
      <Select aria-label="Period" className="w-auto" options={RANGES} value={range} onChange={setRange} />
      <Loaded query={query}>
        {(overview) => (
          <>
            {overview.behind && <Notice tone="warn">The newest entries of the log are not counted yet.</Notice>}
            {overview.total.calls.total + overview.total.latency.count + overview.causes.length === 0 ? (
              <Empty title="No calls in this period">
                These charts show calls by agents and members. Previews, proofs and tests appear only in the log.
              </Empty>
            ) : (
              <>
                <Charts overview={overview} />
                <SectionHeader title="Failures by cause" />
                <Causes overview={overview} />
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
