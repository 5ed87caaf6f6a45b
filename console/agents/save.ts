import { type Agent, client } from "../api.ts";

type Changes = Partial<Pick<Agent, "instructions" | "resources" | "script">>;

/** A new draft: the newest version, with these changes. */
export const saveAgent = (org: string, { name, instructions, resources, script }: Agent, changes: Changes) =>
  client.agents.save({ org, name, instructions, resources, script, ...changes });
