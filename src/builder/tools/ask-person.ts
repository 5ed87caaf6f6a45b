import { z } from "zod";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { areaSchema } from "../../configuration/schema.ts";
import { jsonObject, text } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { hasEnded } from "../../writes/index.ts";
import { handOver, handOverOperation, suggestedSlotSchema } from "../handover.ts";
import { ended } from "../outcome.ts";
import { splitReference, type ToolContext } from "../tool-context.ts";

const input = z.strictObject({
  for: z.enum(["credential", "operation", "go_live", "decision"]),
  name: text(300).describe(
    "The connection, operation, agent, functions.NAME, scripts.NAME or write id, depending on for",
  ),
  slot: suggestedSlotSchema
    .strict()
    .optional()
    .describe("For a credential: its type, and its header's or parameter's name, if known"),
  input: jsonObject.optional().describe("For an operation: an input to fill its form with"),
  environment: environmentSchema.optional(),
});

/** Hands the step over, after checking that its subject exists and still needs a person. */
async function ask(context: ToolContext, request: z.infer<typeof input>) {
  const { client, org } = context;
  const { name, slot } = request;
  if (request.for === "decision") {
    const { writeId, status } = await client.writes.get({ org, writeId: name });
    return hasEnded(status)
      ? ended("skipped", `The write's status is ${status}, so there is nothing to decide.`)
      : { ...handOver(context, { for: request.for, writeId }), status };
  }
  if (request.for === "credential") {
    const { name: connection } = await client.connections.get({ org, connection: name });
    return handOver(context, { for: request.for, connection, slot });
  }
  if (request.for === "operation") {
    await client.operations.get({ org, ...splitReference(name) });
    return handOverOperation(context, name, request);
  }
  const area = areaSchema.safeParse(name.split(".")[0]).data ?? "agents";
  const newest = await client[area].get({ org, name: name.replace(`${area}.`, "") });
  if (newest.live)
    return ended("skipped", `Version ${newest.version} of ${name} is live already, and there is no draft.`);
  return handOver(context, { for: request.for, area, name: newest.name, version: newest.version });
}

export const askPerson = modelTool({
  name: "ask_person",
  description:
    "Shows the person a form for a step only they may do. credential: enter a connection's key or sign in, unseen by you. operation: make its first call, say whether an MCP tool changes anything, lower its class, or accept a changed response. go_live: make the newest version live. decision: approve or refuse a write.",
  input,
  title: ({ name, for: step }) =>
    ({
      credential: `Ask you for the credential of ${name}`,
      operation: `Ask you to look at ${name}`,
      go_live: `Ask you to make ${name} live`,
      decision: "Ask you to decide on a write",
    })[step],
  call: async (context: ToolContext, request) => ({ ...(await ask(context, request)) }),
});
