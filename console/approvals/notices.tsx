import type { Write } from "../api.ts";
import { Notice } from "../ui/notice.tsx";
import { WriteLink } from "./write-link.tsx";

const STATUS_PHRASES: Partial<Record<Write["status"], string>> = {
  pending: "is waiting",
  approved: "is approved",
  sending: "is being sent",
  sent: "was sent",
  unknown: "may have taken effect",
};

const inPlural = (phrase = "") => phrase.replace(/^is/, "are").replace(/^was/, "were");

const OtherWrites = ({ others }: { others: { writeId: string }[] }) => (
  <span className="flex flex-wrap items-center gap-2">
    {others.length > 1 && "See"}
    {others.map(({ writeId }, index) => (
      <WriteLink key={writeId} writeId={writeId}>
        {others.length > 1 ? index + 1 : "See the other"}
      </WriteLink>
    ))}
  </span>
);

/** Shows the warnings that an approver needs before deciding, and any notes about the system's answer. */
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
      {status === "pending" && write.bodyUnchecked && (
        <Notice tone="warn">
          This body does not meet the operation's description. An Admin has relaxed that check, so read every value.
        </Notice>
      )}
      {earlierNotSent && write.barred?.rule !== "reference" && (
        <Notice tone="warn" action={<WriteLink writeId={earlierNotSent.writeId}>See the earlier one</WriteLink>}>
          An earlier write of this run {STATUS_PHRASES[earlierNotSent.status] ?? "was not sent"}. This write may depend
          on it.
        </Notice>
      )}
      {[...Map.groupBy(identicalTo ?? [], (other) => other.status)].map(([theirs, others]) => (
        <Notice key={theirs} tone="warn" action={<OtherWrites others={others} />}>
          {others.length === 1
            ? `Another write with the same values ${STATUS_PHRASES[theirs]}.`
            : `Several other writes with the same values ${inPlural(STATUS_PHRASES[theirs])}.`}{" "}
          {status !== "unknown" &&
            (others.length === 1
              ? "Sending both may make the same change twice."
              : "Sending this one too may repeat the change.")}
        </Notice>
      ))}
    </>
  );
}
