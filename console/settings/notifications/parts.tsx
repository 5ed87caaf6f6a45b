// The components that a member's own mail settings and the organization's channels share.
import type { Outputs } from "../../api.ts";
import { Badge } from "../../ui/badge.tsx";
import type { FormValues } from "../../ui/fields.tsx";
import { Time } from "../../ui/time.tsx";
import { keysOf } from "../../ui/words.ts";

type Mailbox = Outputs["myMail"]["get"];
type EventType = Mailbox["events"][number];

const EVENTS: Record<EventType, string> = {
  "write.waiting": "A write waits for approval, or for a policy's delay",
  "write.unknown": "A write's outcome is unknown",
  "write.finished": "A write has finished: sent, failed, refused, expired, withdrawn or cancelled",
  "contract.break": "A response broke its contract",
  "tool.changed": "An MCP server changed an enabled tool",
  "connection.needs_sign_in": "A connection lost its sign-in",
  "trigger.failed": "A trigger turned a delivery away or could not start its agent, or its poll or its run failed",
};

export const ALL_EVENTS = keysOf(EVENTS);

export const chosenEvents = (field: FormValues) => ALL_EVENTS.filter((type) => field.all("events").includes(type));

export const EventChoice = ({
  label,
  offered,
  chosen,
}: {
  label: string;
  offered: EventType[];
  chosen: EventType[];
}) => (
  <fieldset>
    <legend className="mb-1 font-medium">{label}</legend>
    {ALL_EVENTS.filter((type) => offered.includes(type)).map((type) => (
      <label key={type} className="flex items-start gap-2 py-1">
        <input
          type="checkbox"
          name="events"
          value={type}
          defaultChecked={chosen.includes(type)}
          className="mt-0.5 size-4 shrink-0"
        />
        {EVENTS[type]}
      </label>
    ))}
  </fieldset>
);

export function LastDelivery({ of }: { of: Mailbox["lastDelivery"] }) {
  if (!of) return <span className="text-muted">Nothing sent yet</span>;
  return (
    <div className="space-y-1">
      <p>
        <Badge tone={of.error ? "bad" : "good"}>{of.error ? "Failed" : "Delivered"}</Badge> <Time at={of.at} />
      </p>
      {of.error && <p className="max-w-sm text-xs text-muted wrap-anywhere">{of.error}</p>}
      {of.retryAt && (
        <p className="text-xs text-muted">
          Next try: <Time at={of.retryAt} exactly />
        </p>
      )}
    </div>
  );
}
