// Presents held operations and functions as MCP tools.
import type { Tool } from "@modelcontextprotocol/server";
import { type Held, heldInputSchema } from "../runs/holdings.ts";

const WRITE_NOTICE =
  "This is a write: unless the organization's policy covers it, it is not sent until a person approves it. The call then returns `pending` with an approval link.";

export function toMcpTool([name, held]: [string, Held]): Tool {
  const { reference, summary, description, operation } = held;
  const reads = operation?.class === "read";
  return {
    name,
    description: [summary || reference, description, operation && !reads && WRITE_NOTICE].filter(Boolean).join("\n\n"),
    inputSchema: { ...heldInputSchema(held), type: "object" },
    annotations: { readOnlyHint: reads, destructiveHint: operation?.class === "high", openWorldHint: true },
  };
}
