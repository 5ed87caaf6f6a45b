// Shows a write's outcome, with the buttons for settling an unknown write and for asking for approval again.
import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useEffect, useRef } from "react";
import { api, client, type Write } from "../api.ts";
import { viewRequest } from "../kinds/requests.ts";
import { useOrg } from "../shell/org.ts";
import type { Tone } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import type { FormValues } from "../ui/fields.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";
import { DependentsWarning, ReasonField } from "./decision.tsx";
import { Requeue } from "./requeue.tsx";
import { RunNotice } from "./run-notice.tsx";

const OUTCOMES: Partial<Record<Write["status"], [Tone, string]>> = {
  approved: ["plain", "Approved, and about to be sent."],
  sending: ["plain", "Being sent…"],
  sent: ["good", "Sent, and the system accepted it."],
  failed: ["warn", "The write failed and had no effect."],
  unknown: [
    "warn",
    "Countersign cannot tell whether this write took effect, and will not retry it. Check in the connected system, then record below what you found.",
  ],
  refused: ["plain", "Refused. Nothing was sent."],
  revoked: ["plain", "Revoked. Nothing was sent."],
  expired: ["plain", "Nobody decided in time. Nothing was sent."],
  cancelled: ["plain", "Cancelled. Nothing was sent."],
};

/**
 * Returns the tone and sentence for a write's outcome. The sentences in `OUTCOMES` are true only of a first attempt
 * that the system itself answered, so other cases adjust them or use the server's message.
 */
function describeOutcome({
  status,
  message,
  settlement,
  rowCount,
  reason,
  attempts,
}: Write): [Tone, string] | undefined {
  const usual = OUTCOMES[status];
  if (settlement) return ["plain", message];
  if (status === "sent" && (rowCount !== undefined || reason)) return [rowCount === 0 ? "warn" : "good", message];
  const isAfterAttempt = attempts && ["refused", "revoked", "expired", "cancelled"].includes(status);
  return usual && isAfterAttempt ? [usual[0], usual[1].replace("Nothing was sent.", "It was not sent again.")] : usual;
}

function Settle({ write }: { write: Write }) {
  const { writeId, status, barred, request, purpose, isAwaited } = write;
  const isOffered = status === "unknown" && !barred;
  const { org } = useOrg();
  const check = useMutation(api.writes.check.mutationOptions());
  const settle = (outcome: "sent" | "failed") => (field: FormValues) =>
    client.writes.settle({ org, writeId, outcome, reason: field("reason") });
  return (
    <>
      <div className="flex flex-wrap gap-2 empty:hidden max-sm:*:[button]:flex-1">
        {isOffered && viewRequest(request).canCheckOutcome && (
          <Button busy={check.isPending} onClick={() => check.mutate({ org, writeId })}>
            Look again
          </Button>
        )}
        <Ask
          isOffered={isOffered}
          label="It took effect"
          title="Settle as sent?"
          submit="Settle as sent"
          run={settle("sent")}
        >
          <p>
            Choose this if you have found the change in the system. This cannot be undone.{" "}
            {purpose === "proof" && "The write then counts as the operation's proof, and the operation is enabled."}
          </p>
          <DependentsWarning write={write} because="Countersign never saw the system's answer." />
          {isAwaited && (
            <Notice tone="warn">
              A run waits for this write. It will go on without the system's answer, and may fail if it needs that.
            </Notice>
          )}
          <ReasonField label="What you found" />
        </Ask>
        <Ask
          isOffered={isOffered}
          label="It had no effect"
          title="Settle as failed?"
          submit="Settle as failed"
          run={settle("failed")}
        >
          <p>
            Choose this only if you are sure. A slow system may still be processing the write. Once it is marked as
            failed, it can be approved and sent again, which could make the change twice.
          </p>
          <DependentsWarning write={write} />
          {isAwaited && <Notice tone="warn">A run waits for this write. It will be told that the write failed.</Notice>}
          <ReasonField label="What you found" />
        </Ask>
      </div>
      {isOffered && (check.error ?? check.data) && (
        <Notice tone="warn">
          {check.error?.message ??
            "Countersign looked in the system, but still cannot tell whether the write took effect. This does not mean that it failed."}
        </Notice>
      )}
    </>
  );
}

function SeeOperation({ write }: { write: Write }) {
  const { org } = useOrg();
  const [connection = "", operation] = write.operation.split(".");
  return (
    <Link
      to="/orgs/$org/connections/$connection"
      params={{ org, connection }}
      search={{ tab: "operations", search: operation }}
      className="button"
    >
      See the operation
    </Link>
  );
}

export function Outcome({ write, onRequeued }: { write: Write; onRequeued: (again: Write) => void }) {
  const { may } = useOrg();
  const { status, decision, error } = write;

  // On a phone the buttons are at the bottom of a long page, so the page scrolls to the outcome when it changes.
  const place = useRef<HTMLDivElement>(null);
  const shownStatus = useRef(status);
  useEffect(() => {
    if (shownStatus.current !== status) place.current?.scrollIntoView({ block: "center" });
    shownStatus.current = status;
  }, [status]);

  const sendAt = status === "approved" && decision?.by === "policy" && decision.sendAt;
  const [tone, outcome] = (!sendAt && describeOutcome(write)) || [];
  const isProved = write.purpose === "proof" && status === "sent" && may("inspect");
  return (
    <div className="space-y-4 not-has-[button,[role]]:hidden">
      {outcome && (
        <div ref={place}>
          <Notice tone={tone} action={isProved && <SeeOperation write={write} />}>
            {outcome} {!error && write.reason}
          </Notice>
        </div>
      )}
      {sendAt && (
        <Notice tone="warn">
          The policy approved this write. Unless someone revokes the approval, it will be sent on{" "}
          <Time at={sendAt} exactly />.
        </Notice>
      )}
      {status === "pending" && write.reason && !write.paused && (
        <div ref={place}>
          <Notice>This write is waiting for approval. {write.reason}</Notice>
        </div>
      )}
      <Problem error={error} />
      <RunNotice of={write} />
      <Settle write={write} />
      <Requeue write={write} onRequeued={onRequeued} />
    </div>
  );
}
