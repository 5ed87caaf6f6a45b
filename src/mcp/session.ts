// What one token may list and call over MCP, worked out afresh for each request.
import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import { holderOf } from "../access/caller.ts";
import { notOfferedError } from "../access/offered.ts";
import { actorOf } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";
import { heldByCaller } from "../runs/holdings.ts";
import { callOnce } from "../runs/start.ts";
import { adminTools } from "./admin-tools.ts";
import { chosenOrganization, type Session } from "./organization.ts";
import { ownTools } from "./own-tools.ts";
import { noSuchTool, toolResult } from "./tool.ts";
import { plainReference, toolNameOf, toolOf } from "./tools.ts";

/** A tool's name says nothing of an organization, so a member gets operations as tools only where there is one to call in. */
export async function listTools(session: Session): Promise<Tool[]> {
  if (session.admin) return [...adminTools.values()].map(({ tool }) => tool);
  const { services, principal } = session;
  const [actor, chosen] = [actorOf(principal), await chosenOrganization(session)];
  const snapshot = chosen && (await services.snapshots.current(chosen.id));
  const held = snapshot ? heldByCaller(snapshot, { actor }) : [];
  const mayHaveScript = !snapshot || snapshot.agents.get(holderOf(actor))?.body.script;
  return [
    ...[...ownTools.values()].filter(({ forScripts }) => !forScripts || mayHaveScript).map(({ tool }) => tool),
    ...(held.length <= services.limits.listedTools ? held.map(toolOf) : []),
  ];
}

async function callHeld(session: Session, name: string, input: JsonObject): Promise<JsonObject> {
  const { services, principal } = session;
  const chosen = await chosenOrganization(session);
  let reference = plainReference(name);
  if (chosen && !reference) {
    // A name that was cut can only be looked for among what the caller holds.
    const held = heldByCaller(await services.snapshots.current(chosen.id), { actor: actorOf(principal) });
    reference = held.find((each) => toolNameOf(each.reference) === name)?.reference;
  }
  if (!reference) throw noSuchTool();
  if (chosen) return callOnce(services, principal, chosen.id, reference, input);
  throw notOfferedError(
    "Operations need the Writer or Admin role, in just one organization or in the one that /mcp?org=NAME names. Call guide to see yours.",
  );
}

export function callTool(session: Session, name: string, input: JsonObject): Promise<CallToolResult> {
  if (session.admin) return toolResult(adminTools.get(name)?.call(session, input) ?? Promise.reject(noSuchTool()));
  return toolResult(ownTools.get(name)?.call(session, input) ?? callHeld(session, name, input));
}
