// A handover asks the person to do a step that only a person may do, in a form. It carries only the name of its
// subject. The form fetches the facts that it shows, so a model cannot misstate them.
import { z } from "zod";
import { areaSchema } from "../configuration/schema.ts";
import { credentialSlotSchema } from "../kinds/credential.ts";
import type { ToolContext } from "./tool-context.ts";

/**
 * What a model may suggest about a credential. It excludes OAuth addresses, which decide where a client secret is sent.
 */
export const suggestedSlotSchema = credentialSlotSchema.pick({ type: true, name: true });

export const handoverSchema = z.discriminatedUnion("for", [
  z.object({ for: z.literal("credential"), connection: z.string(), slot: suggestedSlotSchema.optional() }),
  z.object({
    for: z.literal("operation"),
    connection: z.string(),
    operation: z.string(),
    input: z.unknown().optional(),
  }),
  z.object({ for: z.literal("go_live"), area: areaSchema, name: z.string(), version: z.number() }),
  z.object({ for: z.literal("decision"), writeId: z.string() }),
]);
export type Handover = z.infer<typeof handoverSchema>;

function consolePath(handover: Handover): string {
  switch (handover.for) {
    case "credential":
      return `/connections/${handover.connection}`;
    case "operation":
      return `/connections/${handover.connection}?tab=operations&operation=${handover.operation}`;
    case "go_live":
      return `/agents/${handover.area === "agents" ? "" : `${handover.area}/`}${handover.name}`;
    case "decision":
      return `/approvals/${handover.writeId}`;
  }
}

/** Wraps a handover as a tool's result. The console shows it as a form, and an outside assistant passes on the link. */
export const handOver = ({ consoleUrl }: ToolContext, handover: Handover) => ({
  needsPerson: { ...handover, url: consoleUrl + consolePath(handover) },
});
