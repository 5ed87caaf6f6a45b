// What a person can do with a write in each of its states.

import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { useState } from "react";
import { api, client, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { type FormValues, TextArea } from "../ui/fields.tsx";
import { Notice, Problem } from "../ui/notice.tsx";

export const ReasonField = ({ label = "Reason" }: { label?: string }) => (
  <TextArea label={label} name="reason" className="min-h-20" maxLength={2000} hint="Optional. The agent can read it." />
);

function Settle({ write: { writeId, request } }: { write: Write }) {
  const { org } = useOrg();
  const check = useMutation(api.writes.check.mutationOptions());
  const settle = (outcome: "sent" | "failed") => (field: FormValues) =>
    client.writes.settle({ org, writeId, outcome, reason: field("reason") });
  return (
    <>
      {(check.error ?? check.data) && (
        <div className="w-full">
          <Notice tone="warn">
            {check.error?.message ?? "Looking could not tell. That does not mean that it failed."}
          </Notice>
        </div>
      )}
      {"plan" in request && (
        <Button busy={check.isPending} onClick={() => check.mutate({ org, writeId })}>
          Look again
        </Button>
      )}
      <Ask label="It took effect" title="Settle as sent?" submit="Settle as sent" run={settle("sent")}>
        <p>Choose this if you have found it in the system. It cannot be undone.</p>
        <ReasonField label="What you found" />
      </Ask>
      <Ask label="It had no effect" title="Settle as failed?" submit="Settle as failed" run={settle("failed")}>
        <p>
          Choose this only if you are sure. A slow system may still be working on it, and a failed write can be approved
          and sent again.
        </p>
        <ReasonField label="What you found" />
      </Ask>
    </>
  );
}

export function Decision({ write }: { write: Write }) {
  const { org } = useOrg();
  const { writeId, status, barred } = write;
  // The page refreshes itself. If the request changes under the reader's eyes, their click must not count for the new one.
  const [digest, setDigest] = useState(write.digest);
  const approve = useMutation(api.writes.approve.mutationOptions());
  const requeue = useMutation(api.writes.requeue.mutationOptions({ onSuccess: (again) => setDigest(again.digest) }));
  const changed = status === "pending" && digest !== write.digest && !requeue.isPending;

  const signInAgain = barred?.code === "fresh_sign_in_required" && (
    <Link to="/sign-in" search={{ next: location.pathname, again: "1" }} className="button button-primary">
      Sign in again
    </Link>
  );
  if (barred?.rule === "named_approvers") return <Notice>{barred.message}</Notice>;

  return (
    <div className="sticky bottom-0 -mx-4 space-y-2 border-t border-line bg-page px-4 py-3 not-has-[button,[role]]:hidden">
      <Problem error={approve.error ?? requeue.error} />
      {barred && (
        <Notice tone="warn" action={signInAgain}>
          {barred.message}
        </Notice>
      )}
      {changed && (
        <Notice tone="warn" action={<Button onClick={() => setDigest(write.digest)}>I have read it again</Button>}>
          This request, or where it goes, changed after you opened the page.
        </Notice>
      )}
      <div className="flex flex-wrap gap-2 max-sm:*:[button]:flex-1">
        {(status === "pending" || approve.isPending) && (
          <Button
            look="primary"
            disabled={Boolean(write.paused ?? barred) || changed}
            busy={approve.isPending}
            onClick={() => approve.mutate({ org, writeId, digest })}
          >
            Approve and send
          </Button>
        )}
        {status === "pending" && (
          <Ask
            label="Refuse"
            title="Refuse this write?"
            submit="Refuse"
            look="danger"
            run={(field) => client.writes.refuse({ org, writeId, reason: field("reason") })}
          >
            <p>Nothing will be sent, and this cannot be undone.</p>
            <ReasonField />
          </Ask>
        )}
        {status === "approved" && (
          <Ask
            label="Revoke"
            title="Revoke this approval?"
            submit="Revoke"
            look="danger"
            run={(field) => client.writes.revoke({ org, writeId, reason: field("reason") })}
          >
            <p>
              If it has not left yet, it never will. This cannot be undone.{" "}
              {write.decision?.by === "policy" && "From now on this operation always waits for a person."}
            </p>
            <ReasonField />
          </Ask>
        )}
        {status === "unknown" && <Settle write={write} />}
        {["cancelled", "expired", "failed"].includes(status) && (
          <Button busy={requeue.isPending} onClick={() => requeue.mutate({ org, writeId })}>
            Put back to wait
          </Button>
        )}
      </div>
    </div>
  );
}
