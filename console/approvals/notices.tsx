import type { Write } from "../api.ts";
import { Notice } from "../ui/notice.tsx";
import { WriteLink } from "./write-link.tsx";

const STANDING: Partial<Record<Write["status"], string>> = {
  pending: "is waiting",
  approved: "is approved",
  sending: "is being sent",
  sent: "was sent",
  unknown: "may have taken effect",
};

/** What an approver should know before they decide, and about the answer afterwards. */
export function Notices({ write }: { write: Write }) {
  const { status, paused, purpose, identicalTo, earlierNotSent, notes } = write;
  return (
    <>
      {notes?.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {paused && <Notice tone="warn">This write cannot be approved right now. {paused}</Notice>}
      {status === "pending" && purpose === "proof" && (
        <Notice>
          This write checks that the operation works, and it makes a real change. If the system accepts it, the
          operation is enabled.
        </Notice>
      )}
      {earlierNotSent && (
        <Notice tone="warn" action={<WriteLink writeId={earlierNotSent.writeId}>See the earlier one</WriteLink>}>
          An earlier write of this run {STANDING[earlierNotSent.status] ?? "was not sent"}. This write may depend on it.
        </Notice>
      )}
      {identicalTo?.map(({ writeId, status: other }) => (
        <Notice key={writeId} tone="warn" action={<WriteLink writeId={writeId}>See the other</WriteLink>}>
          Another write with the same values {STANDING[other]}.{" "}
          {status !== "unknown" && "Sending both may make the same change twice."}
        </Notice>
      ))}
    </>
  );
}
