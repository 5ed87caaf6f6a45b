// What only a person may do is handed over as a form. A handover only names its subject: the form fetches the facts
// that it shows, so a model cannot misstate them.
import { z } from "zod";
import { areaSchema } from "../configuration/schema.ts";
import { credentialSlotSchema } from "../kinds/credential.ts";
import type { Workbench } from "./workbench.ts";

/** Never an OAuth address, which would say where a client secret goes. */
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

function pathOf(handover: Handover): string {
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

/** As a tool's result has it. The console shows its form, and an outside assistant gives the link. */
export const handOver = ({ consoleUrl }: Workbench, handover: Handover) => ({
  needsPerson: { ...handover, url: consoleUrl + pathOf(handover) },
});
