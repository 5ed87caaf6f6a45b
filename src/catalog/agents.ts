import { insertOrganization } from "../identity/organizations.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { Db, Json } from "../platform/store/store.ts";

/** The built-in agent that stands for members and their own assistants. */
export const MEMBERS = "members";

/** Names its connection by id, so a renamed connection keeps its grants and a new one of the same name gets none. */
export interface Grant {
  connectionId: string;
  operation: string;
}

export interface Agent {
  id: string;
  orgId: string;
  name: string;
  latestVersion: number;
  liveVersion: number | null;
}

export interface AgentVersion {
  agentId: string;
  version: number;
  instructions: string;
  grants: Grant[];
  createdBy: string;
  createdAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    agents: Agent;
    agentVersions: Omit<AgentVersion, "grants"> & { grants: Json<Grant[]> };
  }
}

export const grantKey = ({ connectionId, operation }: Grant): string => `${connectionId}.${operation}`;

export const listAgents = (db: Db, orgId: string): Promise<Agent[]> =>
  db.selectFrom("agents").selectAll().where("orgId", "=", orgId).execute();

export async function getAgent(db: Db, orgId: string, name: string): Promise<Agent> {
  const agent = await db
    .selectFrom("agents")
    .selectAll()
    .where("orgId", "=", orgId)
    .where("name", "=", name)
    .executeTakeFirst();
  if (!agent) throw new CountersignError("not_found", `There is no agent named ${name}. Check the list of agents.`);
  return agent;
}

/** Saves a new immutable version, and the agent too if it is new. Nothing goes live. */
export async function saveVersion(
  tx: Db,
  orgId: string,
  name: string,
  { grants, ...fields }: Pick<AgentVersion, "instructions" | "grants" | "createdBy">,
): Promise<Agent> {
  const agent = await tx
    .insertInto("agents")
    .values({ id: newId("agt"), orgId, name, latestVersion: 1 })
    .onConflict((conflict) =>
      conflict
        .columns(["orgId", "name"])
        .doUpdateSet((row) => ({ latestVersion: row("agents.latestVersion", "+", 1) })),
    )
    .returningAll()
    .executeTakeFirstOrThrow();
  await tx
    .insertInto("agentVersions")
    .values({
      ...fields,
      agentId: agent.id,
      version: agent.latestVersion,
      grants: JSON.stringify(grants),
      createdAt: Date.now(),
    })
    .execute();
  return agent;
}

export async function getVersion(db: Db, agent: Agent, version: number): Promise<AgentVersion> {
  const found = await db
    .selectFrom("agentVersions")
    .selectAll()
    .where("agentId", "=", agent.id)
    .where("version", "=", version)
    .executeTakeFirst();
  if (!found)
    throw new CountersignError(
      "not_found",
      `${agent.name} has no version ${version}. Its newest is ${agent.latestVersion}.`,
    );
  return found;
}

export const versionsBefore = (db: Db, agent: Agent, before: number, count: number): Promise<AgentVersion[]> =>
  db
    .selectFrom("agentVersions")
    .selectAll()
    .where("agentId", "=", agent.id)
    .where("version", "<", before)
    .orderBy("version", "desc")
    .limit(count)
    .execute();

export async function makeLive(tx: Db, agent: Agent, version: number): Promise<void> {
  await tx.updateTable("agents").set({ liveVersion: version }).where("id", "=", agent.id).execute();
}

export const liveVersions = (db: Db, orgId: string) =>
  db
    .selectFrom("agents")
    .innerJoin("agentVersions", (join) => join.onRef("agentId", "=", "agents.id").onRef("version", "=", "liveVersion"))
    .select(["name", "version", "instructions", "grants"])
    .where("orgId", "=", orgId)
    .orderBy("name")
    .execute();

/** A new organization, whose `members` agent is live and holds nothing. */
export async function foundOrganization(tx: Db, name: string) {
  const organization = await insertOrganization(tx, name);
  await makeLive(
    tx,
    await saveVersion(tx, organization.id, MEMBERS, { instructions: "", grants: [], createdBy: "Countersign" }),
    1,
  );
  return organization;
}
