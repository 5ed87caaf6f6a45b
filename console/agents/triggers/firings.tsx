import { useState } from "react";
import type { LiveTrigger } from "../../api.ts";
import { RunLink } from "../../runs/run-link.tsx";
import { Status } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Time } from "../../ui/time.tsx";
import { Exact } from "../../ui/values.tsx";

type Firing = LiveTrigger["firings"][number];

const SHOWN_AT_FIRST = 3;

const CAUSES: Record<Firing["cause"], string> = {
  schedule: "On schedule",
  delivery: "Delivery",
  item: "New item",
  look: "Look",
  run_now: "Run by hand",
};

const Row = ({ at, cause, outcome, reason, times, runId, runStatus }: Firing) => (
  <li className="py-2 last:pb-0">
    <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
      <Status of={runStatus ?? outcome} />
      <span>{CAUSES[cause]}</span>
      <span className="mr-auto text-muted">
        {times > 1 && `${times.toLocaleString("en")} times, last `}
        <Time at={at} />
      </span>
      {runId && runStatus && <RunLink runId={runId}>Open the run</RunLink>}
    </div>
    {reason && (
      <p className="mt-1 text-muted">
        <Exact text={reason} />
      </p>
    )}
  </li>
);

export function Firings({ firings }: Pick<LiveTrigger, "firings">) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? firings : firings.slice(0, SHOWN_AT_FIRST);
  if (firings.length === 0) return <p className="border-t border-line pt-3 text-muted">It has not fired yet.</p>;
  return (
    <div className="border-t border-line pt-3">
      <h4 className="font-medium">Recent firings</h4>
      <ul className="divide-y divide-line">
        {shown.map((firing) => (
          <Row key={firing.id} {...firing} />
        ))}
      </ul>
      {shown.length < firings.length && (
        <Button look="quiet" className="mt-2 -ml-2" onClick={() => setShowsAll(true)}>
          Show {firings.length - shown.length} more
        </Button>
      )}
    </div>
  );
}
