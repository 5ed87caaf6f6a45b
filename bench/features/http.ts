// The features of the HTTP API. Each is a function of the organization and the round's number, which checks its answer.
// A feature with `first` is timed after that step, which is not timed itself.
import assert from "node:assert/strict";
import { BASE, functionOf, scriptOf } from "./organization.ts";
import { inTurn, some } from "./systems.ts";

/** Any change makes a new snapshot, and so empties whatever was worked out from the one before. */
export const changeSomething = ({ patch }, round) =>
  patch("/connections/erp/operations/put0", { sentence: `Replace a record, wording ${round}` });

const shows =
  (path, text) =>
  async ({ get }) =>
    assert.ok(JSON.stringify(await get(path)).includes(text), path);
const afterChange = (run) => ({ first: changeSomething, run });

const downloads =
  (path, text) =>
  async ({ product }) => {
    const response = await fetch(`${product.url}/api/v1${BASE}${path}`, { headers: { cookie: product.admin.cookie } });
    assert.ok((await response.text()).includes(text), path);
  };

function discovering(label, kind, name, usualCount) {
  const found = (org, listing) => assert.equal(listing.found, usualCount * org.times);
  return {
    [`Discover ${label}`]: {
      run: async (org) => found(org, await org.connect("another", kind)),
      last: ({ post }) => post("/connections/another/archive", {}),
    },
    [`Discover ${label} again`]: async (org) => found(org, await org.post(`/connections/${name}/discover`, {})),
  };
}

function lifecycle(label, path, bodyOf) {
  const save = (org) => org.put(path, bodyOf(org));
  const test = async ({ post }) => assert.ok((await post(`${path}/test`, {})).passed);
  return {
    [`Save ${label}`]: save,
    [`Show ${label}`]: afterChange(shows(path, '"verdict"')),
    [`Test ${label}`]: test,
    [`Preview making ${label} live`]: shows(`${path}/activation`, '"toRun":[]'),
    [`Make ${label} live`]: {
      async first(org) {
        const saved = await save(org);
        await test(org);
        return saved;
      },
      run: ({ post }, _round, { version }) => post(`${path}/activate`, { version }),
    },
  };
}

const broad = ({ times }) => ({
  resources: [
    ...some(100 * times, (n) => `erp.put${n}`),
    ...some(80 * times, (n) => `erp.get${20 * times + n}`),
    "functions.long",
  ],
});

export const http = {
  "List connections": shows("/connections", '"branch0"'),
  "Show a connection": shows("/connections/erp", '"enabledCount"'),
  "List a connection's dependents": shows("/connections/erp/dependents", '"broad"'),
  "Disable and enable a connection": ({ post }) =>
    post("/connections/erp/disable").then(() => post("/connections/erp/enable")),
  ...discovering("an API", "api", "erp", 200),
  ...discovering("an MCP server", "mcp", "tools", 30),
  ...discovering("a database", "postgres", "books", 30),
  "Browse a database's tables": shows("/connections/books/schema", '"ledger0"'),
  "List operations": shows("/connections/erp/operations", '"get0"'),
  "Search operations": shows("/connections/erp/operations?search=ledger+99", '"get99"'),
  "Show an operation": shows("/connections/erp/operations/get0", '"broad"'),
  "Enable an operation": ({ post }, round) =>
    post(`/connections/erp/operations/get${99 - round}/enable`, { input: { id: "1" } }),
  "Enable a table": ({ post }, round) => post(`/connections/books/operations/listLedger${round}/enable`, { input: {} }),
  "Change an operation": changeSomething,
  "Preview a wide response": ({ post, times }) =>
    post(`/connections/erp/operations/get${99 * times}/preview`, { input: { id: "wide" } }),
  "Show kept responses": (org) => shows(`/connections/erp/operations/get${99 * org.times}/responses`, "field99")(org),
  async "Read many operations, and keep their responses"(org) {
    const read = (n) => org.agent.call(`erp__get${20 * org.times + n}`, { id: "1" });
    for (const answer of await inTurn(20 * org.times, read)) assert.match(answer, /"succeeded"/);
    await shows(`/connections/erp/operations/get${20 * org.times}/responses`, "field11")(org);
  },
  "List signatures": shows("/signatures", '"reference"'),
  "Search signatures": afterChange(shows("/signatures?search=foreign+payment", "payment")),
  "Show a signature": shows("/signatures/erp.get0", "api.erp.get0"),
  "List agents": afterChange(shows("/agents", '"agent0"')),
  "List functions": afterChange(shows("/functions", '"check0"')),
  "List scripts": afterChange(shows("/scripts", '"routine0"')),
  "List an agent's versions": shows("/agents/edited/versions", '"gains"'),
  ...lifecycle("a function", "/functions/long", ({ times }) => functionOf(5 * times, 10 * times)),
  ...lifecycle("a script", "/scripts/long", ({ times }) => scriptOf(8 * times)),
  ...lifecycle("an agent", "/agents/large", broad),
  "List verdicts": afterChange(shows("/monitor/resources", '"unusable"')),
  "List breaks": shows("/monitor/breaks", '"due"'),
  "Probe the systems": async ({ post }) => assert.ok((await post("/monitor/check", {})).checked),
  "List runs": shows("/runs", '"runId"'),
  "The log's first page": shows("/log", '"actor"'),
  "Search the log in vain": shows("/log?search=nowhere", '"items":[]'),
  "Export the log": downloads("/log/export?format=csv", "finance.getInvoice"),
  "Verify the log": async ({ post }) => assert.ok((await post("/log/verify", {})).intact),
  "The overview": shows("/monitor/overview?range=30d", '"causes"'),
  "The access report": afterChange(shows("/access-report", '"grants"')),
  "Search the access report in vain": shows("/access-report?search=nowhere", '"items":[]'),
  "Export the access report": downloads("/access-report/export?format=csv", "erp.put0"),
  "Search by name in vain": shows("/search?text=nowhere", '"items":[]'),
  "The first-run checklist": shows("/first-run", '"done"'),
  "Preview a policy": ({ post }) => post("/policy/preview", { name: "Routine", classes: ["high"] }),
  "Read the configuration": shows("/configuration", '"routine0"'),
  "List members": shows("/members", "person0@"),
  "Change a member's role": ({ patch }, round) => patch("/members/usr_0", { role: round % 2 ? "writer" : "auditor" }),
  "Remove a member": ({ product }, round) => product.admin.ok("DELETE", `${BASE}/members/usr_${round + 1}`),
  "List invitations": shows("/invitations", "invited0@"),
  "List an agent's tokens": shows("/agents/broad/tokens", "Client"),
  "Make and revoke a token": async ({ post }) =>
    post(`/agents/broad/tokens/${(await post("/agents/broad/tokens", {})).id}/revoke`),
  "List channels": shows("/channels", "Hook 0"),
  "Test a channel": async ({ get, post }) => post(`/channels/${(await get("/channels")).items[0].id}/test`),
};
