import { Link } from "@tanstack/react-router";
import type { Write } from "../api.ts";
import { useOrg } from "../shell/org.ts";
import type { Tone } from "../ui/badge.tsx";
import { Notice, Problem } from "../ui/notice.tsx";
import { Time } from "../ui/time.tsx";

const OUTCOMES: Partial<Record<Write["status"], [Tone, string]>> = {
  approved: ["plain", "Approved, and about to be sent."],
  sending: ["plain", "Being sent…"],
  sent: ["good", "Sent, and the system accepted it."],
  failed: ["warn", "It had no effect."],
  unknown: [
    "warn",
    "It may or may not have taken effect, and it will not be sent again. Look in the system, then say below what you found.",
  ],
  refused: ["plain", "Refused. Nothing was sent."],
  revoked: ["plain", "Revoked. Nothing was sent."],
  expired: ["plain", "Nobody decided in time. Nothing was sent."],
  cancelled: ["plain", "Cancelled. Nothing was sent."],
};

export function Notices({ write }: { write: Write }) {
  const { org, may } = useOrg();
  const [connection = "", operation] = write.operation.split(".");
  const sendAt = write.status === "approved" && write.decision?.by === "policy" && write.decision.sendAt;
  const [tone, outcome] = (!sendAt && OUTCOMES[write.status]) || [];
  const proved = write.purpose === "proof" && write.status === "sent" && may("inspect");
  const back = (
    <Link
      to="/orgs/$org/connections/$connection"
      params={{ org, connection }}
      search={{ tab: "operations", search: operation }}
      className="button"
    >
      See the operation
    </Link>
  );
  return (
    <>
      {outcome && (
        <Notice tone={tone} action={proved && back}>
          {outcome} {!write.error && write.reason}
        </Notice>
      )}
      {sendAt && (
        <Notice tone="warn">
          The policy approved it. Unless someone revokes it, it is sent on <Time at={sendAt} exactly />.
        </Notice>
      )}
      <Problem error={write.error} />
      {write.status === "pending" && write.reason && !write.paused && (
        <Notice>It is waiting again. {write.reason}</Notice>
      )}
      {write.paused && <Notice tone="warn">It cannot be approved just now. {write.paused}</Notice>}
      {write.status === "pending" && write.purpose === "proof" && (
        <Notice>
          This is a real write, made to prove the operation. If the system accepts it, the operation is enabled.
        </Notice>
      )}
      {write.identicalTo?.map(({ writeId, status }) => (
        <Notice
          key={writeId}
          tone="warn"
          action={
            <Link to="/orgs/$org/approvals/$writeId" params={{ org, writeId }} className="button">
              See the other
            </Link>
          }
        >
          Another write with this very request is {status === "unknown" ? "of unknown outcome" : status}. Sending both
          may do it twice.
        </Notice>
      ))}
    </>
  );
}
