import type { KindScreens } from "../screens.ts";
import { Discover } from "./discover.tsx";

export const mcpScreens: KindScreens = {
  label: "MCP server",
  about: "An MCP server's tools, reviewed and watched for changes",
  address: {
    placeholder: "https://crm.example.com/mcp",
    hint: "The full address, which usually ends in /mcp or /sse. A server that runs only as a local command needs a wrapper that serves it over HTTP.",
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
