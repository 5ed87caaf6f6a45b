// What callers get of an API's answer besides its body, and how answers and descriptions in other charsets are read.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { connected, KEY, working } from "./support/organization.ts";
import { everythingIn, warmProduct } from "./support/product.ts";
import { DESCRIPTION, describing, json } from "./support/system.ts";

const product = warmProduct("sqlite");

const answer = (org, status, headers, content = "") => {
  org.system.answer = (_request, response) => response.writeHead(status, headers).end(content);
};
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const INVOICE = '{"id":"INV-1","total":119}';
const JSON_TYPE = { "content-type": "application/json" };

test("the Location of a new record reaches every kind of caller, encrypted, and a cookie never does", async () => {
  const org = await working(product);
  answer(org, 201, { location: "/payments/PAY-90817", "set-cookie": "session=abc", "x-powered-by": "books" });
  const write = await org.pay(12, { operationId: "first" });
  expect(write).not.toHaveProperty("headers");
  const sent = (await org.approve(write)).body;
  const headers = { location: "/payments/PAY-90817" };
  expect([sent.status, sent.output, sent.headers]).toEqual(["sent", null, headers]);
  const client = await mcpClient(product, org.agent.token);
  expect((await callTool(client, "get_write", { writeId: write.writeId })).headers).toEqual(headers);
  const again = await org.run('return (await api.finance.pay({ body: { amount: 12 }, operationId: "first" })).headers');
  expect(again.output).toEqual(headers);
  expect(await everythingIn(product.store)).not.toContain("PAY-90817");

  // The record is still named if the body cannot be read, or if the status leaves the outcome open.
  answer(org, 201, { ...headers, ...JSON_TYPE }, "{half");
  expect((await org.approve(await org.pay(13))).body).toMatchObject({ status: "sent", headers });
  answer(org, 303, headers);
  expect((await org.approve(await org.pay(14))).body).toMatchObject({
    status: "unknown",
    error: { data: { headers } },
  });
});

test("a read gives its headers over HTTP and MCP, and to code and functions, and none if it has none", async () => {
  const org = await working(product);
  expect((await org.read()).body).not.toHaveProperty("headers");
  const headers = {
    etag: 'W/"7"',
    "last-modified": "Sun, 06 Nov 1994 08:49:37 GMT",
    "operation-location": "/jobs/1",
    "retry-after": "5",
  };
  answer(org, 202, { ...headers, ...JSON_TYPE, "x-total-count": "9" }, INVOICE);
  const { body } = await org.read();
  expect([body.headers, body.paging]).toEqual([headers, { headers: { "x-total-count": "9" } }]);
  const client = await mcpClient(product, org.agent.token);
  expect((await callTool(client, "finance__getInvoice", { id: "1" })).headers).toEqual(headers);

  const read = 'const { headers } = await api.finance.getInvoice.page({ id: "1" }); return headers.etag;';
  expect((await org.run(read)).output).toBe('W/"7"');
  const source = `export default async function () { ${read} }`;
  await org.publish("functions/versionOf", {
    source,
    tests: [{ name: "gives the tag", input: {}, expected: 'W/"7"' }],
  });
});

test("a script's next stage can use the Location of a write that a policy sent", async () => {
  const org = await working(product);
  const stages = [
    { name: "create", call: "finance.pay", input: { body: { amount: 1 } } },
    { name: "check", call: "finance.getInvoice", input: { id: "at {{create.headers.location?}}" } },
  ];
  await org.publish("scripts/book", { stages, tests: [{ name: "runs", input: {} }] });
  await org.goLive("clerk", [], "book");
  await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { class: "low", money: false });
  await org.admin.ok("PUT", `${org.base}/policy`, { name: "Routine", classes: ["low"], delaySeconds: 0 });
  org.system.answer = ({ method }, response) =>
    method === "GET" ? json(response, 200, INVOICE) : response.writeHead(201, { location: "PAY-7" }).end();
  expect((await org.run({ script: "book", input: {} })).status).toBe("succeeded");
  expect(org.system.received.at(-1).url).toBe("/invoices/at%20PAY-7");
});

test("a script waits for the Location of a write, and skips the stage if the write is refused", async () => {
  const org = await working(product);
  const location = "{{create.headers.location?}}";
  const stages = [
    { name: "create", call: "finance.pay", input: { body: { amount: 1 } } },
    { name: "wait", instructions: "Wait for the approval." },
    { name: "check", when: location, call: "finance.getInvoice", input: { id: location } },
  ];
  await org.publish("scripts/book", { stages, tests: [{ name: "runs", input: {} }] });
  await org.goLive("clerk", [], "book");
  org.system.answer = ({ method }, response) =>
    method === "GET" ? json(response, 200, INVOICE) : response.writeHead(201, { location: "PAY-7" }).end();
  const client = await mcpClient(product, org.agent.token);
  for (const verb of ["refuse", "approve"]) {
    const { runId, writes } = await callTool(client, "start_script", {});
    const { writeId, digest } = await org.write(writes[0]);
    expect((await callTool(client, "finish_stage", { runId })).waitingFor).toEqual({ writes: [writeId] });
    await org.admin.post(`${org.base}/writes/${writeId}/${verb}`, { digest });
    expect((await callTool(client, "get_run", { runId, waitSeconds: 20 })).status).toBe("succeeded");
  }
  expect(org.system.received.map(({ url }) => url)).toEqual(["/payments", "/invoices/PAY-7"]);
});

test("a credential in a header is redacted, with a note", async () => {
  const org = await working(product, { type: "query", name: "api_key", value: KEY });
  answer(org, 201, { location: `/payments/1?api_key=${KEY}` });
  expect((await org.approve(await org.pay())).body).toMatchObject({
    headers: { location: "/payments/1?api_key=[redacted]" },
    notes: [expect.stringContaining("headers.location")],
  });
});

test("declared headers reach callers once Discover finds them, and no proof or waiting write is lost", async () => {
  const org = await working(product);
  const waiting = await org.pay();
  const declared = {
    "X-Job-Id": {},
    "Set-Cookie": {},
    "X-Auth-Token": {},
    "X-Next-Token": {},
    "Access-Control-Max-Age": {},
  };
  const description = structuredClone(DESCRIPTION);
  description.paths["/payments"].post.responses = { 202: { $ref: "#/components/responses/Queued" } };
  description.components = { responses: { Queued: { headers: declared } } };
  description.paths["/invoices/{id}"].get.responses[200].headers = declared;
  org.system.files["/openapi.json"] = description;
  expect((await org.admin.post(`${org.finance}/discover`)).changed).toEqual([]);
  expect(await org.admin.get(`${org.finance}/operations/pay`)).toMatchObject({ state: "enabled", changed: false });

  const sent = {
    "x-job-id": "J1",
    "set-cookie": "a=b",
    "x-auth-token": "new",
    "x-next-token": "2",
    "x-other": "1",
    "access-control-max-age": "1",
  };
  answer(org, 200, { ...sent, ...JSON_TYPE }, INVOICE);
  const headers = { "x-job-id": "J1", "x-next-token": "2" };
  expect([(await org.approve(waiting)).body.headers, (await org.read()).body.headers]).toEqual([headers, headers]);
});

test("Swagger's headers and versioned Accept are used, and an export keeps both", async () => {
  const org = await connected(product);
  const V2 = "application/vnd.books.v2+json";
  const get = {
    operationId: "check",
    produces: [V2],
    responses: { 200: { headers: { "X-Count": { type: "integer" } } } },
  };
  await org.admin.post(`${org.finance}/discover`, {
    document: JSON.stringify({ swagger: "2.0", paths: { "/check": { get } } }),
  });
  answer(org, 200, { "x-count": "3" });
  const prove = (name) => org.admin.post(`${org.finance}/operations/${name}/enable`, { input: {} });
  expect((await prove("check")).headers).toEqual({ "x-count": "3" });

  const { configuration } = await org.admin.get(`${org.base}/configuration`);
  const { definition } = configuration.connections[0].operations.find(({ name }) => name === "check");
  await org.admin.ok("PUT", `${org.finance}/operations/copy`, definition);
  expect((await prove("copy")).headers).toEqual({ "x-count": "3" });
  expect(org.system.received.map(({ headers }) => headers.accept)).toEqual([V2, V2]);
});

test("Retry-After is passed on to every caller, and nothing is retried", async () => {
  const org = await working(product);
  answer(org, 429, { "retry-after": "30" });
  const data = { status: 429, retryAfterSeconds: 30 };
  expect(await org.read()).toMatchObject({ status: 502, body: { code: "upstream_failed", data } });
  const client = await mcpClient(product, org.agent.token);
  expect((await callTool(client, "finance__getInvoice", { id: "1" })).data).toMatchObject(data);
  const code =
    'try { await api.finance.getInvoice({ id: "1" }) } catch (error) { return error.data.retryAfterSeconds }';
  expect((await org.run(code)).output).toBe(30);
  expect((await org.approve(await org.pay())).body).toMatchObject({ status: "failed", error: { data } });

  answer(org, 503, { date: "Sun, 06 Nov 1994 08:49:37 GMT", "retry-after": "Sun, 06 Nov 1994 08:51:37 GMT" });
  expect((await org.approve(await org.pay(13))).body).toMatchObject({
    status: "unknown",
    error: { data: { retryAfterSeconds: 120 } },
  });
  answer(org, 429, { "retry-after": "soon" });
  expect((await org.read()).body.data).not.toHaveProperty("retryAfterSeconds");
  expect(org.system.received).toHaveLength(6);
});

test("a default is bound by a grant's terms and shown to the approver, and a null does not get around them", async () => {
  const org = await working(product);
  const parameters = [
    { name: "format", in: "path", required: true, schema: { type: "string", default: ".json" } },
    { name: "account", in: "query", schema: { type: "string", nullable: true } },
  ];
  await org.admin.ok("PUT", `${org.finance}/operations/bill`, { method: "POST", path: "/bills{format}", parameters });
  const proof = await org.admin.post(`${org.finance}/operations/bill/enable`, { input: { account: null } });
  expect(proof).toMatchObject({ input: { format: ".json" }, request: { url: `${org.system.url}/bills.json` } });
  await org.approve(proof);
  expect((await org.admin.get(`${org.finance}/operations/bill`)).inputSchema.required).toEqual([]);

  async function under(terms, input) {
    await org.goLive("clerk", [{ name: "finance.bill", ...terms }]);
    const { body } = await org.call("bill", input);
    return body.code ?? new URL(body.request.url).pathname;
  }
  expect(await under({ narrow: { properties: { format: { const: ".xml" } } } }, {})).toBe("not_offered");
  expect(await under({ fixed: { format: ".xml" } }, {})).toBe("/bills.xml");
  expect(await under({ narrow: { required: ["account"] } }, { account: null })).toBe("not_offered");
  expect(await under({ narrow: { required: ["account"] } }, { account: "A1" })).toBe("/bills.json");
});

test("an answer is read in the charset that it declares, and a secret in it is still redacted", async () => {
  const org = await working(product);
  const xml = (encoding, text = "Größe") => `<?xml version="1.0" encoding="${encoding}"?><memo>${text} ${KEY}</memo>`;
  const latin1 = (text) => Buffer.from(text, "latin1");
  const feed = xml("UTF-8", '<![CDATA[<meta charset="iso-8859-1">Größe]]>');
  const cases = [
    ["application/xml", xml("ISO-8859-1"), latin1],
    ["application/soap+xml", xml("ISO-8859-1"), latin1],
    ["text/plain", xml("ISO-8859-1"), latin1],
    ["text/xml; charset=none", xml("ISO-8859-1"), latin1],
    ["text/xml; charset=utf-8", xml("ISO-8859-1"), Buffer.from],
    ["application/xml", xml("Shift_JIS", "あ"), (text) => latin1(text.replace("あ", "\x82\xa0"))],
    ["application/xml", xml("utf-16"), Buffer.from],
    ["application/xml", xml("UTF-16"), utf16],
    ["application/xml", xml("UTF-16"), (text) => Buffer.from(text, "utf16le").swap16()],
    ["application/rss+xml", feed, Buffer.from],
    ["text/csv; charset=utf-8", `Größe;${KEY}`, (text) => utf16(text).swap16()],
    ["text/csv; charset=utf8mb4", `Größe;${KEY}`, Buffer.from],
  ];
  for (const [type, text, encode] of cases) {
    answer(org, 200, { "content-type": type }, encode(text));
    expect((await org.read()).body.output, `${type} ${text}`).toBe(text.replace(KEY, "[redacted]"));
  }
  answer(org, 200, JSON_TYPE, utf16('{"id":"Größe","total":1}'));
  expect((await org.read()).body.output).toEqual({ id: "Größe", total: 1 });
  answer(org, 400, { "content-type": "text/html" }, latin1('<meta charset="iso-8859-1">Größe'));
  expect((await org.read()).body.data.body).toContain("Größe");

  answer(org, 200, { "content-type": "text/csv" }, latin1("Größe"));
  expect((await org.read()).body.notes).toEqual([expect.stringContaining("could not be read")]);
  for (const [type, bytes] of [
    ["text/plain; charset=utf-16", Buffer.from(`key: ${KEY} `)],
    ["text/plain", Buffer.from(KEY, "utf16le")],
  ]) {
    answer(org, 200, { "content-type": type }, bytes);
    expect((await org.read()).body.data).toEqual({ cause: "unreadable" });
  }
});

test("a description in UTF-16 is read from a URL, also gzipped, large or in several files, and is redacted", async () => {
  const org = await connected(product);
  const get = { operationId: "size", summary: `Größe ${KEY}` };
  const text = JSON.stringify(describing({ "/size": { get } }));
  const files = {
    "/little.json": utf16(text),
    "/big.json": utf16(text).swap16(),
    "/packed.json.gz": gzipSync(utf16(text)),
    "/long.json": utf16(text + " ".repeat(50_000)),
    "/split.yaml": utf16("openapi: 3.0.3\r\npaths:\r\n  /size:\r\n    $ref: item.json\r\n"),
  };
  org.system.answer = ({ url }, response) => response.end(files[url] ?? utf16(JSON.stringify({ get })));
  for (const path of Object.keys(files)) {
    expect((await org.admin.post(`${org.finance}/discover`, { url: org.system.url + path })).warnings, path).toEqual(
      [],
    );
    expect(await org.admin.get(`${org.finance}/operations/size`)).toMatchObject({
      summary: "Größe [redacted]",
      listed: true,
    });
  }
});

test("Discover finds a description that is served at the address itself", async () => {
  const org = await connected(product);
  org.system.files = { "/": describing({ "/bills": { get: {} } }) };
  org.system.answer = (_request, response) => json(response, 404, {});
  expect((await org.admin.post(`${org.finance}/discover`)).added).toEqual(["getBills"]);
});
