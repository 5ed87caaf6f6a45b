// Shows triggers outside their tab: in the list of agents, and on Home while one needs attention.
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, type TriggerSummary } from "../../api.ts";
import { resourcePageLink } from "../../resources/areas.tsx";
import { useOrg } from "../../shell/org.ts";
import { Badge, Status } from "../../ui/badge.tsx";
import { Notice } from "../../ui/notice.tsx";
import { counted } from "../../ui/words.ts";

const LISTED_FAILURES = 5;

export const TriggerStatus = ({ status }: Pick<TriggerSummary, "status">) =>
  status === "paused" ? <Badge tone="warn">Paused</Badge> : <Status of={status} />;

export function useAllTriggers(enabled = true): TriggerSummary[] {
  const { org, may } = useOrg();
  const query = useQuery({
    ...api.triggers.listAll.queryOptions({ input: { org } }),
    enabled: enabled && may("inspect"),
  });
  return (enabled && query.data?.items) || [];
}

function TriggerLink({ of, text, className }: { of: TriggerSummary; text: string; className: string }) {
  const { org } = useOrg();
  return (
    <Link
      {...resourcePageLink(org, "agents", of.agent)}
      search={{ tab: "triggers" }}
      title={of.description}
      className={className}
    >
      <code>{text}</code>
    </Link>
  );
}

export function TriggerNames({ of }: { of: TriggerSummary[] }) {
  if (of.length === 0) return "–";
  return of.map((trigger) => (
    <p key={trigger.name} className="wrap-anywhere">
      <TriggerLink of={trigger} text={trigger.name} className="link" />{" "}
      {trigger.status !== "live" && <TriggerStatus status={trigger.status} />}
    </p>
  ));
}

export function FailingTriggers() {
  const failing = useAllTriggers().filter(
    ({ status, queued, unfinished }) => status === "failing" || (status === "paused" && queued + unfinished > 0),
  );
  if (failing.length === 0) return null;
  return (
    <Notice tone="warn">
      <p className="font-medium">
        {counted(failing.length, "trigger")} {failing.length === 1 ? "needs" : "need"} attention
      </p>
      {failing.slice(0, LISTED_FAILURES).map((trigger) => {
        const text = `${trigger.agent}.${trigger.name}`;
        return (
          <p key={text}>
            <TriggerLink of={trigger} text={text} className="text-inherit underline" />:{" "}
            {trigger.status === "paused" &&
              `It is paused${trigger.queued > 0 ? `, with ${trigger.queued} queued` : ""}. `}
            {trigger.problem}
          </p>
        );
      })}
      {failing.length > LISTED_FAILURES && <p>The Agents page shows them all.</p>}
    </Notice>
  );
}
