import { expect, test } from "vitest";
import { connected, newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { describing, json, startSystem } from "./support/system.ts";
import { saying, startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite");

const SIGN_IN = '<!DOCTYPE html><html><body><form method="post"><input type="password"></form></body></html>';
const NOTICE = "<html><body><h1>Back soon</h1></body></html>";

const answering =
  (type, body, status = 200, headers = {}) =>
  (_request, response) =>
    response.writeHead(status, { ...(type && { "content-type": type }), ...headers }).end(body);

/** What becomes of a read and of a write that both get this answer. */
async function outcomes(org, answer) {
  org.system.answer = answer;
  const { body: read } = await org.read();
  return [read.status ?? read.data.cause, (await org.approve(await org.pay())).body.status];
}

async function authored(org, name, method) {
  await org.admin.ok("PUT", `${org.finance}/operations/${name}`, { method, path: `/${name}` });
  const ask = async (step) => {
    const { body } = await org.admin.request("POST", `${org.finance}/operations/${name}/${step}`, { input: {} });
    if (body.writeId) return (await org.approve(body)).body.status;
    return body.data?.cause ?? "succeeded";
  };
  return { prove: () => ask("enable"), preview: () => ask("preview") };
}

test("a web page in place of data fails a read and leaves a write unknown, however it is labelled", async () => {
  const org = await working(product);
  const pages = [
    ["text/html; charset=utf-8", SIGN_IN],
    ["application/json", SIGN_IN],
    ["application/octet-stream", NOTICE],
    ["text/plain", `\uFEFF\n<!-- proxy -->\n${NOTICE}`],
    [undefined, "<br />\n<b>Fatal error</b>"],
    ["application/xhtml+xml", `<?xml version="1.0"?>${NOTICE}`],
    ["text/xml", `<?xml version="1.0"?>${NOTICE}`],
    ["text/html", "Please sign in."],
  ];
  for (const [type, page] of pages)
    expect(await outcomes(org, answering(type, page)), `${type} ${page}`).toEqual(["web_page", "unknown"]);
  expect(org.system.writes()).toHaveLength(pages.length);
  expect(await org.admin.get(org.finance)).toMatchObject({
    health: "failing",
    healthReason: expect.stringContaining("web page"),
  });
  expect((await org.admin.get(`${org.finance}/operations/getInvoice`)).breaks).toEqual([]);

  const redirecting = (request, response) =>
    (request.url === "/login" ? answering("text/html", SIGN_IN) : answering("", "", 302, { location: "/login" }))(
      request,
      response,
    );
  expect(await outcomes(org, redirecting)).toEqual(["web_page", "unknown"]);
});

test("data under a careless label, and an empty answer, are no web page", async () => {
  const org = await working(product);
  for (const answer of [
    answering("text/html", ' {"id":"INV-1","total":1,"note":"<b>paid</b>"}'),
    answering("text/plain", "OK"),
    answering("text/html", ""),
    answering(undefined, undefined, 204),
    answering("text/plain", "Accepted", 202),
    answering("application/xml", "<form><id>1</id></form>", 201),
  ])
    expect(await outcomes(org, answer)).toEqual(["succeeded", "sent"]);
});

test("a page with a file name is a download only as an attachment, and not for a write that gives JSON", async () => {
  const org = await working(product);
  const named = (how) => answering("text/html", SIGN_IN, 200, { "content-disposition": `${how}; filename="a.html"` });
  expect(await outcomes(org, named("inline"))).toEqual(["web_page", "unknown"]);
  expect(await outcomes(org, named("attachment"))).toEqual(["succeeded", "unknown"]);
});

test("a write that was proved with JSON is unknown when it gets words or XML", async () => {
  const org = await working(product);
  for (const answer of [
    answering("text/plain", "Unauthorized"),
    answering("application/json", "Down for maintenance", 202),
    answering("application/xml", "<error>Session expired</error>"),
  ])
    expect((await outcomes(org, answer))[1]).toBe("unknown");
});

test("a gateway that gave up is no evidence that a write had no effect", async () => {
  const org = await working(product);
  for (const [status, write] of [
    [408, "unknown"],
    [499, "unknown"],
    [403, "failed"],
  ])
    expect((await outcomes(org, answering("text/html", NOTICE, status)))[1]).toBe(write);
});

test("a proof that gets a web page enables nothing, unless its operation is described as one", async () => {
  const org = await connected(product);
  const giving = (operationId, type) => ({ operationId, responses: { 200: { content: { [type]: {} } } } });
  org.system.files["/openapi.json"] = describing({
    "/data": { get: giving("getData", "application/json"), post: giving("postData", "application/json") },
    "/table": { get: giving("getTable", "text/csv") },
    "/page": { get: giving("getPage", "text/html"), post: giving("postPage", "text/html") },
  });
  await org.admin.post(`${org.finance}/discover`);
  org.system.answer = answering("text/html", NOTICE);
  const states = {};
  for (const name of ["getData", "postData", "getTable", "getPage", "postPage"]) {
    const { body } = await org.admin.request("POST", `${org.finance}/operations/${name}/enable`, { input: {} });
    if (body.writeId) await org.approve(body);
    states[name] = (await org.admin.get(`${org.finance}/operations/${name}`)).state;
  }
  expect(states).toEqual({
    getData: "candidate",
    postData: "candidate",
    getTable: "candidate",
    getPage: "enabled",
    postPage: "enabled",
  });
});

test("an operation with no description is judged by its proof, and a sign-in form is never its answer", async () => {
  const org = await connected(product);
  const [report, table, order] = [
    await authored(org, "report", "GET"),
    await authored(org, "table", "GET"),
    await authored(org, "order", "POST"),
  ];
  org.system.answer = answering("text/html", SIGN_IN);
  expect([await report.prove(), await order.prove()]).toEqual(["web_page", "unknown"]);
  org.system.answer = answering("text/csv", "a;b");
  expect(await table.prove()).toBe("succeeded");
  org.system.answer = answering("text/html", NOTICE);
  expect([await report.prove(), await report.preview(), await table.preview()]).toEqual([
    "succeeded",
    "succeeded",
    "web_page",
  ]);
  org.system.answer = answering("text/html", SIGN_IN);
  expect(await report.preview()).toBe("web_page");
});

test("an account check that gets a web page has failed, and has not found another account", async () => {
  const org = await working(product);
  await org.admin.ok("PUT", `${org.finance}/account-check`, {
    operation: "getInvoice",
    input: { id: "INV-1" },
    path: "total",
    value: 119,
  });
  org.system.answer = answering("text/html", NOTICE);
  await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "another-key-1234" } });
  expect((await org.read()).body.message).toContain("web page");
  org.system.answerAsUsual();
  expect((await org.read()).body.status).toBe("succeeded");
});

test("with no success condition, a write whose answer denies success is unknown", async () => {
  const org = await working(product);
  for (const body of ['{"ok":false,"error":"closed"}', '{"success":false}'])
    expect(await outcomes(org, answering("text/plain", body)), body).toEqual(["succeeded", "unknown"]);
  const aboutARecord = answering("application/json", '{"check":{"ok":false}}');
  expect(await outcomes(org, aboutARecord)).toEqual(["succeeded", "sent"]);
});

test("the success condition holds whatever the content type", async () => {
  const org = await working(product);
  await org.admin.ok("PATCH", org.finance, { successCondition: { path: "ok", equals: true } });
  for (const type of ["text/plain", "text/html", "application/octet-stream", "text/csv", undefined]) {
    expect(await outcomes(org, answering(type, '{"ok":false}')), type).toEqual(["reported_error", "failed"]);
    expect(await outcomes(org, answering(type, '{"ok":true}')), type).toEqual(["succeeded", "sent"]);
  }
  for (const body of ["", "Something went wrong", "false", '{"ok":tr'])
    for (const type of ["text/plain", "application/json"])
      expect(await outcomes(org, answering(type, body)), body).toEqual(["reported_error", "unknown"]);
  expect(await outcomes(org, answering(undefined, undefined, 204))).toEqual(["succeeded", "sent"]);

  const download = await authored(org, "download", "GET");
  org.system.answer = answering("application/pdf", "%PDF-1.7");
  expect([await download.prove(), await download.preview()]).toEqual(["succeeded", "succeeded"]);

  await org.admin.ok("PATCH", org.finance, { successCondition: { path: "errors", equals: null } });
  expect(await outcomes(org, answering("text/plain", '{"errors":["no"]}'))).toEqual(["reported_error", "failed"]);
  expect(await outcomes(org, answering("text/plain", "Fatal error"))).toEqual(["reported_error", "unknown"]);
  expect(await outcomes(org, (_request, response) => json(response, 200, { errors: [] }))).toEqual([
    "succeeded",
    "sent",
  ]);
});

test.each([
  ["sevdesk", "text/html"],
  ["sevdesk", "application/json"],
  ["mcp", "text/html"],
])("a connection of kind %s that meets a web page labelled %s says so", async (kind, type) => {
  const org = await newOrganization(product);
  const system = await startSystem();
  system.answer = answering(type, SIGN_IN);
  const credential = { type: "bearer", token: "a-key-of-some-length" };
  await org.admin.post(`${org.base}/connections`, { name: "books", kind, address: system.url, credential });
  const { body } = await org.admin.request("POST", `${org.base}/connections/books/discover`, {});
  expect(body.data.cause).toBe("web_page");
  expect((await org.admin.get(`${org.base}/connections/books`)).healthReason).toContain("web page");
});

test("an MCP tool that passes on a web page in place of its data has not succeeded", async () => {
  const org = await newOrganization(product);
  const server = await startToolServer();
  const crm = `${org.base}/connections/crm`;
  await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url });
  await org.admin.post(`${crm}/discover`);
  const pay = async (step) =>
    (await org.approve(await org.admin.post(`${crm}/operations/pay/${step}`, { input: { amount: 1 } }))).body;
  expect((await pay("enable")).status).toBe("sent");
  server.answer = () => saying(SIGN_IN);
  expect(await pay("preview")).toMatchObject({ status: "unknown", error: { data: { cause: "web_page" } } });
});
