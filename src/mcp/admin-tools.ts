// The tools and prompt of /mcp/admin. They are the Builder's, so a token can do here exactly what it can do in the HTTP
// API.

import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { FROM_OUTSIDE, HOW_TO_BUILD } from "../builder/instructions.ts";
import { createToolContext } from "../builder/tool-context.ts";
import { builderTools } from "../builder/tools/tools.ts";
import { getStanding, listStandings } from "../identity/organizations.ts";
import { invalidField } from "../platform/errors.ts";
import { id } from "../platform/input.ts";
import { onlyMatch, type Session } from "./organization.ts";

import { defineTool } from "./tool.ts";

const organizationId = id.optional().describe("An organization's name. Leave it out if you are an Admin of only one.");

/** The organization that was named, or else the caller's only one as an Admin, or else its only one as a member. */
async function chooseAdminOrganization({ services, principal }: Session, requested: string | undefined) {
  if (requested) return (await getStanding(services.store.db, principal, requested)).name;
  const standings = await listStandings(services.store.db, principal);
  const only = onlyMatch(standings, ({ role }) => role === "admin") ?? onlyMatch(standings, ({ role }) => role);
  if (only) return only.name;
  throw invalidField("organizationId", `is required: ${standings.map(({ name }) => name).join(", ")}`);
}

export const adminTools = new Map(
  builderTools.map((tool) =>
    defineTool(
      { ...tool, input: tool.input.extend({ organizationId }) },
      async (session, { organizationId: requested, ...input }) => {
        const org = await chooseAdminOrganization(session, organizationId.parse(requested));
        return tool.call(createToolContext(session.services, session.principal, org), input);
      },
    ),
  ),
);

export const CONNECT_PROMPT: Prompt = {
  name: "connect_system",
  title: "Connect a system",
  description: "Connects a system, proves the few operations that a job needs, and drafts the agent that holds them.",
  arguments: [{ name: "need", description: "Such as: let the invoice agent fetch POs from finance", required: false }],
};

export function getPrompt(name: string, need: string | undefined): GetPromptResult {
  if (name !== CONNECT_PROMPT.name)
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is only the prompt ${CONNECT_PROMPT.name}.`);
  const text = `${HOW_TO_BUILD}\n\n${FROM_OUTSIDE} Begin with inspect.\n\n${need ? `What I need: ${need}` : "Ask me what I need."}`;
  return { description: CONNECT_PROMPT.description, messages: [{ role: "user", content: { type: "text", text } }] };
}
