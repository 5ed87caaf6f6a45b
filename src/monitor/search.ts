import { z } from "zod";
import { pageOperations } from "../catalog/operations.ts";
import { listResources } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { ResourceKind } from "../catalog/versions.ts";
import type { Standing } from "../identity/organizations.ts";
import { may } from "../identity/roles.ts";
import type { Db } from "../platform/store/store.ts";
import type { MonitorServices } from "./follow.ts";

const MAX_PER_KIND = 8;

export const foundSchema = z.object({
  kind: z.enum(["connection", "agent", "function", "script", "operation"]),
  name: z.string(),
  about: z.string(),
});
type Found = z.infer<typeof foundSchema>;

/** Returns the best items that contain every word. A match in the name ranks first, and then a shorter name. */
function bestMatches(all: Found[], words: string[]): Found[] {
  const has = (value: string) => words.every((word) => value.toLowerCase().includes(word));
  return all
    .filter(({ name, about }) => has(`${name} ${about}`))
    .sort((a, b) => Number(has(b.name)) - Number(has(a.name)) || a.name.length - b.name.length)
    .slice(0, MAX_PER_KIND);
}

/** Finds enabled operations first. The others may number thousands, so they are queried only to fill the list. */
async function findOperations(db: Db, snapshot: Snapshot, words: string[]): Promise<Found[]> {
  const foundOf = (connectionId: string, { name, summary }: { name: string; summary: string }): Found => ({
    kind: "operation",
    name: referenceOf(snapshot, { connectionId, operation: name }),
    about: summary,
  });
  const enabled = [...snapshot.enabled.values()].map((operation) => foundOf(operation.connectionId, operation));
  const found = bestMatches(enabled, words);
  for (const { id, name } of words.length > 0 ? snapshot.connectionsById.values() : []) {
    if (found.length >= MAX_PER_KIND) break;
    const search = words.filter((word) => !name.includes(word)).join(" ");
    const { items } = await pageOperations(db, id, { limit: MAX_PER_KIND, search });
    found.push(...items.filter(({ state }) => state !== "enabled").map((operation) => foundOf(id, operation)));
  }
  return found.slice(0, MAX_PER_KIND);
}

/** Finds the items whose names match `query`. A role that may not inspect finds only agents. */
export async function searchByName({ store: { db }, snapshots }: MonitorServices, org: Standing, query: string) {
  const words = query.toLowerCase().match(/[^\s.]+/g) ?? [];
  const match = (kind: Found["kind"], all: Iterable<{ name: string }>) =>
    bestMatches(
      [...all].map(({ name }) => ({ kind, name, about: "" })),
      words,
    );
  const resources = async (kind: ResourceKind) => match(kind, await listResources(db, org.id, kind));
  if (!may(org.role, "inspect")) return resources("agent");
  const snapshot = await snapshots.current(org.id);
  return [
    ...match("connection", snapshot.connectionsById.values()),
    ...(await Array.fromAsync(["agent", "function", "script"] as const, resources)).flat(),
    ...(await findOperations(db, snapshot, words)),
  ];
}
