import { z } from "zod";
import { openBreaks } from "../catalog/breaks.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { agentsUsing, reachableGrants } from "../catalog/holders.ts";
import { draftOf, type Resource } from "../catalog/resources.ts";
import { liveByName, referenceOf, type Snapshot, withLive } from "../catalog/snapshot.ts";
import { operationStatus, operationStatusSchema } from "../catalog/status.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { describeBreak } from "../impact/causes.ts";
import { statusOf, verdictOf } from "../impact/verdicts.ts";
import { failureOf } from "../impact/warnings.ts";
import { classSchema } from "../kinds/definition.ts";
import { isCallable, toResourceEntry } from "./grants.ts";
import { verdictWithTerms } from "./term-checks.ts";

export const heldSchema = z.object({
  name: z.string(),
  status: z.enum([...operationStatusSchema.options, "not_enabled", "connection_archived", "unusable", "broken"]),
  warning: z.string().optional().describe("How a change or a failure in the system affects it"),
  class: classSchema.optional(),
  money: z.boolean().optional(),
  summary: z.string().optional(),
});

function heldView(snapshot: Snapshot, grant: Grant): z.infer<typeof heldSchema> {
  const name = referenceOf(snapshot, grant);
  if (snapshot.archived.has(grant.connectionId)) return { name, status: "connection_archived" };
  if (!isCallable(snapshot, grant)) return { name, status: "not_enabled" };
  const live = isFunction(grant) && snapshot.functions.get(grant.operation);
  if (live) {
    const { status, reason, warnings } = verdictOf(snapshot, live);
    return {
      name,
      status: status === "usable" ? "enabled" : status,
      summary: live.body.description,
      warning: reason ?? warnings[0],
    };
  }
  const connection = snapshot.connectionsById.get(grant.connectionId);
  const operation = snapshot.enabled.get(grantKey(grant));
  const { class: operationClass, money, summary, breaks = [] } = operation ?? {};
  const [broken] = openBreaks({ breaks });
  const status = connection && operation ? operationStatus(connection, operation) : "not_enabled";
  const warning = failureOf(snapshot, grant) ?? (broken && describeBreak(name, broken));
  return { name, status, class: operationClass, money, summary, warning };
}

const reached = (snapshot: Snapshot, body: Body | undefined) =>
  body ? reachableGrants(snapshot, body) : new Map<string, Grant>();

/** Compares grants by key, so that a new connection with an archived connection's name counts as a gain. */
function compare(snapshot: Snapshot, before: Map<string, Grant>, after: Map<string, Grant>) {
  const only = (some: typeof before, others: typeof before) =>
    [...some].filter(([key]) => !others.has(key)).map(([, grant]) => referenceOf(snapshot, grant));
  return { gains: only(after, before), loses: only(before, after) };
}

/** Lists the operations and functions that a version gains and loses, compared with the live version. */
export const gainsAndLosses = (snapshot: Snapshot, { name, body }: Version) =>
  compare(snapshot, reached(snapshot, liveByName(snapshot, body.kind).get(name)?.body), reached(snapshot, body));

export function versionView(snapshot: Snapshot, resource: Resource, version: Version) {
  const { grants } = version.body;
  return {
    ...version,
    live: version.version === resource.liveVersion,
    resources: grants.map((grant) => toResourceEntry(snapshot, grant)),
    operations: grants.map((grant) => heldView(snapshot, grant)),
    ...gainsAndLosses(snapshot, version),
  };
}

export const holderChangeSchema = z.object({
  holder: z.string(),
  gains: z.array(heldSchema),
  loses: z.array(z.string()),
});

/** Lists who gains and loses which operations if this version goes live: the resource, and each agent that uses it. */
export function holderChanges(snapshot: Snapshot, version: Version): z.infer<typeof holderChangeSchema>[] {
  const { name, body } = version;
  const after = withLive(snapshot, version);
  const own = { holder: body.kind === "agent" ? name : `${body.kind}s.${name}`, ...gainsAndLosses(snapshot, version) };
  const others = agentsUsing(snapshot, version).map((agent) => ({
    holder: agent.name,
    ...compare(snapshot, reached(snapshot, agent.body), reached(after, agent.body)),
  }));
  const byName = new Map(
    [...reachableGrants(after, body).values()].map((grant) => [
      referenceOf(snapshot, grant),
      heldView(snapshot, grant),
    ]),
  );
  return [own, ...others]
    .filter(({ gains, loses }) => gains.length + loses.length > 0)
    .map((each) => ({ ...each, gains: each.gains.flatMap((gained) => byName.get(gained) ?? []) }));
}

/** Returns a resource's row in the list of agents, functions or scripts. */
export function resourceRow(snapshot: Snapshot, resource: Resource) {
  const live = liveByName(snapshot, resource.kind).get(resource.name);
  return {
    ...resource,
    draftVersion: draftOf(resource),
    description: live && "description" in live.body ? live.body.description : undefined,
    status: live && statusOf(snapshot, live),
    warningCount: live && verdictWithTerms(snapshot, live).warnings.length,
    liveResourceCount: live?.body.grants.length ?? 0,
    liveScript: (live?.body.kind === "agent" && live.body.script) || undefined,
  };
}
