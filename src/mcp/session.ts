// Lists and calls the tools of one token. Each request sees what the token holds at that moment.
import type { Tool } from "@modelcontextprotocol/server";
import { holderOf, notOfferedError } from "../access/index.ts";
import { actorOf } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";
import { startFunction } from "../runs/code.ts";
import { heldByCaller } from "../runs/holdings.ts";
import { findByToolName, referenceOfFullName } from "../runs/portable/names.ts";
import { createRunner, functionNameOf, revisionOf } from "../runs/start.ts";
import { adminTools } from "./admin-tools.ts";
import { answerFunction, answerOperation, recipientOf } from "./answers.ts";
import { chooseOrganization, type Session } from "./organization.ts";
import { ownTools } from "./own-tools.ts";
import { withRealKeys } from "./real-keys.ts";
import { noSuchTool, type ToolAnswer, toolAnswer } from "./tool.ts";
import { operationTools } from "./tools.ts";

/** An agent has only one organization, and `run` takes a `runId` only for a script. */
const needlessInputs = ({ principal }: Session, { name }: Tool, mayHaveScript: boolean) => [
  ...(principal.kind === "agent" ? ["organizationId"] : []),
  ...(name === "run" && !mayHaveScript ? ["runId"] : []),
];

function withoutInputs(tool: Tool, keys: string[]): Tool {
  const kept = Object.entries(tool.inputSchema.properties ?? {}).filter(([key]) => !keys.includes(key));
  return { ...tool, inputSchema: { ...tool.inputSchema, properties: Object.fromEntries(kept) } };
}

/**
 * Lists the caller's tools. A tool's name does not include the organization, so operations are listed only if the
 * caller has a single organization to call in.
 */
export async function listTools(session: Session): Promise<Tool[]> {
  if (session.admin) return [...adminTools.values()].map(({ tool }) => tool);
  const { services, principal } = session;
  const [actor, chosen] = [actorOf(principal), await chooseOrganization(session)];
  const snapshot = chosen && (await services.snapshots.current(chosen.id));
  const held = snapshot ? heldByCaller(snapshot, { actor }) : [];
  const mayHaveScript = !snapshot || snapshot.agents.get(holderOf(actor))?.body.script;
  const own = [...ownTools.values()]
    .filter(({ forScripts }) => !forScripts || mayHaveScript)
    .map(({ tool }) => withoutInputs(tool, needlessInputs(session, tool, Boolean(mayHaveScript))));
  return held.length <= services.limits.listedTools ? [...own, ...operationTools(held, own)] : own;
}

async function callOperationTool(session: Session, name: string, input: JsonObject): Promise<JsonObject> {
  const { services, principal } = session;
  const chosen = await chooseOrganization(session);
  const snapshot = chosen && (await services.snapshots.current(chosen.id, revisionOf(principal)));
  const held = snapshot && findByToolName(heldByCaller(snapshot, { actor: actorOf(principal) }), name);
  const reference = held?.reference ?? referenceOfFullName(name);
  if (!reference) throw noSuchTool();
  if (!snapshot)
    throw notOfferedError(
      "Operations need the Writer or Admin role, in just one organization or in the one that /mcp?org=NAME names. Call guide to see yours.",
    );
  const functionName = functionNameOf(reference);
  if (functionName === undefined)
    return withRealKeys(held, input, (real) => answerOperation(session, snapshot, reference, real));
  const runner = await createRunner(services, principal, snapshot.orgId);
  return withRealKeys(held, input, async (real) =>
    answerFunction(recipientOf(session, snapshot.orgId), await startFunction(runner, functionName, real)),
  );
}

export function callTool(session: Session, name: string, input: JsonObject): Promise<ToolAnswer> {
  if (session.admin) return toolAnswer(adminTools.get(name)?.call(session, input) ?? Promise.reject(noSuchTool()));
  return toolAnswer(ownTools.get(name)?.call(session, input) ?? callOperationTool(session, name, input));
}
