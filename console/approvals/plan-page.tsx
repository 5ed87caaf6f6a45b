// A run's writes as one plan, which a person reads in order and approves once.
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { useState } from "react";
import { api, LIVE } from "../api.ts";
import { RunLink } from "../runs/run-link.tsx";
import { useOrg } from "../shell/org.ts";
import { Page } from "../ui/layout.tsx";
import { Empty, LoadedPage } from "../ui/loaded.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { asSeen, isUnseen, type Plan } from "./plan-approval.ts";
import { PlanDecision } from "./plan-decision.tsx";
import { AskAgain } from "./plan-requeue.tsx";
import { PlanStep } from "./plan-step.tsx";
import { RunNotice, wasCutShort } from "./run-notice.tsx";
import { countByOperation } from "./selection-summary.tsx";
import { withStepNames } from "./step-names.ts";
import { callerName } from "./wording.tsx";

const POLL_WHILE_SENDING_MS = 1000;

function Steps({ plan }: { plan: Plan }) {
  const { org, may } = useOrg();
  const { runId, steps } = plan;
  // The page refreshes itself. An approval covers only the steps that were there when the person began to read.
  const [seen, setSeen] = useState(() => asSeen(steps));
  const [first] = steps;
  return (
    <Page
      narrow
      title="Plan"
      heading={first ? `A plan by ${callerName(first.requestedBy)}, with ${counted(steps.length, "step")}` : "Plan"}
      parent={
        <Link to="/orgs/$org/approvals" params={{ org }}>
          ← Approvals
        </Link>
      }
      about={
        first && (
          <>
            <p>{countByOperation(steps).join(", ")}</p>
            <p className="text-xs">
              Asked for <Time at={first.createdAt} />, in{" "}
              {may("audit") ? <RunLink runId={runId} /> : <code>{runId}</code>}
            </p>
          </>
        )
      }
    >
      {/* That the run failed is said beside the buttons, where it stays in view. */}
      {!wasCutShort(plan) && <RunNotice of={plan} />}
      {first ? (
        <>
          <AskAgain plan={plan} />
          <ol className="space-y-3">
            {steps.map((step) => (
              <PlanStep key={step.writeId} step={step} isUnseen={isUnseen(step, seen)} />
            ))}
          </ol>
          <PlanDecision plan={plan} seen={seen} onRead={() => setSeen(asSeen(steps))} />
        </>
      ) : (
        <Empty title="This run has asked for no writes" />
      )}
    </Page>
  );
}

export function PlanPage() {
  const { org, runId } = useParams({ from: "/orgs/$org/approvals/plans/$runId" });
  const query = useQuery(
    api.plans.get.queryOptions({
      input: { org, runId },
      // Without this, a plan that was opened earlier would come from the cache, and its later steps would count as unread.
      gcTime: 0,
      select: withStepNames,
      refetchInterval: ({ state }) =>
        state.data?.steps.some(({ status }) => status === "sending") ? POLL_WHILE_SENDING_MS : LIVE.refetchInterval,
    }),
  );
  return <LoadedPage query={query}>{(plan) => <Steps key={runId} plan={plan} />}</LoadedPage>;
}
