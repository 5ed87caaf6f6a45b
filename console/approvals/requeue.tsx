import { useMutation } from "@tanstack/react-query";
import { api, type Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import { Button } from "../ui/button.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { describeRequeueInRun } from "./run-notice.tsx";
import { callerName } from "./wording.tsx";
import { WriteLink } from "./write-link.tsx";

export const isRequeueable = (status: string) => ["cancelled", "expired", "failed"].includes(status);

/** Says why a write cannot wait for approval again, unless its reason has said so already, and what to do instead. */
export function describeDeadEnd({ cannotRequeue, reason, requestedBy }: Write): string {
  const why = cannotRequeue?.message === reason ? "" : ` ${cannotRequeue?.message}`;
  if (cannotRequeue?.rule === "named_approvers") return why;
  return `As things stand, it cannot wait for approval again.${why} If the change is still wanted, have ${callerName(requestedBy)} make a new write, or make it in the system yourself.`;
}

/** `onRequeued` receives the write once it is pending again, with the digest of its new request. */
export function Requeue({ write, onRequeued }: { write: Write; onRequeued: (again: Write) => void }) {
  const { org } = useOrg();
  const { writeId, status, erasedAt, cannotRequeue } = write;
  const requeue = useMutation(api.writes.requeue.mutationOptions({ onSuccess: onRequeued }));
  if (!isRequeueable(status) || erasedAt) return null;
  if (cannotRequeue?.rule === "source_first" && cannotRequeue.writeId)
    return (
      <Notice action={<WriteLink writeId={cannotRequeue.writeId}>See that write</WriteLink>}>
        This write can wait for approval again only after the write whose value it uses.
      </Notice>
    );
  if (cannotRequeue) return <Notice>{describeDeadEnd(write)}</Notice>;
  return (
    <>
      <p className="text-muted empty:hidden">{describeRequeueInRun(write)}</p>
      <Button busy={requeue.isPending} onClick={() => requeue.mutate({ org, writeId })}>
        Ask for approval again
      </Button>
      <Problem error={requeue.error} />
    </>
  );
}
