// The ways to a plan's page: from one of its writes, and from the inbox.
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { api, LIVE, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Notice } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { counted } from "../ui/words.ts";
import { callerName } from "./wording.tsx";

const LISTED_PLANS = 5;

export function PlanLink({ runId, className, children }: { runId: string; className: string; children: ReactNode }) {
  const { org } = useOrg();
  return (
    <Link to="/orgs/$org/approvals/plans/$runId" params={{ org, runId }} className={className}>
      {children}
    </Link>
  );
}

/** Whether other steps of the write's plan wait too, so that one approval could cover them all. */
export const waitsInPlan = ({ status, plan }: Write): boolean => status === "pending" && (plan?.pending ?? 0) > 1;

export function PlaceInPlan({ write }: { write: Write }) {
  const { plan, runId } = write;
  if (!plan || !runId) return null;
  const others = plan.pending - (write.status === "pending" ? 1 : 0);
  return (
    <Notice
      action={
        <PlanLink runId={runId} className={others > 0 && !waitsInPlan(write) ? "button button-primary" : "button"}>
          {others > 0 ? "Review the whole plan" : "See the plan"}
        </PlanLink>
      }
    >
      This is step {plan.step} of a plan with {plan.steps} steps.{" "}
      {others > 0 && `${counted(others, "other step")} ${others === 1 ? "is" : "are"} waiting.`}
    </Notice>
  );
}

export function WaitingPlans() {
  const { org } = useOrg();
  const plans = useQuery(api.plans.list.queryOptions({ input: { org }, ...LIVE })).data?.items ?? [];
  if (plans.length === 0) return null;
  return (
    <ul aria-label="Plans" className="card divide-y divide-line overflow-hidden">
      {plans.slice(0, LISTED_PLANS).map(({ runId, requestedBy, pending, createdAt }) => (
        <li key={runId} className="flex items-center justify-between gap-3 px-4 py-3">
          <p className="min-w-0 wrap-anywhere">
            <span className="font-medium">
              {callerName(requestedBy)} has a plan with {pending} steps to approve
            </span>{" "}
            <span className="text-xs text-muted">
              <Time at={createdAt} />
            </span>
          </p>
          <PlanLink runId={runId} className="button shrink-0">
            Review plan
          </PlanLink>
        </li>
      ))}
    </ul>
  );
}
