// Works out which holders (agents, script stages and functions) have which grants, from their live versions.
import { byKey, FUNCTIONS, type Grant, grantKey, isFunction } from "./grants.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Body, Version } from "./versions.ts";

const indexed = new WeakMap<Grant[], Map<string, Grant>>();

/** Returns a holder's grants by grant key. The index is cached. */
export function heldBy({ grants }: { grants: Grant[] }): Map<string, Grant> {
  const held = indexed.get(grants) ?? byKey(grants);
  indexed.set(grants, held);
  return held;
}

/** Lists every holder, with names such as `clerk`, `functions.compareInvoice` or `scripts.checkInvoice.query`. */
export const allHolders = ({ agents, functions, scripts }: Snapshot): { holder: string; grants: Grant[] }[] => [
  ...[...agents.values()].map(({ name, body }) => ({ holder: name, grants: body.grants })),
  ...[...functions.values()].map(({ name, body }) => ({ holder: `${FUNCTIONS}.${name}`, grants: body.grants })),
  ...[...scripts.values()].flatMap(({ name, body }) =>
    body.stages.map(({ name: stage, grants }) => ({ holder: `scripts.${name}.${stage}`, grants })),
  ),
];

const grantsByKey = new WeakMap<Snapshot, Map<string, { holder: string; grant: Grant }[]>>();

/** Lists the grants for this operation or function, each with its holder. */
export function grantsOf(snapshot: Snapshot, wanted: Grant): { holder: string; grant: Grant }[] {
  const index =
    grantsByKey.get(snapshot) ??
    Map.groupBy(
      allHolders(snapshot).flatMap(({ holder, grants }) => grants.map((grant) => ({ holder, grant }))),
      ({ grant }) => grantKey(grant),
    );
  grantsByKey.set(snapshot, index);
  return index.get(grantKey(wanted)) ?? [];
}

/** Lists the names of the holders that have a grant for this operation or function. */
export const holdersOf = (snapshot: Snapshot, grant: Grant): string[] =>
  grantsOf(snapshot, grant).map(({ holder }) => holder);

/** Returns every operation and function that a version uses, also through its script and its functions. */
export function reachableGrants(
  { functions, scripts }: Pick<Snapshot, "functions" | "scripts">,
  body: Body,
): Map<string, Grant> {
  const script = body.kind === "agent" && body.script !== null ? scripts.get(body.script) : undefined;
  const reached = byKey([...(script?.body.grants ?? []), ...body.grants]);
  for (const grant of reached.values()) {
    const inner = isFunction(grant) ? functions.get(grant.operation)?.body.grants : undefined;
    for (const next of inner ?? []) if (!reached.has(grantKey(next))) reached.set(grantKey(next), next);
  }
  return reached;
}

const agentsByHolder = new WeakMap<Snapshot, Map<string, { agent: string }[]>>();

function pairAgentsWithHolders(snapshot: Snapshot) {
  const pairs = [...snapshot.agents.values()].flatMap(({ name: agent, body }) => {
    const stages = snapshot.scripts.get(body.script ?? "")?.body.stages ?? [];
    const functions = [...reachableGrants(snapshot, body).values()].filter(isFunction);
    return [agent, ...stages.map(({ name }) => `scripts.${body.script}.${name}`), ...functions.map(grantKey)].map(
      (holder) => ({ holder, agent }),
    );
  });
  return Map.groupBy(pairs, ({ holder }) => holder);
}

/**
 * Lists the agents that these holders act for. An agent acts for itself, and a stage or function for each agent that
 * runs it.
 */
export function agentsBehind(snapshot: Snapshot, holders: string[]): string[] {
  const byHolder = agentsByHolder.get(snapshot) ?? pairAgentsWithHolders(snapshot);
  agentsByHolder.set(snapshot, byHolder);
  return [...new Set(holders.flatMap((holder) => byHolder.get(holder) ?? []).map(({ agent }) => agent))];
}

/** Lists the live agents that run this script, or that reach this function in any way. */
export function agentsUsing(snapshot: Snapshot, { name, body }: Version): Version<"agent">[] {
  if (body.kind === "agent") return [];
  if (body.kind === "script") return [...snapshot.agents.values()].filter((agent) => agent.body.script === name);
  return agentsBehind(snapshot, [`${FUNCTIONS}.${name}`]).flatMap((agent) => snapshot.agents.get(agent) ?? []);
}

/**
 * Lists the version itself, and the versions that a model can start through it: its script and the functions it holds.
 */
export function startableVersions(snapshot: Snapshot, version: Version): Version[] {
  const { body } = version;
  if (body.kind === "function") return [version];
  const script = body.kind === "agent" ? snapshot.scripts.get(body.script ?? "") : undefined;
  const held = body.kind === "agent" ? body.grants : body.stages.flatMap(({ call, grants }) => (call ? [] : grants));
  const functions = held.filter(isFunction).flatMap(({ operation }) => snapshot.functions.get(operation) ?? []);
  return [version, ...functions, ...(script ? startableVersions(snapshot, script) : [])];
}
