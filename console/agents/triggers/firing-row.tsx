import type { Firing } from "../../api.ts";
import { PlanLink } from "../../approvals/plan-links.tsx";
import { RunLink } from "../../runs/run-link.tsx";
import { useOrg } from "../../shell/org.ts";
import { Badge, Status, type Tone } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Time } from "../../ui/time.tsx";
import { Exact } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";
import { Hint } from "./hint.tsx";
import type { Question } from "./unfinished.tsx";

const CAUSES: Record<Firing["cause"], string> = {
  schedule: "On schedule",
  delivery: "Delivery",
  item: "New item",
  look: "Look",
  run_now: "Run by hand",
  run_again: "Run again by hand",
};

const OUTCOMES: Partial<Record<Firing["outcome"], [Tone, string]>> = {
  held: ["warn", "Held back"],
  refused: ["bad", "Not started"],
  not_accepted: ["bad", "Not accepted"],
  unsigned: ["bad", "Not accepted"],
  dropped: ["bad", "Dropped"],
};

const WRITES: Record<Firing["writes"][number]["status"], [Tone, string]> = {
  pending: ["warn", "waiting"],
  approved: ["warn", "approved"],
  sending: ["warn", "being sent"],
  sent: ["good", "sent"],
  failed: ["bad", "failed"],
  unknown: ["warn", "with an unknown outcome"],
  refused: ["bad", "refused"],
  expired: ["bad", "expired"],
  revoked: ["bad", "withdrawn"],
  cancelled: ["bad", "cancelled"],
};

/** A run can end well while its writes wait or fail, and is then not shown as a success. */
function Outcome({ outcome, runStatus, writes }: Firing) {
  if (runStatus === "succeeded" && writes.some(({ status }) => status !== "sent")) return <Badge>Run ended</Badge>;
  const [tone, words] = OUTCOMES[outcome] ?? [];
  return words ? <Badge tone={tone}>{words}</Badge> : <Status of={runStatus ?? outcome} />;
}

function Writes({ runId, writes }: Firing) {
  const { may } = useOrg();
  return writes.map(({ status, count }) => {
    const [tone, words] = WRITES[status];
    const text = `${counted(count, "write")} ${words}`;
    return (
      <Badge key={status} tone={tone}>
        {runId && may("decide") ? (
          <PlanLink runId={runId} className="text-inherit underline">
            {text}
          </PlanLink>
        ) : (
          text
        )}
      </Badge>
    );
  });
}

/** Returns what happened, and the words that come before its time. */
function inWords({ cause, outcome, times }: Firing): [string, string] {
  const count = times.toLocaleString("en");
  const deliveries = times === 1 ? "1 delivery" : `${count} deliveries`;
  const last = times > 1 ? "the last " : "";
  if (outcome === "unsigned") return [`${deliveries} had no valid signature${last && ","}`, last];
  if (outcome === "ignored") return [`${deliveries}${last && ","}`, last];
  return [CAUSES[cause], last && `${count} times, ${last}`];
}

/** `ask` opens a dialog, and is absent for a person who may only read. */
export function FiringRow({ firing, ask }: { firing: Firing; ask: ((question: Question) => void) | undefined }) {
  const { at, outcome, reason, lateFor, runId, runStatus, runError, canRunAgain, canDismiss, hint } = firing;
  const [what, beforeTime] = inWords(firing);
  return (
    <li className="space-y-1 py-2 last:pb-0">
      <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
        <Outcome {...firing} />
        <span>{what}</span>
        <span className="mr-auto text-muted">
          {beforeTime}
          <Time at={at} />
        </span>
        <Writes {...firing} />
        {runId && runStatus && <RunLink runId={runId}>Open the run</RunLink>}
      </div>
      <Hint of={hint} />
      {runError && (
        <p className="line-clamp-3 text-muted">
          <Exact text={runError} />
        </p>
      )}
      {outcome === "dismissed" && <p className="text-muted">An Admin has dismissed it.</p>}
      {outcome === "requeued" && <p className="text-muted">It has been queued again, as a later firing.</p>}
      {lateFor && (
        <p className="text-muted">
          It fired late, once for all the times that it missed since <Time at={lateFor} exactly />.
        </p>
      )}
      {reason && (
        <p className="text-muted">
          {outcome === "held" && "What is held back goes on once the agent can start. The cause: "}
          <Exact text={reason} />
        </p>
      )}
      {ask && (canRunAgain || canDismiss) && (
        <div className="flex gap-2 pt-1">
          {canRunAgain && <Button onClick={() => ask({ verb: "runAgain", firing })}>Run again</Button>}
          {canDismiss && (
            <Button look="quiet" onClick={() => ask({ verb: "dismiss", firings: [firing] })}>
              Dismiss
            </Button>
          )}
        </div>
      )}
    </li>
  );
}
