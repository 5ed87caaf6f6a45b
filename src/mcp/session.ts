// What one token may list and call over MCP, worked out afresh for each request.
import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import { viewWrite } from "../actions/writes/view.ts";
import { passGate } from "../gate/call.ts";
import type { Gate } from "../gate/gate.ts";
import { notOffered } from "../gate/questions.ts";
import { listStandings, type Standing, standingIn } from "../identity/organizations.ts";
import { type AgentToken, actorOf, type MemberToken } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { id, parseInput } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { findWrite, noSuchWrite } from "../writes/queries.ts";
import { holderOf } from "../writes/write.ts";
import { guideInput, guideTo, HOW_TO_WORK } from "./guide.ts";
import { heldOperations, heldReference, plainReference, toolOf } from "./tools.ts";

export interface Session {
  gate: Gate;
  principal: AgentToken | MemberToken;
}

const getWriteInput = z.strictObject({ writeId: id });

function builtIn(name: string, description: string, input: z.ZodObject): Tool {
  const { $schema: _dialect, ...schema }: JsonObject = z.toJSONSchema(input, { io: "input" });
  return {
    name,
    description,
    inputSchema: { ...schema, type: "object" },
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
}

const BUILT_IN = [
  builtIn(
    "guide",
    "Read this first: how to work here, the organization's AGENTS.md, your instructions and the operations that you hold.",
    guideInput,
  ),
  builtIn(
    "get_write",
    "What became of a write: whether it still waits, was refused and why, or was sent and with what answer.",
    getWriteInput,
  ),
];

const mayCallIn = ({ principal }: Session, { role }: Standing) => principal.kind === "agent" || may(role, "call");

/** A tool's name says nothing of an organization, so a member gets tools only where there is one to call in. */
async function soleOrganization(session: Session): Promise<string | undefined> {
  const { gate, principal } = session;
  if (principal.kind === "agent") return principal.orgId;
  const [first, second] = (await listStandings(gate.store.db, principal)).filter((standing) =>
    mayCallIn(session, standing),
  );
  return second ? undefined : first?.id;
}

async function holdings({ gate, principal }: Session, orgId: string) {
  const snapshot = await gate.snapshots.current(orgId);
  return { snapshot, holder: snapshot.holders.get(holderOf(actorOf(principal))) };
}

export async function listTools(session: Session): Promise<Tool[]> {
  const orgId = await soleOrganization(session);
  if (!orgId) return BUILT_IN;
  const { snapshot, holder } = await holdings(session, orgId);
  return [...BUILT_IN, ...heldOperations(snapshot, holder).slice(0, session.gate.limits.listedTools).map(toolOf)];
}

async function guide(session: Session, input: z.infer<typeof guideInput>): Promise<JsonObject> {
  const { gate, principal } = session;
  const visible = await listStandings(gate.store.db, principal);
  const own = visible.filter(({ role }) => principal.kind === "agent" || role !== null);
  const chosen = input.organizationId ?? (own.length === 1 ? own[0]?.id : undefined);
  if (!chosen) {
    const next =
      "Call guide again with one of these as organizationId. For its operations as tools, connect to /mcp?org=NAME.";
    return { howToWork: HOW_TO_WORK, organizations: visible.map(({ name, role }) => ({ name, role })), next };
  }
  const standing = await standingIn(gate.store.db, principal, chosen);
  const { snapshot, holder } = await holdings(session, standing.id);
  return {
    ...guideTo(snapshot, mayCallIn(session, standing) ? holder : undefined, input),
    agents: [...snapshot.holders.keys()],
  };
}

async function getWrite({ gate, principal }: Session, { writeId }: z.infer<typeof getWriteInput>): Promise<JsonObject> {
  for (const org of await listStandings(gate.store.db, principal)) {
    const allowed = principal.kind === "agent" || may(org.role, "decide");
    if (allowed && (await findWrite(gate.store.db, { orgId: org.id }, writeId)))
      return viewWrite({ gate, principal, org }, writeId);
  }
  throw noSuchWrite(writeId);
}

async function callOperation(session: Session, name: string, input: JsonObject): Promise<JsonObject> {
  const orgId = await soleOrganization(session);
  let reference = plainReference(name);
  if (orgId && !reference) {
    const { snapshot, holder } = await holdings(session, orgId);
    reference = heldReference(snapshot, holder, name);
  }
  if (!reference)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");
  if (!orgId) {
    throw notOffered(
      "Operations need the Writer or Admin role, in just one organization or in the one that /mcp?org=NAME names. Call guide to see yours.",
    );
  }
  const { gate, principal } = session;
  const revision = principal.kind === "agent" ? principal.revision : undefined;
  return passGate(gate, { orgId, revision, caller: { actor: actorOf(principal), purpose: "call" }, reference, input });
}

function run(session: Session, name: string, input: JsonObject): Promise<JsonObject> {
  if (name === "guide") return guide(session, parseInput(guideInput, input));
  if (name === "get_write") return getWrite(session, parseInput(getWriteInput, input));
  return callOperation(session, name, input);
}

const resultOf = (value: object) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

export async function callTool(session: Session, name: string, input: JsonObject): Promise<CallToolResult> {
  try {
    return resultOf(await run(session, name, input));
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return { ...resultOf(publicError(error).toJSON()), isError: true };
  }
}
