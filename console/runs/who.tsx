import type { LogEntry } from "../api.ts";
import { callerName } from "../approvals/wording.tsx";

/** Names a caller, and the trigger that started its run. */
export const Who = ({ actor }: { actor: LogEntry["actor"] }) => (
  <>
    {callerName(actor)}
    {actor.trigger && (
      <span className="text-muted">
        , by the trigger <code>{actor.trigger}</code>
      </span>
    )}
  </>
);
