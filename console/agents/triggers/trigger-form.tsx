import { useState } from "react";
import type { Agent, LiveTrigger, Trigger } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { AskForm } from "../../ui/dialog.tsx";
import { useEdit } from "../../ui/edit.tsx";
import { type FormValues, Radios, TextField } from "../../ui/fields.tsx";
import { readInput, ScriptInputFields, TaskField } from "../run-input.tsx";
import { saveAgent } from "../save.ts";
import { FIRST_SCHEDULE } from "./cron.ts";
import { PollFields, readPoll } from "./poll-fields.tsx";
import { ScheduleFields } from "./schedule-fields.tsx";
import { readWebhook, WebhookFields } from "./webhook-fields.tsx";

type Kind = LiveTrigger["kind"];

const KINDS: Record<Kind, string> = {
  schedule: "On a schedule",
  webhook: "When another system calls its webhook",
  poll: "When a read returns a new item",
};

const NAME_EXAMPLES: Record<Kind, string> = { schedule: "everyMorning", webhook: "issueOpened", poll: "newInvoice" };

/** An agent without a script takes a task, unless the stored input is more than that. */
function ScheduleInput({ script, input = {} }: Pick<Agent, "script"> & Pick<Trigger, "input">) {
  const { message = "", ...rest } = input;
  if (script === null && typeof message === "string" && Object.keys(rest).length === 0)
    return <TaskField defaultValue={message} />;
  return <ScriptInputFields label="The input of each run" script={script} initial={input} />;
}

/** Adds a trigger to the agent's draft, or edits `current`, which keeps its name and its kind. */
export function TriggerForm({ agent, current, close }: { agent: Agent; current?: Trigger; close: () => void }) {
  const { org } = useOrg();
  const edit = useEdit({ trigger: current });
  const opened = edit.opened.trigger;
  const [takenNames] = useState(opened ? [] : agent.triggers.map(({ name }) => name));
  const [name, setName] = useState(opened?.name ?? "");
  const [kind, setKind] = useState<Kind>(opened?.poll ? "poll" : opened?.webhook ? "webhook" : "schedule");
  const [schedule, setSchedule] = useState({
    schedule: opened?.schedule ?? FIRST_SCHEDULE,
    timeZone: opened?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  });

  function read(field: FormValues): Trigger {
    if (kind === "webhook") return { name, webhook: readWebhook(field) };
    if (kind === "poll") return { name, poll: readPoll(field) };
    const input = readInput(field);
    return { name, ...schedule, ...(Object.keys(input).length > 0 && { input }) };
  }
  async function save(field: FormValues) {
    const { trigger: seen } = edit.seen;
    await saveAgent(org, agent, { triggers: { seen: seen ? [seen] : [], next: [read(field)] } });
  }

  return (
    <AskForm submit="Save as a draft" close={close} run={save}>
      {!opened && (
        <>
          <Radios label="Start the agent" options={KINDS} value={kind} onChange={setKind} />
          <TextField
            label="Name"
            required
            pattern="\w[\w\-]*"
            title="Letters and digits, with no spaces"
            maxLength={100}
            placeholder={NAME_EXAMPLES[kind]}
            hint="Letters and digits, with no spaces. The log shows this name."
            problem={takenNames.includes(name) ? "This agent has a trigger of that name already." : undefined}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </>
      )}
      {kind === "schedule" && (
        <>
          <ScheduleFields value={schedule} onChange={setSchedule} />
          <ScheduleInput script={agent.script} input={opened?.input} />
        </>
      )}
      {kind === "webhook" && <WebhookFields match={opened?.webhook?.match} />}
      {kind === "poll" && <PollFields agent={agent} saved={opened?.poll} />}
      {edit.notice}
    </AskForm>
  );
}
