// The tools of the Builder, and of an admin's own assistant on /mcp/admin.
import { askPerson } from "./ask-person.ts";
import { createConnection, defineOperation, discover, prove, readDocumentation } from "./connect.ts";
import { draft } from "./draft.ts";
import { governTool, orgAdmin } from "./govern.ts";
import { inspect } from "./inspect.ts";
import { tryAgent } from "./try-agent.ts";

export const builderTools = [
  orgAdmin,
  governTool,
  inspect,
  createConnection,
  discover,
  readDocumentation,
  defineOperation,
  prove,
  draft,
  tryAgent,
  askPerson,
];
