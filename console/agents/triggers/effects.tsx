// Names an agent's triggers to the person who is about to make a version live.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, type TriggerChange } from "../../api.ts";
import { useOrg } from "../../shell/org.ts";
import { Badge, inWords } from "../../ui/badge.tsx";
import { Problem } from "../../ui/notice.tsx";

/** Fetches what a version would do to the live triggers. Without a version it fetches nothing. */
export function useTriggerChanges(name: string, version: number | undefined) {
  const { org } = useOrg();
  return useQuery({
    ...api.agents.activation.queryOptions({ input: { org, name, version } }),
    enabled: version !== undefined,
    placeholderData: keepPreviousData,
    select: ({ triggers }) => triggers,
  });
}

function Changed({ name, change, before, after, consequences }: TriggerChange) {
  const was = before?.description;
  return (
    <li>
      <code>{name}</code> <Badge tone="warn">{inWords(change)}</Badge>
      <p>{after?.description ?? was}</p>
      {after && was && (
        <p className="text-muted">{was === after.description ? "Its other settings change." : `Until now: ${was}`}</p>
      )}
      {consequences.length > 0 && <p className="text-muted">{consequences.join(" ")}</p>}
    </li>
  );
}

/** Lists every trigger that is added, changed or removed, and those that stay. */
export function TriggerEffects({ agent, changes }: { agent: string; changes: TriggerChange[] }) {
  const { org } = useOrg();
  const { data, error } = useQuery(api.triggers.list.queryOptions({ input: { org, name: agent } }));
  const staying = data?.items.filter(({ name }) => !changes.some((change) => change.name === name)) ?? [];
  return (
    <>
      <Problem error={error} />
      {changes.length + staying.length > 0 && (
        <section aria-label="Triggers" className="space-y-1 wrap-anywhere">
          <h3 className="font-medium">Triggers, which start {agent} by themselves</h3>
          <ul className="space-y-2">
            {changes.map((change) => (
              <Changed key={change.name} {...change} />
            ))}
            {staying.map(({ name, description, paused }) => (
              <li key={name}>
                <code>{name}</code> <Badge>{paused ? "Stays paused" : "Stays"}</Badge>
                <p>{description}</p>
              </li>
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

export function DraftedTriggers({ agent, version }: { agent: string; version: number }) {
  const { data: changes = [] } = useTriggerChanges(agent, version);
  return changes.length > 0 && <TriggerEffects agent={agent} changes={changes} />;
}
