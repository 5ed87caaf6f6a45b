// The tools of /mcp, for an agent that holds a whole API, and those of /mcp/admin.
import assert from "node:assert/strict";
import { changeSomething } from "./http.ts";
import { functionOf } from "./organization.ts";

const says = (caller, tool, input, text) => async (org) => {
  const answer = await org[caller].call(tool, input);
  assert.ok(answer.includes(text) && !answer.includes('"isError":true'), answer.slice(0, 300));
};

const searches = says("agent", "guide", { search: "show a foreign payment" }, "foreign payment");

export const tools = {
  "List the tools": { first: changeSomething, run: async ({ agent }) => assert.match(await agent.list(), /"guide"/) },
  guide: says("agent", "guide", {}, "api.erp"),
  "guide, to explain a connection": says("agent", "guide", { explain: "api.erp" }, "signatures"),
  "guide, to search": searches,
  "guide, to search after a change": { first: changeSomething, run: searches },
  "guide, for a misspelt name": async ({ agent }) =>
    assert.match(await agent.call("guide", { explain: "api.erp.gett1" }), /api.erp.get1/),
  "inspect, for everything": { first: changeSomething, run: says("assistant", "inspect", {}, "routine0") },
  "inspect, for a connection": says("assistant", "inspect", { kind: "connection", name: "erp" }, "get0"),
  "inspect, for an operation": says("assistant", "inspect", { kind: "operation", name: "erp.get0" }, "signature"),
  "inspect, for an agent": says("assistant", "inspect", { kind: "agent", name: "broad" }, "erp.get0"),
  "draft, for a function": (org, round) =>
    says("assistant", "draft", { name: `drafted${round}`, function: functionOf(2) }, "go_live")(org),
  "org_admin, for the log": says("assistant", "org_admin", { verb: "read_log" }, "actor"),
};
