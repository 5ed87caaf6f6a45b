import { z } from "zod";
import { type Grant, grantKey, isFunction } from "../../catalog/grants.ts";
import { reachOf } from "../../catalog/holders.ts";
import type { Resource } from "../../catalog/resources.ts";
import { liveOf, referenceOf, type Snapshot } from "../../catalog/snapshot.ts";
import { type Body, isOfKind, type Version } from "../../catalog/versions.ts";
import { classSchema } from "../../connectors/connector.ts";
import { time } from "../schemas.ts";
import { isOn, resourcesSchema, writtenOf } from "./grants.ts";

const heldSchema = z.object({
  name: z.string(),
  status: z.enum(["enabled", "not_enabled", "connection_disabled"]),
  class: classSchema.optional(),
  money: z.boolean().optional(),
  summary: z.string().optional(),
});

const names = z.array(z.string());

export const versionSchema = z.object({
  version: z.number(),
  live: z.boolean(),
  resources: resourcesSchema,
  operations: z.array(heldSchema).describe("Each resource, as it stands now"),
  gains: names.describe("What making this version live would let it reach, through scripts and functions too"),
  loses: names,
  lastTest: z
    .object({
      at: time,
      by: z.string(),
      passed: z.boolean(),
      results: z.array(z.object({ name: z.string(), passed: z.boolean(), runId: z.string().nullable() })),
    })
    .nullable(),
  createdBy: z.string(),
  createdAt: time,
});

function heldView(snapshot: Snapshot, grant: Grant): z.infer<typeof heldSchema> {
  const name = referenceOf(snapshot, grant);
  if (!isOn(snapshot, grant)) return { name, status: "not_enabled" };
  if (isFunction(grant))
    return { name, status: "enabled", summary: snapshot.functions.get(grant.operation)?.body.description };
  const { class: operationClass, money, summary } = snapshot.enabled.get(grantKey(grant)) ?? {};
  const status = snapshot.connectionsById.get(grant.connectionId)?.disabled ? "connection_disabled" : "enabled";
  return { name, status, class: operationClass, money, summary };
}

const reached = (snapshot: Snapshot, body: Body | undefined) =>
  new Set([...(body ? reachOf(snapshot, body).values() : [])].map((grant) => referenceOf(snapshot, grant)));

const compare = (before: Set<string>, after: Set<string>) => ({
  gains: [...after.difference(before)],
  loses: [...before.difference(after)],
});

export const changeOf = (snapshot: Snapshot, { name, body }: Version) =>
  compare(reached(snapshot, liveOf(snapshot, body.kind).get(name)?.body), reached(snapshot, body));

export function versionView(snapshot: Snapshot, resource: Resource, version: Version): z.input<typeof versionSchema> {
  const { grants } = version.body;
  return {
    ...version,
    live: version.version === resource.liveVersion,
    resources: grants.map((grant) => writtenOf(snapshot, grant)),
    operations: grants.map((grant) => heldView(snapshot, grant)),
    ...changeOf(snapshot, version),
  };
}

export const holderChangeSchema = z.object({ holder: z.string(), gains: z.array(heldSchema), loses: names });

/** Who gains and loses which operations if this version goes live: the resource itself, and each agent that uses it. */
export function holderChanges(snapshot: Snapshot, version: Version): z.infer<typeof holderChangeSchema>[] {
  const { name, body } = version;
  const after = {
    ...snapshot,
    ...(isOfKind(version, "function") && { functions: new Map(snapshot.functions).set(name, version) }),
    ...(isOfKind(version, "script") && { scripts: new Map(snapshot.scripts).set(name, version) }),
  };
  const own = { holder: body.kind === "agent" ? name : `${body.kind}s.${name}`, ...changeOf(snapshot, version) };
  const others = [...(body.kind === "agent" ? [] : snapshot.agents.values())].map((agent) => ({
    holder: agent.name,
    ...compare(reached(snapshot, agent.body), reached(after, agent.body)),
  }));
  const byName = new Map(
    [...reachOf(after, body).values()].map((grant) => [referenceOf(snapshot, grant), heldView(snapshot, grant)]),
  );
  return [own, ...others]
    .filter(({ gains, loses }) => gains.length + loses.length > 0)
    .map((each) => ({ ...each, gains: each.gains.flatMap((gained) => byName.get(gained) ?? []) }));
}
