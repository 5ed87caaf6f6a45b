import type { Write } from "../api.ts";
import { Badge, ClassBadge } from "../ui/badge.tsx";
import { wasCutShort } from "./run-notice.tsx";

/** Shows badges for the things that an approver should notice first, such as money or a duplicate. */
export const Flags = ({ write }: { write: Write }) => (
  <>
    <ClassBadge of={write} />
    {write.purpose !== "call" && <Badge>{write.purpose === "proof" ? "Proof" : "Preview"}</Badge>}
    {write.environment === "test" && <Badge>Test environment</Badge>}
    {write.decision?.by === "policy" && <Badge>By the policy</Badge>}
    {write.status === "pending" && write.attempts && <Badge tone="warn">Tried before</Badge>}
    {write.earlierNotSent && write.earlierNotSent.status !== "pending" && (
      <Badge tone="warn">Earlier write {write.earlierNotSent.status === "unknown" ? "unknown" : "not sent"}</Badge>
    )}
    {write.status === "pending" && wasCutShort(write) && <Badge tone="warn">Run {write.runStatus}</Badge>}
    {write.bodyUnchecked && <Badge tone="warn">Body not as described</Badge>}
    {write.settlement && <Badge>Settled by hand</Badge>}
    {write.rowCount === 0 && <Badge tone="warn">No row changed</Badge>}
    {write.paused && <Badge tone="bad">Connection stopped</Badge>}
    {Boolean(write.identicalTo?.length) && <Badge tone="bad">Identical to another</Badge>}
  </>
);
