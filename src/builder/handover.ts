// A handover asks the person to do a step that only a person may do, in a form. It carries only the name of its
// subject, and what the model suggests. The form fetches the facts that it shows, so a model cannot misstate them.
import { z } from "zod";
import { type Environment, environmentSchema } from "../catalog/endpoints.ts";
import { areaSchema } from "../configuration/schema.ts";
import { credentialSlotSchema } from "../kinds/credential.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import { ended } from "./outcome.ts";
import { splitReference, type ToolContext } from "./tool-context.ts";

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
    environment: environmentSchema.optional(),
  }),
  z.object({ for: z.literal("go_live"), area: areaSchema, name: z.string(), version: z.number() }),
  z.object({ for: z.literal("decision"), writeId: z.string() }),
]);
export type Handover = z.infer<typeof handoverSchema>;

function consolePath(handover: Handover): string {
  switch (handover.for) {
    case "credential":
      return `/connections/${handover.connection}?edit=credential`;
    case "operation":
      return `/connections/${handover.connection}?tab=operations&operation=${handover.operation}`;
    case "go_live":
      return `/agents/${handover.area === "agents" ? "" : `${handover.area}/`}${handover.name}`;
    case "decision":
      return `/approvals/${handover.writeId}`;
  }
}

function whatIsNotDone(handover: Handover): string {
  switch (handover.for) {
    case "credential":
      return `A person must enter the credential of ${handover.connection}. This step changed nothing.`;
    case "operation":
      return `${handover.connection}.${handover.operation} was not called. A person must take it from here.`;
    case "go_live":
      return `Version ${handover.version} of ${handover.name} is a draft, and has no effect until a person makes it live.`;
    case "decision":
      return "A person must decide on the write. This step sent nothing.";
  }
}

/** Wraps a handover as a tool's result. The console shows it as a form, and an outside assistant passes on the link. */
export const handOver = ({ consoleUrl }: ToolContext, handover: Handover, query = "") => ({
  ...ended("handed_over", whatIsNotDone(handover)),
  needsPerson: { ...handover, url: consoleUrl + consolePath(handover) + query },
});

/** Hands an operation over with what the model suggests for its call. The link names the suggestion only by its id. */
export async function handOverOperation(
  context: ToolContext,
  reference: string,
  { input = {}, environment }: { input?: JsonObject | undefined; environment?: Environment | undefined },
) {
  const named = splitReference(reference);
  if (Object.keys(input).length === 0 && environment !== "test")
    return handOver(context, { for: "operation", ...named });
  const { suggestionId } = await context.client.operations.suggest({ org: context.org, ...named, input, environment });
  return handOver(context, { for: "operation", ...named, input, environment }, `&suggestion=${suggestionId}`);
}

/**
 * Keeps one handover for each subject, so that only the last draft of an agent is offered. What the model suggested earlier
 * stays, unless it suggests something else.
 */
export function rememberHandover(handovers: Map<string, Handover>, handover: Handover): void {
  const key = digestOf({ ...handover, version: 0, input: 0, environment: 0, slot: 0 });
  const suggestsNothing =
    (handover.for === "operation" && !handover.input) || (handover.for === "credential" && !handover.slot);
  if (!suggestsNothing || !handovers.has(key)) handovers.set(key, handover);
}
