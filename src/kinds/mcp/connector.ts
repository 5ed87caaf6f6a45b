import type { Connector } from "../connector.ts";
import { PLAIN_TYPES } from "../credential.ts";
import type { ToolRequest } from "../requests.ts";
import { readWebAddress } from "../web-address.ts";
import { prepare, type ToolCall } from "./call.ts";
import { discover } from "./discover.ts";
import { beforeClosing, listenForChanges, stopListeners } from "./notices.ts";
import { closeSessions } from "./protocol/sessions.ts";
import { send } from "./send.ts";

/** The connector for remote MCP servers, whose tools are the operations. */
export const mcp: Connector<ToolCall, ToolRequest> = {
  namespace: {
    name: "mcp",
    manual: "Tools of MCP servers. The output is the tool's structured content, or else its text.",
    listVerb: "listTools",
  },
  credentialTypes: [...PLAIN_TYPES, "oauth2_discovered", "oauth2_client_credentials", "oauth2_authorization_code"],
  usesHttp: true,
  labelsAreHints: true,
  changeNotices: { listen: listenForChanges, beforeClosing },
  mayReachProvider: true,
  // A trailing slash is kept, because some servers treat /mcp and /mcp/ as different paths.
  readAddress: (text) => ({ address: readWebAddress(text).href }),
  discover,
  prepare,
  send,
  async close() {
    await stopListeners();
    await closeSessions();
  },
};
