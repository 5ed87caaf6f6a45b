import type { KindScreens } from "../screens.ts";
import { Discover } from "./discover.tsx";

export const mcpScreens: KindScreens = {
  label: "MCP server",
  about: "A server's tools, each reviewed and pinned",
  address: {
    placeholder: "https://crm.example.com/mcp",
    hint: "The whole address, which usually ends in /mcp or /sse. A server that runs only as a command needs a wrapper.",
    overHttp: true,
  },
  credentialTypes: [
    "bearer",
    "oauth2_discovered",
    "header",
    "headers",
    "basic",
    "query",
    "oauth2_authorization_code",
    "oauth2_client_credentials",
    "none",
  ],
  Start: Discover,
  canLeadToProvider: true,
  labelsAreHints: true,
};
