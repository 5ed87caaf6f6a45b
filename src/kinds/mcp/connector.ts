import type { Connector } from "../connector.ts";
import type { ToolRequest } from "../requests.ts";
import { readWebAddress } from "../web-address.ts";
import { prepare, type ToolCall } from "./call.ts";
import { discover } from "./discover.ts";
import { stopListeners } from "./notices.ts";
import { closeSessions } from "./protocol/sessions.ts";
import { send } from "./send.ts";

export const mcp: Connector<ToolCall, ToolRequest> = {
  credentialTypes: [
    "bearer",
    "basic",
    "header",
    "headers",
    "query",
    "oauth2_discovered",
    "oauth2_client_credentials",
    "oauth2_authorization_code",
  ],
  labelsAreHints: true,
  mayReachProvider: true,
  // A slash at the end is kept: to some servers /mcp and /mcp/ are two places.
  readAddress: (text) => ({ address: readWebAddress(text).href }),
  discover,
  prepare,
  send,
  async close() {
    await stopListeners();
    await closeSessions();
  },
};
