import type { LogEntry } from "../api.ts";
import { callerName } from "../approvals/wording.tsx";

/** Names a caller, the trigger that started its run, and the person who pressed Run now. */
export const Who = ({ actor }: { actor: LogEntry["actor"] }) => (
  <>
    {callerName(actor)}
    {actor.trigger && (
      <span className="text-muted wrap-anywhere">
        , by {actor.email && `${actor.email} with `}the trigger <code>{actor.trigger}</code>
      </span>
    )}
  </>
);
