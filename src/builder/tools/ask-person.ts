import { z } from "zod";
import { areaSchema } from "../../configuration/schema.ts";
import { jsonObject, text } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { type Handover, handOver, suggestedSlotSchema } from "../handover.ts";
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
  input: jsonObject.optional().describe("For an operation: an input to suggest"),
});

/** Builds the handover, after checking that its subject exists. */
async function buildHandover({ client, org }: ToolContext, request: z.infer<typeof input>): Promise<Handover> {
  const { name, slot } = request;
  if (request.for === "decision")
    return { for: request.for, writeId: (await client.writes.get({ org, writeId: name })).writeId };
  if (request.for === "credential")
    return { for: request.for, connection: (await client.connections.get({ org, connection: name })).name, slot };
  if (request.for === "operation") {
    await client.operations.get({ org, ...splitReference(name) });
    return { for: request.for, ...splitReference(name), input: request.input };
  }
  const area = areaSchema.safeParse(name.split(".")[0]).data ?? "agents";
  const newest = await client[area].get({ org, name: name.replace(`${area}.`, "") });
  return { for: request.for, area, name: newest.name, version: newest.version };
}

export const askPerson = modelTool({
  name: "ask_person",
  description:
    "Shows the person a form for a step only they may do. credential: enter a connection's key or sign in, unseen by you. operation: make its first call, say whether an MCP tool changes anything, lower its class, or accept a changed response. go_live: make the newest version live. decision: approve or refuse a write.",
  reads: true,
  input,
  title: ({ name, for: step }) =>
    ({
      credential: `Ask you for the credential of ${name}`,
      operation: `Ask you to look at ${name}`,
      go_live: `Ask you to make ${name} live`,
      decision: "Ask you to decide on a write",
    })[step],
  call: async (context: ToolContext, request) => handOver(context, await buildHandover(context, request)),
});
