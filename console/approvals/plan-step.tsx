import { Badge, Status } from "../ui/badge.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { ExactRequest } from "./exact-request.tsx";
import { Flags } from "./flags.tsx";
import { Notices } from "./notices.tsx";
import type { Step } from "./plan-approval.ts";
import { describeDeadEnd } from "./requeue.tsx";
import { Sentence, WriteValues } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

export function PlanStep({ step, isUnseen }: { step: Step; isUnseen: boolean }) {
  const { writeId, status, error, reason, decision, settlement, cannotRequeue, account, address } = step;
  const why = status === "unknown" ? "Open this step to settle it." : !error && reason;
  return (
    <li aria-label={`Step ${step.step}`} className="card space-y-3 p-4">
      <div className="space-y-1">
        <p className="flex flex-wrap items-baseline gap-2">
          <span className="font-semibold">Step {step.step}</span>
          <Status of={status} />
          {isUnseen && <Badge tone="warn">New or changed</Badge>}
          <Flags write={step} />
        </p>
        <h2 className="font-medium">
          <WriteLink writeId={writeId} className="hover:underline">
            <Sentence write={step} />
          </WriteLink>
        </h2>
        <p className="text-xs text-muted wrap-anywhere">
          <code>{step.operation}</code> at {address}
          {account && `, as ${account}`}
        </p>
      </div>
      <Problem error={error} />
      {why && (
        <Notice
          tone={status === "sent" ? "plain" : "warn"}
          action={status === "unknown" && <WriteLink writeId={writeId}>Open</WriteLink>}
        >
          {why}
        </Notice>
      )}
      {decision?.by === "person" && (
        <p className="text-muted wrap-anywhere">
          {decision.name} {decision.verdict} it{decision.reason ? `: “${decision.reason}”` : "."}
        </p>
      )}
      {settlement && (
        <p className="text-muted wrap-anywhere">
          {settlement.name} settled it as {status}.
        </p>
      )}
      {cannotRequeue && cannotRequeue.rule !== "source_first" && !step.erasedAt && (
        <Notice>{describeDeadEnd(step)}</Notice>
      )}
      {/* The plan itself shows how the earlier steps stand. */}
      <Notices write={{ ...step, earlierNotSent: undefined }} />
      {step.erasedAt ? <p className="text-muted">Its contents were erased.</p> : <WriteValues write={step} />}
      <ExactRequest write={step} />
      {status === "pending" && (
        <WriteLink writeId={writeId} className="link inline-block">
          Approve or refuse only this step
        </WriteLink>
      )}
    </li>
  );
}
