import { hash } from "node:crypto";
import type { Tool } from "@modelcontextprotocol/server";
import { type Held, inputSchemaOfHeld } from "../runs/holdings.ts";

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 8;

/** `finance.getInvoice` is `finance__getInvoice`. A name that clients would refuse is cut, and ends in a hash of the whole. */
export function toolNameOf(reference: string): string {
  const name = reference.replace(".", "__");
  if (name.length <= MAX_NAME_LENGTH && !name.includes("$")) return name;
  // No operation's name has a hyphen, so this cannot be another's.
  return `${name.replaceAll("$", "_").slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}-${hash("sha256", reference).slice(0, HASH_LENGTH)}`;
}

/** The operation that an uncut name stands for. It need not be held or even exist: the gate answers that, and logs it. */
export function plainReference(name: string): string | undefined {
  const parts = name.length <= MAX_NAME_LENGTH && /^([a-z][a-z0-9]*(?:_[a-z0-9]+)*)__(\w+)$/.exec(name);
  return parts ? `${parts[1]}.${parts[2]}` : undefined;
}

const WAITS =
  "This is a write: unless the organization's policy covers it, it is not sent until a person approves it. The call then returns `pending` with an approval link.";

export function toolOf(held: Held): Tool {
  const { reference, summary, description, operation } = held;
  const reads = operation?.class === "read";
  return {
    name: toolNameOf(reference),
    description: [summary || reference, description, operation && !reads && WAITS].filter(Boolean).join("\n\n"),
    inputSchema: { ...inputSchemaOfHeld(held), type: "object" },
    annotations: { readOnlyHint: reads, destructiveHint: operation?.class === "high", openWorldHint: true },
  };
}
