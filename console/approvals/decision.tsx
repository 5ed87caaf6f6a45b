// The buttons for a write that has not been sent: approve, refuse and revoke.

import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, client, errorCodeOf, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Check } from "../ui/checks.tsx";
import { Ask } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { counted } from "../ui/words.ts";
import { PlanLink, waitsInPlan } from "./plan-links.tsx";
import { WriteLink } from "./write-link.tsx";

export const ReasonField = ({ label = "Reason" }: { label?: string }) => (
  <TextArea
    label={label}
    name="reason"
    className="min-h-20"
    maxLength={2000}
    hint="Optional. The agent can read what you write here."
  />
);

export function DependentsWarning({ write: { dependents }, because }: { write: Write; because?: string }) {
  if (!dependents) return null;
  return (
    <Notice tone="warn">
      {because} {counted(dependents, "later step")} that {dependents === 1 ? "uses" : "use"} a value from this write
      will be cancelled, along with any that depend on {dependents === 1 ? "it" : "them"}.
    </Notice>
  );
}

interface DecisionProps {
  write: Write;
  seenDigest: string;
  onReadAgain: () => void;
}

export function Decision({ write, seenDigest: digest, onReadAgain }: DecisionProps) {
  const { org } = useOrg();
  const { writeId, status, barred, needsRepeat } = write;
  // Holds the identical writes that were listed when the box was ticked. If another identical write is sent afterwards,
  // the box must be ticked again.
  const [repeatOf, setRepeatOf] = useState<string[]>();
  const repeated = write.identicalTo?.filter((other) => other.status !== "pending").map((other) => other.writeId) ?? [];
  const repeat = repeatOf && repeated.every((id) => repeatOf.includes(id));
  const approve = useMutation(api.writes.approve.mutationOptions({ onSettled: () => setRepeatOf(undefined) }));
  const isAnswerLost = [undefined, "unavailable"].includes(errorCodeOf(approve.error));
  const changed = status === "pending" && digest !== write.digest;

  const needsEarlierStep = barred?.rule === "reference" && waitsInPlan(write);

  const signInAgain = barred?.code === "fresh_sign_in_required" && (
    <Link to="/sign-in" search={{ next: location.pathname, again: "1" }} className="button button-primary">
      Sign in again
    </Link>
  );
  if (barred?.rule === "named_approvers") return <Notice>{barred.message}</Notice>;

  return (
    <div className="sticky bottom-0 -mx-4 space-y-2 border-t border-line bg-page px-4 py-3 not-has-[button,[role]]:hidden">
      {/* If only the response to the approval was lost, the page already shows the write's outcome. */}
      {(status === "pending" || !isAnswerLost) && <Problem error={approve.error} />}
      {barred && !needsEarlierStep && (
        <Notice
          tone="warn"
          action={signInAgain || (barred.writeId && <WriteLink writeId={barred.writeId}>See that write</WriteLink>)}
        >
          {barred.message}
        </Notice>
      )}
      {changed && (
        <Notice tone="warn" action={<Button onClick={onReadAgain}>I have read it again</Button>}>
          This request, or where it goes, changed after you opened the page.
        </Notice>
      )}
      {needsRepeat && !barred && (
        <Check checked={repeat ?? false} onChange={(checked) => setRepeatOf(checked ? repeated : undefined)}>
          <span className="font-medium">Repeat it: I want to send this write as well as the identical one.</span>
        </Check>
      )}
      {waitsInPlan(write) && write.runId && (!barred || needsEarlierStep) && (
        <>
          <PlanLink runId={write.runId} className="button button-primary max-sm:w-full">
            Review all {write.plan?.pending} waiting steps
          </PlanLink>
          <p className="text-muted">
            {needsEarlierStep
              ? "Alone, this step can be approved only after an earlier one."
              : "Or decide on this step alone:"}
          </p>
        </>
      )}
      <div className="flex flex-wrap gap-2 max-sm:*:[button]:flex-1">
        {(status === "pending" || approve.isPending) && (
          <Button
            look={waitsInPlan(write) ? "plain" : "primary"}
            disabled={Boolean(write.paused ?? barred) || changed || (needsRepeat && !repeat)}
            busy={approve.isPending}
            onClick={() => approve.mutate({ org, writeId, digest, repeat, repeatOf })}
          >
            Approve and send
          </Button>
        )}
        <Ask
          isOffered={status === "pending"}
          label="Refuse"
          title="Refuse this write?"
          submit="Refuse"
          look="danger"
          run={(field) => client.writes.refuse({ org, writeId, reason: field("reason") })}
        >
          <p>Nothing will be sent, and this cannot be undone.</p>
          <DependentsWarning write={write} />
          <ReasonField />
        </Ask>
        <Ask
          isOffered={status === "approved"}
          label="Revoke"
          title="Revoke this approval?"
          submit="Revoke"
          look="danger"
          run={(field) => client.writes.revoke({ org, writeId, reason: field("reason") })}
        >
          <p>
            Unless sending has already begun, this write will never be sent. This cannot be undone.{" "}
            {write.decision?.by === "policy" &&
              "From now on, every write of this operation will need a person's approval."}
          </p>
          <DependentsWarning write={write} />
          <ReasonField />
        </Ask>
      </div>
    </div>
  );
}
