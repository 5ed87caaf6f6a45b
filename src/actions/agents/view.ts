import { z } from "zod";
import { type Agent, type AgentVersion, type Grant, grantKey } from "../../catalog/agents.ts";
import { referenceOf, type Snapshot } from "../../catalog/snapshot.ts";
import { classSchema } from "../../connectors/connector.ts";
import { time } from "../schemas.ts";

const held = z.object({
  name: z.string(),
  status: z.enum(["enabled", "not_enabled", "connection_disabled"]),
  class: classSchema.optional(),
  money: z.boolean().optional(),
  summary: z.string().optional(),
});

export const versionSchema = z.object({
  version: z.number(),
  live: z.boolean(),
  instructions: z.string(),
  resources: z.array(z.string()),
  operations: z.array(held).describe("Each resource, as it stands now"),
  gains: z.array(z.string()).describe("What making this version live would add"),
  loses: z.array(z.string()),
  createdBy: z.string(),
  createdAt: time,
});

function heldView(snapshot: Snapshot, grant: Grant): z.infer<typeof held> {
  const name = referenceOf(snapshot, grant);
  const operation = snapshot.enabled.get(grantKey(grant));
  if (!operation) return { name, status: "not_enabled" };
  const status = snapshot.connectionsById.get(grant.connectionId)?.disabled ? "connection_disabled" : "enabled";
  return { name, status, class: operation.class, money: operation.money, summary: operation.summary };
}

export function versionView(snapshot: Snapshot, agent: Agent, version: AgentVersion): z.input<typeof versionSchema> {
  const names = (grants: Iterable<Grant>) => new Set([...grants].map((grant) => referenceOf(snapshot, grant)));
  const live = names(snapshot.holders.get(agent.name)?.grants.values() ?? []);
  const resources = names(version.grants);
  return {
    ...version,
    live: version.version === agent.liveVersion,
    resources: [...resources],
    operations: version.grants.map((grant) => heldView(snapshot, grant)),
    gains: [...resources.difference(live)],
    loses: [...live.difference(resources)],
  };
}
