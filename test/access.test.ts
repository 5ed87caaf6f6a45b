import { beforeAll, describe, expect, test } from "vitest";
import { clientOf, withToken } from "./support/client.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization, working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { DESCRIPTION, startSystem } from "./support/system.ts";

// Written out here, and not read from the product: a route that is not listed is for people alone.
const RUNS = ["runs.list", "runs.get", "runs.start", "runs.finishStage", "runs.cancel"];
const ofResources = (...verbs) =>
  ["agents", "functions", "scripts"].flatMap((kind) => verbs.map((verb) => `${kind}.${verb}`));
const ANY_TOKEN = [
  "organizations.list",
  "organizations.get",
  "calls.call",
  "files.get",
  "writes.list",
  "writes.get",
  "plans.get",
  ...RUNS,
];
const USE_TOKEN = [
  ...ANY_TOKEN,
  "connections.list",
  "connections.get",
  "operations.list",
  "operations.get",
  ...ofResources("list"),
  "documents.list",
  "integrations.list",
];
const AUDIT = [
  ...["list", "download", "verify", "retention"].map((verb) => `log.${verb}`),
  ...["accessReport.list", "accessReport.download", "monitor.overview", "writes.retention"],
];
const ADMIN_TOKEN = [
  ...AUDIT,
  ...USE_TOKEN,
  ...["create", "update", "discover", "disable"].map((verb) => `connections.${verb}`),
  ...["author", "enable", "preview", "classify", "revoke", "block"].map((verb) => `operations.${verb}`),
  "configuration.get",
  "agents.try",
  "operations.suggest",
  ...["triggers.list", "triggers.listAll", "triggers.firings", "triggers.previewSchedule", "triggers.pause"],
  ...ofResources("get", "versions", "activation", "save", "discard", "test"),
  ...["signatures.list", "signatures.get", "connections.dependents", "documentation.read"],
  ...["policy.get", "policy.preview", "integrations.missingMethods"],
  ...["resources", "breaks", "check"].map((verb) => `monitor.${verb}`),
  ...["responses", "eraseResponses", "keeping", "setKeeping"].map((verb) => `operations.${verb}`),
];

const READER = ["organizations.get", "agents.list", "console.search"];
const INSPECT = [
  "connections.list",
  "connections.get",
  "operations.list",
  "operations.get",
  ...ofResources("get", "versions", "activation"),
  ...["functions.list", "scripts.list", "signatures.list", "signatures.get", "runs.list", "runs.get"],
  ...["monitor.resources", "monitor.breaks", "connections.dependents", "documents.list"],
  ...["triggers.list", "triggers.listAll", "triggers.firings", "triggers.previewSchedule"],
  ...["policy.get", "policy.preview", "integrations.list", "integrations.missingMethods"],
];
const DECIDE = [
  "list",
  "get",
  "inbox",
  "approve",
  "refuse",
  "revoke",
  "decideMany",
  "settle",
  "requeue",
  "stop",
  "check",
  "file",
]
  .map((verb) => `writes.${verb}`)
  .concat("batches.list", "batches.get", "batches.stop", "plans.list", "plans.get");
const MY_MAIL = ["myMail.get", "myMail.choose", "myMail.test"];
const BY_ROLE = {
  reader: READER,
  approver: [...READER, ...DECIDE, ...MY_MAIL],
  auditor: [...READER, ...INSPECT, ...AUDIT],
  writer: [
    ...READER,
    ...INSPECT,
    ...DECIDE,
    ...MY_MAIL,
    "calls.call",
    "files.get",
    "runs.start",
    "runs.finishStage",
    "runs.cancel",
  ],
};

describe.each(ENGINES)("who may do what, on %s", (engine) => {
  const product = sharedProduct(engine);
  const routes = [];
  beforeAll(async () => {
    const { paths } = await clientOf(product).get("/openapi.json");
    for (const [path, item] of Object.entries(paths)) {
      for (const [method, { operationId }] of Object.entries(item))
        routes.push({ id: operationId, method: method.toUpperCase(), path });
    }
  });
  const inOrganization = () => routes.filter(({ path }) => path.startsWith("/orgs/{org}"));

  /** Each route's answer code, by its id. The body is one that no route accepts, so nothing changes. */
  async function walk(caller, some, names, body = { unheardOf: true }) {
    const codes = {};
    for (const { id, method, path } of some) {
      const url = path.replace(
        /\{(\w+)\}/g,
        (_placeholder, name) =>
          ({
            connection: "finance",
            operation: "pay",
            agent: "clerk",
            name: "clerk",
            reference: "finance.pay",
            ...names,
          })[name] ?? "x",
      );
      codes[id] = await caller.code(method, url, method === "GET" ? undefined : body);
    }
    return codes;
  }
  const idsWhere = (codes, matches) =>
    Object.keys(codes)
      .filter((id) => matches(codes[id]))
      .toSorted();

  test("no token reaches a person's route, whatever else is wrong with the request", async () => {
    const org = await working(product);
    const { writeId, digest } = await org.pay();
    const personOnly = routes.filter(({ id }) => !ADMIN_TOKEN.includes(id));
    expect(personOnly.map(({ id }) => id)).toEqual(
      expect.arrayContaining(["writes.approve", "agents.activate", "connections.enable", "tokens.issue"]),
    );

    const admin = await org.token("admin");
    const withCookieToo = clientOf(product, () => ({
      authorization: `Bearer ${admin.token}`,
      cookie: org.admin.cookie,
      origin: product.url,
    }));
    for (const caller of [org.agent, await org.token("use"), admin, withCookieToo, withToken(product, "not-a-token")]) {
      for (const [names, body] of [
        [{ org: org.name, writeId }, { digest }],
        [{ org: "no_such_org" }, "{not json"],
      ]) {
        expect(idsWhere(await walk(caller, personOnly, names, body), (code) => code !== "person_required")).toEqual([]);
      }
      expect(await caller.code("POST", "/api/auth/change-password", {})).toBe("person_required");
    }
    expect((await org.write({ writeId })).status).toBe("pending");
  });

  test("each scope of token reaches its own routes and no more", async () => {
    const org = await working(product);
    for (const [caller, allowed] of [
      [org.agent, ANY_TOKEN],
      [await org.token("use"), USE_TOKEN],
      [await org.token("admin"), ADMIN_TOKEN],
    ]) {
      const codes = await walk(caller, routes, { org: org.name });
      expect(idsWhere(codes, (code) => code !== "person_required" && code !== "forbidden")).toEqual(allowed.toSorted());
    }
  });

  test("each role reaches its own routes and no more, and so does a token of theirs", async () => {
    const org = await working(product);
    for (const [role, allowed] of Object.entries(BY_ROLE)) {
      const person = await org.member(role);
      expect(
        idsWhere(await walk(person, inOrganization(), { org: org.name }), (code) => code !== "forbidden"),
        role,
      ).toEqual(allowed.toSorted());
      const codes = await walk(await org.token("admin", person), inOrganization(), { org: org.name });
      expect(
        idsWhere(codes, (code) => code !== "forbidden" && code !== "person_required"),
        role,
      ).toEqual(allowed.filter((id) => ADMIN_TOKEN.includes(id)).toSorted());
    }
  });

  test("without signing in, only set-up, invitation and password links answer", async () => {
    const codes = await walk(clientOf(product), routes, { org: "first" });
    expect(idsWhere(codes, (code) => code !== "unauthenticated")).toEqual([
      "invitations.accept",
      "invitations.inspect",
      "passwordResets.complete",
      "passwordResets.request",
      "passwordResets.status",
      "setup.complete",
      "setup.status",
    ]);
  });

  test("an admin token prepares and tightens, and reaches no field that only a person may set", async () => {
    const org = await working(product);
    const token = await org.token("admin");
    const elsewhere = await startSystem();
    elsewhere.files["/other.json"] = {
      ...DESCRIPTION,
      paths: { ...DESCRIPTION.paths, "/foreign": { get: { operationId: "foreign" } } },
    };
    const uploaded = JSON.stringify({
      ...DESCRIPTION,
      paths: { ...DESCRIPTION.paths, "/wipe": { get: { operationId: "wipe" } } },
    });
    const credential = { type: "bearer", token: "a-rotated-key" };
    const steps = [
      ["PATCH", "", { credential }, "ok"],
      ["PATCH", "", { address: org.system.url, credential }, "ok"],
      ["PATCH", "", { address: elsewhere.url, credential }, "person_required"],
      ["PATCH", "", { address: `${org.system.url}/v2` }, "person_required"],
      ["PATCH", "", { provider: "sevdesk" }, "person_required"],
      ["PATCH", "", { name: "books" }, "person_required"],
      ["PATCH", "", { credential: { type: "query", name: "force", value: "true" } }, "person_required"],
      ["PUT", "/operations/pay", { method: "POST", path: "/refunds" }, "person_required"],
      ["PATCH", "/operations/pay", { class: "low" }, "person_required"],
      ["POST", "/operations/deleteInvoice/enable", { class: "read", input: { id: "1" } }, "person_required"],
      ["PATCH", "/operations/deleteInvoice", { money: true }, "ok"],
      ["PATCH", "/operations/deleteInvoice", { money: false }, "person_required"],
      ["POST", "/operations/deleteInvoice/enable", { money: false, input: { id: "1" } }, "person_required"],
      ["POST", "/operations/deleteInvoice/enable", { input: { id: "1" } }, "ok"],
      ["PUT", "/operations/sneak", { method: "POST", path: "/payments", class: "read" }, "person_required"],
      ["PUT", "/operations/sneak", { method: "GET", path: "/pay-by-get" }, "ok"],
      ["POST", "/operations/sneak/enable", {}, "person_required"],
      ["POST", "/discover", { document: uploaded }, "ok"],
      ["POST", "/operations/wipe/enable", {}, "person_required"],
      ["POST", "/discover", { url: `${elsewhere.url}/other.json` }, "ok"],
      ["POST", "/operations/foreign/enable", {}, "person_required"],
      ["POST", "/operations/listInvoices/enable", {}, "ok"],
      ["POST", "/operations/listInvoices/revoke", {}, "ok"],
      ["POST", "/operations/listInvoices/enable", {}, "person_required"],
      ["POST", "/operations/listInvoices/block", {}, "ok"],
      ["POST", "/operations/listInvoices/revoke", {}, "ok"],
      ["POST", "/operations/listInvoices/enable", {}, "not_enabled"],
      ["PATCH", "/operations/getInvoice", { class: "low" }, "ok"],
      ["PATCH", "/operations/getInvoice", { class: "read" }, "person_required"],
    ];
    for (const [method, path, body, code] of steps) {
      expect(
        await token.code(method, org.finance + path, body),
        `${method} ${path} ${JSON.stringify(body).slice(0, 80)}`,
      ).toBe(code);
    }
    expect(org.system.received.map(({ method, url }) => `${method} ${url}`)).toEqual(["GET /invoices"]);
    expect(elsewhere.received).toEqual([]);
  });

  test("a token cannot shed a raised class by redefining a candidate, or by discovering it away and back", async () => {
    const org = await working(product);
    const token = await org.token("admin");
    await org.admin.ok("PATCH", `${org.finance}/operations/listInvoices`, { class: "high" });
    await token.post(`${org.finance}/discover`, {
      document: JSON.stringify({ ...DESCRIPTION, paths: { "/x": { get: {} } } }),
    });
    await token.post(`${org.finance}/discover`);
    expect((await token.get(`${org.finance}/operations/listInvoices`)).class).toBe("high");
    expect(
      (await token.ok("PUT", `${org.finance}/operations/listInvoices`, { method: "GET", path: "/invoices" })).class,
    ).toBe("high");
  });

  test("one organization reaches nothing of another's", async () => {
    const [ours, theirs] = [await working(product), await working(product)];
    const write = await theirs.pay();
    const outsider = await ours.member("admin");
    const everywhere = withToken(product, (await outsider.post("/tokens", { scope: "admin" })).token);
    // The last belongs to someone who is an Admin of both, but it is limited to one.
    for (const caller of [outsider, everywhere, ours.agent, await ours.token("admin")]) {
      const codes = await walk(
        caller,
        inOrganization(),
        { org: theirs.name, writeId: write.writeId },
        { digest: write.digest },
      );
      expect(codes).toEqual(await walk(caller, inOrganization(), { org: "no_such_org" }));
      expect(idsWhere(codes, (code) => !["not_found", "person_required", "forbidden"].includes(code))).toEqual([]);
      expect(await caller.code("GET", `${ours.base}/writes/${write.writeId}`)).toBe("not_found");
      expect((await caller.get("/orgs?limit=1000")).items.map(({ name }) => name)).not.toContain(theirs.name);
      if (!caller.token) continue;
      const client = await mcpClient(product, caller.token);
      expect((await callTool(client, "get_write", { writeId: write.writeId })).code).toBe("not_found");
      expect((await callTool(client, "guide", { organizationId: theirs.name })).code).toBe("not_found");
      await expect(mcpClient(product, caller.token, `/mcp?org=${theirs.name}`)).rejects.toThrow();
    }

    const member = await theirs.member("reader");
    const invitation = await theirs.admin.post(`${theirs.base}/invitations`, {
      email: "new@example.test",
      role: "reader",
    });
    const byTheirIds = [
      ["POST", `/writes/${write.writeId}/approve`, { digest: write.digest }],
      ["POST", `/writes/${write.writeId}/refuse`],
      ["POST", `/writes/${write.writeId}/requeue`],
      ["POST", `/writes/${write.writeId}/settle`, { outcome: "sent" }],
      ["POST", `/agents/clerk/tokens/${theirs.agent.id}/revoke`],
      ["PATCH", `/members/${member.userId}`, { role: "admin" }],
      ["DELETE", `/invitations/${invitation.id}`],
    ];
    for (const [method, path, body] of byTheirIds)
      expect(await outsider.code(method, ours.base + path, body), path).toBe("not_found");
    expect(JSON.stringify(await ours.log())).not.toContain(write.writeId);
    expect((await theirs.write(write)).status).toBe("pending");
    expect(theirs.system.received).toEqual([]);
  });

  test("an agent sees its own writes and no other caller's", async () => {
    const org = await working(product);
    await org.goLive("other", ["finance.pay"]);
    const [mine, theirs] = [await org.pay(1), await org.pay(1, {}, await org.agentToken("other"))];
    const { items } = await org.agent.get(`${org.base}/writes`);
    expect(items.map(({ writeId }) => writeId)).toEqual([mine.writeId]);
    expect(JSON.stringify(items)).not.toContain(theirs.writeId);
    expect(
      (await callTool(await mcpClient(product, org.agent.token), "get_write", { writeId: theirs.writeId })).code,
    ).toBe("not_found");
  });

  test("a public organization shows a visitor what a Reader sees: its AGENTS.md and the names of its agents", async () => {
    const org = await working(product);
    await org.goLive("members", ["finance"]);
    await org.admin.ok("PATCH", org.base, { public: true, agentsMd: "Ask nicely." });
    const visitor = await (await newOrganization(product)).member("admin");
    expect(idsWhere(await walk(visitor, inOrganization(), { org: org.name }), (code) => code !== "forbidden")).toEqual(
      READER.toSorted(),
    );
    expect(await visitor.get(org.base)).toMatchObject({ agentsMd: "Ask nicely.", role: null });
    expect((await visitor.get(`${org.base}/agents`)).items).toEqual([{ name: "clerk" }, { name: "members" }]);

    const client = await mcpClient(
      product,
      (await visitor.post("/tokens", { scope: "use" })).token,
      `/mcp?org=${org.name}`,
    );
    expect(await callTool(client, "guide", { organizationId: org.name })).toMatchObject({
      agentsMd: "Ask nicely.",
      agents: ["clerk", "members"],
      operations: [],
    });
    expect((await callTool(client, "finance__getInvoice", { id: "1" })).code).toBe("not_offered");
    await org.admin.ok("PATCH", org.base, { public: false });
    expect(await visitor.code("GET", org.base)).toBe("not_found");
  });

  test("a cookie request from another origin, or from none, is refused", async () => {
    const org = await working(product);
    const write = await org.pay();
    const from = (origin) => clientOf(product, () => ({ cookie: org.admin.cookie, ...(origin && { origin }) }));
    for (const origin of ["https://other.example", org.system.url, `${product.url}.other.example`, "null", undefined]) {
      expect((await org.approve(write, from(origin))).body.code, origin).toBe("cross_origin");
    }
    expect(await from("https://other.example").code("GET", `${org.base}/writes`)).toBe("cross_origin");
    expect(await from("https://other.example").code("POST", "/api/auth/sign-in/email", {})).toBe("cross_origin");
    expect(org.system.received).toEqual([]);
    expect((await org.approve(write, from(product.url.replace("127.0.0.1", "localhost")))).body.status).toBe("sent");
  });
});
