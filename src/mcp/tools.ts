// Presents held operations and functions as MCP tools.
import { hash } from "node:crypto";
import type { Tool } from "@modelcontextprotocol/server";
import { type Held, heldInputSchema } from "../runs/holdings.ts";

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 8;

/**
 * Turns `finance.getInvoice` into `finance__getInvoice`. A name that clients would reject (too long, or with `$`) is
 * shortened and ends in a hash of the reference.
 */
export function toToolName(reference: string): string {
  const name = reference.replace(".", "__");
  if (name.length <= MAX_NAME_LENGTH && !name.includes("$")) return name;
  // Operation names never contain a hyphen, so this cannot collide with an unshortened name.
  return `${name.replaceAll("$", "_").slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}-${hash("sha256", reference).slice(0, HASH_LENGTH)}`;
}

/**
 * The reference for a tool name that was not shortened. The operation need not be held or even exist: the gate checks
 * that, and logs the refusal.
 */
export function referenceFromToolName(name: string): string | undefined {
  const parts = name.length <= MAX_NAME_LENGTH && /^([a-z][a-z0-9]*(?:_[a-z0-9]+)*)__(\w+)$/.exec(name);
  return parts ? `${parts[1]}.${parts[2]}` : undefined;
}

const WRITE_NOTICE =
  "This is a write: unless the organization's policy covers it, it is not sent until a person approves it. The call then returns `pending` with an approval link.";

export function toMcpTool(held: Held): Tool {
  const { reference, summary, description, operation } = held;
  const reads = operation?.class === "read";
  return {
    name: toToolName(reference),
    description: [summary || reference, description, operation && !reads && WRITE_NOTICE].filter(Boolean).join("\n\n"),
    inputSchema: { ...heldInputSchema(held), type: "object" },
    annotations: { readOnlyHint: reads, destructiveHint: operation?.class === "high", openWorldHint: true },
  };
}
