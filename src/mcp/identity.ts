// How the server introduces itself to MCP clients.
import { version } from "../platform/package.ts";

export const SERVER_INFO = { name: "countersign", title: "Countersign", version };
export const SERVER_OPTIONS = {
  capabilities: { tools: {} },
  instructions: "Call guide first. Reads return at once. Writes wait for a person's approval.",
};
export const ADMIN_OPTIONS = {
  ...SERVER_OPTIONS,
  instructions: "You can read, prepare and restrict. Widening access or going live needs a person in the console.",
};
