// Checks that everything a resource refers to will exist, and sorts resources so that each is saved after those it
// uses.

import { FUNCTIONS } from "../../catalog/grants.ts";
import { type Area, areaSchema, type Configuration } from "../../configuration/schema.ts";
import { GLOBALS, isBuiltIn } from "../../kinds/registry.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { checkScript } from "../../resources/scripts.ts";
import { checkTriggers } from "../../resources/triggers.ts";
import { DIRECTORY_NAMES } from "../../runs/directory.ts";
import { readSource } from "../../sandbox/source/read.ts";
import type { Faults, Place } from "./faults.ts";
import type { Wanted } from "./read.ts";

type Resources = Configuration["agents"][number]["resources"];

export interface WantedResource {
  area: Area;
  resource: Wanted[Area][number];
  /** Such as `finance.getInvoice`, `functions.compare` or `scripts.check`. */
  uses: string[];
}

const nameOf = (resource: Resources[number]) => (typeof resource === "string" ? resource : resource.name);

/**
 * Returns a list of resources as the server stores it: sorted, with a whole connection replaced by its enabled
 * operations. An operation that has its own entry keeps that entry.
 */
export function expandResources(resources: Resources, enabledOn: (connection: string) => string[]): Resources {
  const entries = [...new Set(resources)].map((each) => (typeof each === "string" ? { name: each } : each));
  const singles = entries.filter(({ name }) => name.includes("."));
  const own = new Set(singles.map(nameOf));
  const fromConnections = entries
    .filter(({ name }) => !name.includes("."))
    .flatMap((whole) => enabledOn(whole.name).map((operation) => ({ ...whole, name: `${whole.name}.${operation}` })));
  return [...singles, ...fromConnections.filter(({ name }) => !own.has(name))]
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => (Object.keys(entry).length > 1 ? entry : entry.name));
}

type Use = [reference: string, place: Place, path: string];

const resourceUses = (resources: Resources, place: Place, path: string): Use[] =>
  resources.map((each, index) => [nameOf(each), place, `${path}.${index}`]);

/**
 * Returns every reference that a resource makes. `builtIns` maps a provider to its connection, if it has exactly one.
 */
async function findUses(resource: Wanted[Area][number], builtIns: Map<string, string>): Promise<Use[]> {
  const { place } = resource;
  if ("source" in resource)
    return readSource(resource.source, GLOBALS).named.flatMap(({ name, line = 1, sourceId }): Use[] => {
      const [space = "", ...rest] = name.split(".");
      // Code calls a built-in by its provider's namespace. If the connection is unclear here, the server checks the
      // call.
      const connection = isBuiltIn(space) ? (sourceId ?? builtIns.get(space)) : undefined;
      if (DIRECTORY_NAMES.includes(name) || (isBuiltIn(space) && (sourceId || !connection))) return [];
      const reference = space === FUNCTIONS ? name : [connection ?? [], rest].flat().join(".");
      return [[reference, { ...place, lineOf: () => line }, ""]];
    });
  if (!("stages" in resource)) {
    const { triggers = [] } = resource;
    await checkTriggers(triggers);
    const polls = triggers.flatMap(({ poll }, index): Use[] =>
      poll ? [[poll.call, place, `triggers.${index}.poll.call`]] : [],
    );
    const script: Use[] = resource.script ? [[`scripts.${resource.script}`, place, "script"]] : [];
    return [...resourceUses(resource.resources, place, "resources"), ...script, ...polls];
  }
  checkScript(resource);
  return resource.stages.flatMap(({ call, resources = [] }, index): Use[] =>
    call ? [[call, place, `stages.${index}.call`]] : resourceUses(resources, place, `stages.${index}.resources`),
  );
}

/**
 * Reports unknown references, and returns the resources in the order for saving. `onServer` has every operation on the
 * server, candidates included, by connection.
 */
export async function orderedResources(
  wanted: Wanted,
  existing: Configuration,
  onServer: Map<string, Map<string, unknown>>,
  faults: Faults,
): Promise<WantedResource[]> {
  const known = new Set([
    ...[...onServer].flatMap(([name, operations]) => [name, ...operations.keys().map((each) => `${name}.${each}`)]),
    ...wanted.connections.flatMap(({ name, operations }) => [
      name,
      ...operations.map((each) => `${name}.${each.name}`),
    ]),
    ...areaSchema.options.flatMap((area) => [...wanted[area], ...existing[area]].map(({ name }) => `${area}.${name}`)),
  ]);
  const kinds = new Map([...existing.connections, ...wanted.connections].map(({ name, kind }) => [name, kind]));
  const byKind = Map.groupBy(kinds, ([, kind]) => kind);
  const builtIns = new Map(
    [...byKind].flatMap(([kind, [first, second]]) => (first && !second ? [[kind, first[0]]] : [])),
  );

  const all = new Map<string, WantedResource>();
  for (const area of areaSchema.options) {
    for (const resource of wanted[area]) {
      const uses = (await faults.check(resource.place, () => findUses(resource, builtIns))) ?? [];
      for (const [reference, place, path] of uses.filter(([each]) => !known.has(each))) {
        const advice = didYouMean(reference, [...known]) || " Add it, or check its name.";
        faults.add(place, path, `${reference} is neither in these files nor on the server.${advice}`);
      }
      all.set(`${area}.${resource.name}`, { area, resource, uses: uses.map(([reference]) => reference) });
    }
  }
  for (const [index, holder] of (wanted.policy?.holders ?? []).entries())
    if (wanted.policy && !known.has(`agents.${holder}`))
      faults.add(wanted.policy.place, `holders.${index}`, `${holder} is not an agent. Add it, or check its name.`);

  const ordered: WantedResource[] = [];
  function visit(reference: string) {
    const each = all.get(reference);
    if (!each || !all.delete(reference)) return;
    each.uses.forEach(visit);
    ordered.push(each);
  }
  [...all.keys()].forEach(visit);
  return ordered;
}
