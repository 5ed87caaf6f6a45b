// What one token may list and call over MCP, worked out afresh for each request.
import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from "@modelcontextprotocol/server";
import { notOffered } from "../gate/offered.ts";
import { actorOf } from "../identity/principal.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { heldByCaller } from "../runs/holdings.ts";
import { callOnce } from "../runs/start.ts";
import { holderOf } from "../writes/write.ts";
import { chosenOrganization, type Session } from "./organization.ts";
import { ownTools } from "./own-tools.ts";
import { plainReference, toolNameOf, toolOf } from "./tools.ts";

/** A tool's name says nothing of an organization, so a member gets operations as tools only where there is one to call in. */
export async function listTools(session: Session): Promise<Tool[]> {
  const { gate, principal } = session;
  const [actor, chosen] = [actorOf(principal), await chosenOrganization(session)];
  const snapshot = chosen && (await gate.snapshots.current(chosen.id));
  const held = snapshot ? heldByCaller(snapshot, { actor }) : [];
  const mayHaveScript = !snapshot || snapshot.agents.get(holderOf(actor))?.body.script;
  return [
    ...[...ownTools.values()].filter(({ forScripts }) => !forScripts || mayHaveScript).map(({ tool }) => tool),
    ...(held.length <= gate.limits.listedTools ? held.map(toolOf) : []),
  ];
}

async function callHeld(session: Session, name: string, input: JsonObject): Promise<JsonObject> {
  const { gate, principal } = session;
  const chosen = await chosenOrganization(session);
  let reference = plainReference(name);
  if (chosen && !reference) {
    // A name that was cut can only be looked for among what the caller holds.
    const held = heldByCaller(await gate.snapshots.current(chosen.id), { actor: actorOf(principal) });
    reference = held.find((each) => toolNameOf(each.reference) === name)?.reference;
  }
  if (!reference)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");
  if (chosen) return callOnce(gate, principal, chosen.id, reference, input);
  throw notOffered(
    "Operations need the Writer or Admin role, in just one organization or in the one that /mcp?org=NAME names. Call guide to see yours.",
  );
}

const resultOf = (value: object) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

export async function callTool(session: Session, name: string, input: JsonObject): Promise<CallToolResult> {
  try {
    const result = await (ownTools.get(name)?.call(session, input) ?? callHeld(session, name, input));
    const failedRun = "logs" in result && isObject(result.error) && result.error;
    return failedRun
      ? { ...resultOf({ code: failedRun.code, message: failedRun.message, ...result }), isError: true }
      : resultOf(result);
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return { ...resultOf(publicError(error).toJSON()), isError: true };
  }
}
