import { z } from "zod";
import { areaSchema } from "../../configuration/schema.ts";
import { jsonObject, text } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { type Handover, handOver, suggestedSlotSchema } from "../handover.ts";
import { partsOf, type Workbench } from "../workbench.ts";

const input = z.strictObject({
  for: z.enum(["credential", "operation", "go_live", "decision"]),
  name: text(300).describe(
    "Of the connection; the operation; the agent, functions.NAME or scripts.NAME; or the write's id",
  ),
  slot: suggestedSlotSchema
    .strict()
    .optional()
    .describe("For a credential: its type, and its header's or parameter's name, if known"),
  input: jsonObject.optional().describe("For an operation: an input to suggest"),
});

async function handoverOf({ client, org }: Workbench, asked: z.infer<typeof input>): Promise<Handover> {
  const { name, slot } = asked;
  if (asked.for === "decision")
    return { for: asked.for, writeId: (await client.writes.get({ org, writeId: name })).writeId };
  if (asked.for === "credential")
    return { for: asked.for, connection: (await client.connections.get({ org, connection: name })).name, slot };
  if (asked.for === "operation") {
    await client.operations.get({ org, ...partsOf(name) });
    return { for: asked.for, ...partsOf(name), input: asked.input };
  }
  const area = areaSchema.safeParse(name.split(".")[0]).data ?? "agents";
  const newest = await client[area].get({ org, name: name.replace(`${area}.`, "") });
  return { for: asked.for, area, name: newest.name, version: newest.version };
}

export const askPerson = modelTool({
  name: "ask_person",
  description:
    "Hands the person the form for what only they may do. credential: enter a connection's key or sign in, unseen by you. operation: make its first call, say whether an MCP tool changes anything, lower its class, or accept a changed response. go_live: make the newest version live. decision: approve or refuse a write.",
  reads: true,
  input,
  title: ({ name, for: what }) =>
    ({
      credential: `Ask you for the credential of ${name}`,
      operation: `Ask you to look at ${name}`,
      go_live: `Ask you to make ${name} live`,
      decision: "Ask you to decide on a write",
    })[what],
  call: async (bench: Workbench, asked) => handOver(bench, await handoverOf(bench, asked)),
});
