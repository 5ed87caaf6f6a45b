import { z } from "zod";
import { pageOperations } from "../catalog/operations.ts";
import { listResources } from "../catalog/resources.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import { may } from "../identity/roles.ts";
import { text } from "../platform/input.ts";
import { orgAction } from "./action.ts";
import type { OrgContext } from "./change.ts";
import { inOrg } from "./schemas.ts";

const FOUND_OF_A_KIND = 8;

const foundSchema = z.object({
  kind: z.enum(["connection", "agent", "function", "script", "operation"]),
  name: z.string(),
  about: z.string(),
});
type Found = z.infer<typeof foundSchema>;

/** Those that have every word. A match in the name comes first, and then a shorter name. */
function best(all: Found[], words: string[]): Found[] {
  const has = (value: string) => words.every((word) => value.toLowerCase().includes(word));
  return all
    .filter(({ name, about }) => has(`${name} ${about}`))
    .sort((a, b) => Number(has(b.name)) - Number(has(a.name)) || a.name.length - b.name.length)
    .slice(0, FOUND_OF_A_KIND);
}

/** Enabled operations first. The others, which may be thousands, are asked for only to fill the list. */
async function findOperations({ services, org }: OrgContext, words: string[]): Promise<Found[]> {
  const snapshot = await services.snapshots.current(org.id);
  const foundOf = (connectionId: string, { name, summary }: { name: string; summary: string }): Found => ({
    kind: "operation",
    name: referenceOf(snapshot, { connectionId, operation: name }),
    about: summary,
  });
  const enabled = [...snapshot.enabled.values()].map((operation) => foundOf(operation.connectionId, operation));
  const found = best(enabled, words);
  for (const { id, name } of words.length > 0 ? snapshot.connectionsById.values() : []) {
    if (found.length >= FOUND_OF_A_KIND) break;
    const search = words.filter((word) => !name.includes(word)).join(" ");
    const { items } = await pageOperations(services.store.db, id, { limit: FOUND_OF_A_KIND, search });
    found.push(...items.filter(({ state }) => state !== "enabled").map((operation) => foundOf(id, operation)));
  }
  return found.slice(0, FOUND_OF_A_KIND);
}

export const search = orgAction({
  method: "GET",
  path: "/search",
  summary: "Find connections, agents, functions, scripts and operations by name. A Reader finds only agents.",
  ability: "browse",
})
  .input(inOrg.extend({ text: text(200).default("") }))
  .output(z.object({ items: z.array(foundSchema) }))
  .handler(async ({ context, input }) => {
    const { services, org } = context;
    const words = input.text.toLowerCase().match(/[^\s.]+/g) ?? [];
    const named = (kind: Found["kind"], all: Iterable<{ name: string }>) =>
      best(
        Array.from(all, ({ name }) => ({ kind, name, about: "" })),
        words,
      );
    const resources = async (kind: "agent" | "function" | "script") =>
      named(kind, await listResources(services.store.db, org.id, kind));
    if (!may(org.role, "inspect")) return { items: await resources("agent") };
    return {
      items: [
        ...named("connection", (await services.snapshots.current(org.id)).connectionsById.values()),
        ...(await resources("agent")),
        ...(await resources("function")),
        ...(await resources("script")),
        ...(await findOperations(context, words)),
      ],
    };
  });
