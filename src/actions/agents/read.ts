import { z } from "zod";
import { getAgent, getVersion, listAgents, versionsBefore } from "../../catalog/agents.ts";
import { may } from "../../identity/roles.ts";
import { pageOf, toPage } from "../../platform/store/page.ts";
import { orgAction } from "../action.ts";
import { inAgent, inOrg, listOf, paging, pagingByNumber } from "../schemas.ts";
import { versionSchema, versionView } from "./view.ts";

const standing = z.object({
  liveVersion: z.number().nullable(),
  latestVersion: z.number(),
  liveResourceCount: z.number(),
});

export const list = orgAction({
  method: "GET",
  path: "/agents",
  summary: "List agents. A Reader gets only their names.",
  ability: "browse",
  tokens: ["use", "admin"],
})
  .input(inOrg.extend(paging))
  .output(listOf(standing.partial().extend({ name: z.string() })))
  .handler(async ({ context: { gate, org }, input }) => {
    const { holders } = await gate.snapshots.current(org.id);
    const agents = (await listAgents(gate.store.db, org.id)).map((agent) =>
      may(org.role, "inspect")
        ? { ...agent, liveResourceCount: holders.get(agent.name)?.grants.size ?? 0 }
        : { name: agent.name },
    );
    return pageOf(agents, input, ({ name }) => name);
  });

export const get = orgAction({
  method: "GET",
  path: "/agents/{agent}",
  summary: "Show an agent, with its newest version",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inAgent)
  .output(versionSchema.extend({ name: z.string(), liveVersion: z.number().nullable(), liveInstructions: z.string() }))
  .handler(async ({ context: { gate, org }, input }) => {
    const agent = await getAgent(gate.store.db, org.id, input.agent);
    const newest = await getVersion(gate.store.db, agent, agent.latestVersion);
    const snapshot = await gate.snapshots.current(org.id);
    return {
      ...agent,
      ...versionView(snapshot, agent, newest),
      liveInstructions: snapshot.holders.get(agent.name)?.instructions ?? "",
    };
  });

export const versions = orgAction({
  method: "GET",
  path: "/agents/{agent}/versions",
  summary: "List an agent's versions, newest first",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inAgent.extend(pagingByNumber))
  .output(listOf(versionSchema))
  .handler(async ({ context: { gate, org }, input: { agent: name, limit, cursor = Number.POSITIVE_INFINITY } }) => {
    const agent = await getAgent(gate.store.db, org.id, name);
    const rows = await versionsBefore(gate.store.db, agent, Math.min(cursor, agent.latestVersion + 1), limit + 1);
    const snapshot = await gate.snapshots.current(org.id);
    return toPage(
      rows.map((row) => versionView(snapshot, agent, row)),
      limit,
      ({ version }) => version,
    );
  });
