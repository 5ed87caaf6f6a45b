// The bar at the bottom of a plan's page: how its steps stand, and the buttons that decide on them.
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { client, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { inWords } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { AskForm, DialogButton } from "../ui/dialog.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { MAX_WRITES } from "./batch-result.tsx";
import { ReasonField } from "./decision.tsx";
import { isUnseen, type Plan, repeatingSteps, type Seen, type Step, stepsToApprove } from "./plan-approval.ts";
import { isUnfinished, RunNotice, wasCutShort } from "./run-notice.tsx";
import { nameSteps } from "./step-names.ts";
import { WriteLink } from "./write-link.tsx";

const STATUS_WORDS: Partial<Record<Write["status"], string>> = {
  pending: "waiting for approval",
  approved: "about to be sent",
  sending: "about to be sent",
  unknown: "with an unknown outcome",
};

/** Such as "Approved by Ann. Refused by Bo." */
function nameDeciders(steps: Step[]): string {
  const decisions = steps.flatMap(({ decision }) => (decision?.by === "person" ? decision : []));
  return [...Map.groupBy(decisions, ({ verdict }) => verdict)]
    .map(([verdict, made]) => `${inWords(verdict)} by ${[...new Set(made.map(({ name }) => name))].join(", ")}.`)
    .join(" ");
}

function Progress({ plan }: { plan: Plan }) {
  const { steps } = plan;
  const counts = [...Map.groupBy(steps, ({ status }) => STATUS_WORDS[status] ?? status)];
  const sent = steps.filter(({ status }) => status === "sent").length;
  if (steps.every(({ status }) => status === "pending")) return null;
  return (
    <>
      <p role="status" className="font-medium tabular-nums">
        {sent === steps.length
          ? `${sent > 1 ? `All ${sent} steps were` : "The step was"} sent.${isUnfinished(plan) ? " The run may add more." : ""}`
          : counts.map(([words, { length }]) => `${length} ${words}`).join(", ")}
      </p>
      <p className="text-xs text-muted wrap-anywhere empty:hidden">{nameDeciders(steps)}</p>
      <div aria-hidden className="h-2 overflow-hidden rounded-md bg-sunken">
        <div className="h-full bg-accent" style={{ width: `${(100 * sent) / steps.length}%` }} />
      </div>
    </>
  );
}

interface RefuseProps {
  waiting: Step[];
  refuse: (steps: Step[], reason: string | undefined) => Promise<void>;
  close: () => void;
}

/** Refuses the steps that waited when the dialog was opened, so that the person hears of any that a colleague has decided since. */
function RefuseForm({ waiting, refuse, close }: RefuseProps) {
  const [asked] = useState(waiting);
  return (
    <AskForm submit="Refuse" look="danger" close={close} run={(field) => refuse(asked, field("reason"))}>
      <p>This refuses {counted(asked.length, "step")}, and cannot be undone. A refused step is never sent.</p>
      <ReasonField />
    </AskForm>
  );
}

/** A step's own warning can be off screen while the button that approves it is on screen. */
function Repeats({ included }: { included: Step[] }) {
  const [first, ...others] = repeatingSteps(included);
  if (!first) return null;
  return (
    <Notice tone="warn">
      {others.length > 0
        ? `${others.length + 1} steps repeat other writes, from step ${first.step}.`
        : `1 step repeats another write: step ${first.step}.`}{" "}
      The same change may be made twice.
    </Notice>
  );
}

export function PlanDecision({ plan, seen, onRead }: { plan: Plan; seen: Seen; onRead: () => void }) {
  const { steps } = plan;
  const { org } = useOrg();
  const { included: approvable, stop } = stepsToApprove(steps, seen);
  const included = approvable.slice(0, MAX_WRITES);
  const unseen = steps.filter((step) => isUnseen(step, seen));
  const waiting = steps.filter((step) => step.status === "pending" && !isUnseen(step, seen)).slice(0, MAX_WRITES);
  const queued = steps.filter(({ status }) => status === "approved").slice(0, MAX_WRITES);
  const missed = steps.find(
    ({ status, step }) =>
      !["pending", "approved", "sending", "sent"].includes(status) && step < (included.at(-1)?.step ?? 0),
  );

  async function decide(verdict: "approved" | "refused", decided: Step[], reason?: string) {
    const writes = decided.map(({ writeId, digest }) => ({ writeId, digest }));
    const { results } = await client.writes.decideMany({ org, verdict, writes, reason, wait: false });
    // The same decision, made twice or by a colleague, is no failure.
    const [lost, ...alsoLost] = decided.flatMap(({ step }, index) => {
      const error = results[index]?.error;
      return error && error.data.verdict !== verdict ? { step, error } : [];
    });
    if (!lost) return;
    const others =
      alsoLost.length > 0
        ? `, and nor ${alsoLost.length > 1 ? "were" : "was"} ${counted(alsoLost.length, "later step")}`
        : "";
    throw new Error(`Step ${lost.step} was not ${verdict}${others}. ${nameSteps(lost.error.message, steps)}`);
  }
  const approve = useMutation({ mutationFn: () => decide("approved", included) });
  const stopSending = useMutation({
    mutationFn: () => client.writes.stop({ org, writeIds: queued.map(({ writeId }) => writeId) }),
  });

  return (
    <div className="sticky bottom-0 -mx-4 space-y-2 border-t border-line bg-page px-4 py-3">
      <Progress plan={plan} />
      {wasCutShort(plan) && <RunNotice of={plan} />}
      <Problem error={approve.error ?? stopSending.error} />
      {unseen[0] && (
        <Notice tone="warn" action={<Button onClick={onRead}>I have read {unseen.length > 1 ? "them" : "it"}</Button>}>
          New, changed or waiting again since you opened this page: {counted(unseen.length, "step")}, from step{" "}
          {unseen[0].step}.
        </Notice>
      )}
      {stop && (
        <Notice tone="warn" action={<WriteLink writeId={stop.at.writeId}>Open step {stop.at.step}</WriteLink>}>
          Step {stop.at.step} cannot be approved here. {stop.why}
        </Notice>
      )}
      {missed && (
        <Notice tone="warn">
          Step {missed.step} is not confirmed as sent, and the waiting steps may depend on it.
        </Notice>
      )}
      <Repeats included={included} />
      <div className="flex flex-wrap gap-2 empty:hidden max-sm:*:[button]:flex-auto">
        {included.length > 0 && (
          <Button look="primary" busy={approve.isPending} onClick={() => approve.mutate()}>
            Approve and send {counted(included.length, "step")}
          </Button>
        )}
        {/* This keeps the place of the button above, so that a second press does not stop the sending. */}
        {included.length === 0 && queued.some(({ decision }) => decision?.by === "person") && (
          <Button look="primary" disabled>
            The steps are approved
          </Button>
        )}
        <DialogButton label="Refuse" title="Refuse the waiting steps?" isOffered={waiting.length > 0}>
          {(close) => (
            <RefuseForm waiting={waiting} refuse={(asked, reason) => decide("refused", asked, reason)} close={close} />
          )}
        </DialogButton>
        {queued.length > 0 && (
          <Button busy={stopSending.isPending} onClick={() => stopSending.mutate()}>
            Stop sending
          </Button>
        )}
      </div>
    </div>
  );
}
