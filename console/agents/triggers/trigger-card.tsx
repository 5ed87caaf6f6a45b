import { useMutation } from "@tanstack/react-query";
import type { Agent, LiveTrigger, Trigger, TriggerChange } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Ask, DialogButton } from "../../ui/dialog.tsx";
import { Notice, Problem } from "../../ui/notice.tsx";
import { Time } from "../../ui/time.tsx";
import { Disclosure, ValuesTable } from "../../ui/values.tsx";
import { counted } from "../../ui/words.ts";
import { saveAgent } from "../save.ts";
import { Controls } from "./controls.tsx";
import { Firings } from "./firings.tsx";
import { NextTimes } from "./next-times.tsx";
import { TriggerStatus } from "./overview.tsx";
import { TriggerForm } from "./trigger-form.tsx";
import { Webhook } from "./webhook.tsx";

interface CardProps {
  agent: Agent;
  name: string;
  /** Absent if the trigger is only in the draft. */
  live: LiveTrigger | undefined;
  /** Absent if the draft leaves the trigger as it is. */
  change: TriggerChange | undefined;
}

const WHILE_PAUSED: Record<LiveTrigger["kind"], string> = {
  schedule: "It starts nothing until it is unpaused, and does not make up for the times that it misses.",
  webhook: "Its deliveries are stored, and start once it is unpaused.",
  poll: "It does not look until it is unpaused.",
};

/** Edit, Remove and Put back, each of which saves a draft. */
function DraftButtons({ agent, name, live, change }: CardProps) {
  const { org } = useOrg();
  const drafted = agent.triggers.find((trigger) => trigger.name === name);
  const save = (seen: Trigger[], next: Trigger[]) => saveAgent(org, agent, { triggers: { seen, next } });
  const putBack = useMutation({ mutationFn: (removed: Trigger) => save([], [removed]) });
  const removed = change?.before?.definition;
  if (!drafted)
    return (
      removed && (
        <>
          <Button look="quiet" busy={putBack.isPending} onClick={() => putBack.mutate(removed)}>
            Put back
          </Button>
          <Problem error={putBack.error} />
        </>
      )
    );
  return (
    <>
      <DialogButton label="Edit" look="quiet" title={`Edit ${name}`}>
        {(close) => <TriggerForm agent={agent} current={drafted} close={close} />}
      </DialogButton>
      <Ask
        label="Remove"
        buttonLook="quiet"
        title={`Remove ${name}?`}
        submit="Remove from the draft"
        run={() => save([drafted], [])}
      >
        <p>
          {live
            ? "The trigger stays live until the draft is made live. To stop it at once, pause it."
            : "The trigger is not live, so only the draft changes."}
        </p>
      </Ask>
    </>
  );
}

function Outlook({ kind, definition: { timeZone }, paused, nextTimes, lastLook, queued }: LiveTrigger) {
  const [next] = nextTimes;
  return (
    <>
      {paused && <p className="text-muted">{WHILE_PAUSED[kind]}</p>}
      {timeZone && <NextTimes times={nextTimes} timeZone={timeZone} />}
      {kind === "poll" && (
        <p className="text-muted">
          {lastLook ? (
            <>
              It saw {counted(lastLook.items, "item")} <Time at={lastLook.at} />
              {lastLook.hasMorePages && ", and left further pages unread"}.
            </>
          ) : (
            "Its first look will only record what is there."
          )}{" "}
          {next && (
            <>
              Next look: <Time at={next} />.
            </>
          )}
        </p>
      )}
      {queued > 0 && <p className="text-warn">Waiting to start: {counted(queued, "run")}.</p>}
    </>
  );
}

function draftNote({ before, after }: TriggerChange): string {
  if (!after) return "The draft removes this trigger. Nothing changes until the draft is made live.";
  return after.description === before?.description
    ? "The draft changes its settings."
    : `The draft changes it to: ${after.description}`;
}

export function TriggerCard(props: CardProps) {
  const { agent, name, live, change } = props;
  const editable = useOrg().may("configure");
  const { description, definition } = live ?? change?.after ?? {};
  const input = definition?.input ?? definition?.poll?.input ?? {};
  return (
    <section aria-label={name} className="card space-y-3 p-4 wrap-anywhere">
      <div className="space-y-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <h3 className="mr-auto min-w-0 font-semibold">
            <code>{name}</code>{" "}
            {live ? <TriggerStatus status={live.status} /> : <Badge tone="warn">Not live yet</Badge>}
          </h3>
          {editable && <DraftButtons {...props} />}
        </div>
        <p>{description}</p>
        {live && <Outlook {...live} />}
        {Object.keys(input).length > 0 && (
          <Disclosure title={definition?.poll ? "The read's input" : "The input of each run"}>
            <ValuesTable of={input} />
          </Disclosure>
        )}
      </div>
      {live && (
        <>
          {change && <Notice>{draftNote(change)}</Notice>}
          {live.problem && <Notice tone="warn">{live.problem}</Notice>}
          {live.url && <Webhook key={live.url} agent={agent.name} live={live} />}
          {editable && <Controls agent={agent} live={live} />}
          <Firings live={live} />
        </>
      )}
    </section>
  );
}
