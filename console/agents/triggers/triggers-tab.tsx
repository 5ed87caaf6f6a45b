import { useQuery } from "@tanstack/react-query";
import { type Agent, api, LIVE, type LiveTrigger, type TriggerChange } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { DialogButton } from "../../ui/dialog.tsx";
import { SectionHeader } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/loaded.tsx";
import { useTriggerChanges } from "./effects.tsx";
import { TriggerCard } from "./trigger-card.tsx";
import { TriggerForm } from "./trigger-form.tsx";

function Cards({ agent, live, changes }: { agent: Agent; live: LiveTrigger[]; changes: TriggerChange[] }) {
  const names = new Set([...live, ...agent.triggers].map(({ name }) => name));
  if (names.size === 0)
    return (
      <Empty title="No trigger yet">
        This agent runs only when someone starts it. A trigger starts it on a schedule, when another system calls a
        webhook, or when a read returns a new item.
      </Empty>
    );
  return [...names].map((name) => (
    <TriggerCard
      key={name}
      agent={agent}
      name={name}
      live={live.find((trigger) => trigger.name === name)}
      change={changes.find((change) => change.name === name)}
    />
  ));
}

/** Shows the live triggers, each with what the draft would make of it, and then those that only the draft has. */
export function TriggersTab({ agent }: { agent: Agent }) {
  const { org, may } = useOrg();
  const live = useQuery({ ...api.triggers.list.queryOptions({ input: { org, name: agent.name } }), ...LIVE });
  const changes = useTriggerChanges(agent.name, agent.live ? undefined : agent.version);
  return (
    <>
      <SectionHeader
        title="What starts it by itself"
        about="A triggered run has exactly the agent's resources, and its writes need approval like any others."
        actions={
          may("configure") && (
            <DialogButton label="Add a trigger">{(close) => <TriggerForm agent={agent} close={close} />}</DialogButton>
          )
        }
      />
      <Loaded query={live}>
        {({ items }) => <Cards agent={agent} live={items} changes={(!agent.live && changes.data) || []} />}
      </Loaded>
      {!agent.live && <Loaded query={changes}>{() => null}</Loaded>}
    </>
  );
}
