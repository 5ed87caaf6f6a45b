import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { body } from "./support/operations.ts";
import { connected, newOrganization, working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { describing, json } from "./support/system.ts";

const product = warmProduct("sqlite");
const answering = (headers, content) => (_request, response) => response.writeHead(200, headers).end(content);

test("the approved bytes of a multipart or binary body are the ones that arrive", async () => {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push(new Response(await buffer(request), { headers: request.headers }));
    json(response, 201, {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const org = await newOrganization(product);
  const scans = `${org.base}/connections/scans`;
  await org.admin.post(`${org.base}/connections`, {
    name: "scans",
    kind: "api",
    address: `http://127.0.0.1:${server.address().port}`,
  });
  const item = {
    post: body("multipart/form-data", { properties: { scan: { type: "string", format: "binary" } } }),
    put: body("application/pdf"),
  };
  await org.admin.post(`${scans}/discover`, { document: JSON.stringify(describing({ "/x": item })) });

  const scan = { base64: "AP8B", filename: "a.pdf" };
  for (const [name, content] of [
    ["postX", { scan, memo: "Müller" }],
    ["putX", scan],
  ]) {
    const proof = await org.admin.post(`${scans}/operations/${name}/enable`, { input: { body: content } });
    expect((await org.approve(proof)).body.status).toBe("sent");
  }
  const form = await received[0].formData();
  expect([[...(await form.get("scan").bytes())], form.get("memo")]).toEqual([[0, 255, 1], "Müller"]);
  expect([[...(await received[1].bytes())], received[1].headers.get("content-type")]).toEqual([
    [0, 255, 1],
    "application/pdf",
  ]);
});

test("JSON, text and XML arrive as they were meant, compressed or not", async () => {
  const org = await working(product);
  const [type, packed] = [{ "content-type": "application/vnd.books+json" }, '{"to":"Müller"}'];
  const cases = [
    [{ "content-type": "application/xml" }, "<a>ü</a>", "<a>ü</a>"],
    [{ "content-type": "text/csv; charset=iso-8859-1" }, Buffer.from("a;ü", "latin1"), "a;ü"],
    [type, `\uFEFF${packed}`, { to: "Müller" }],
    [type, "", null],
    ...Object.entries({ gzip: gzipSync, br: brotliCompressSync, deflate: deflateSync }).map(([encoding, pack]) => [
      { ...type, "content-encoding": encoding },
      pack(packed),
      { to: "Müller" },
    ]),
  ];
  for (const [headers, content, output] of cases) {
    org.system.answer = answering(headers, content);
    expect((await org.read()).body, JSON.stringify(headers)).toMatchObject({ status: "succeeded", output });
  }
  org.system.answer = answering(type, "{half");
  expect((await org.read()).body).toMatchObject({ code: "upstream_failed", data: { cause: "unreadable" } });
});

test("a file is stored and linked, and only its caller's token fetches it", async () => {
  const org = await working(product);
  const headers = {
    "content-type": "application/pdf",
    "content-disposition": `attachment; filename="a.pdf"; filename*=UTF-8''M%C3%BCller.pdf`,
  };
  org.system.answer = answering(headers, Buffer.from([0, 255, 1]));
  const { output } = (await org.read()).body;
  expect(output).toEqual({
    file: { url: expect.any(String), contentType: "application/pdf", size: 3, name: "Müller.pdf" },
  });
  const download = ({ token }) => fetch(output.file.url, { headers: { authorization: `Bearer ${token}` } });
  expect([...(await (await download(org.agent)).bytes())]).toEqual([0, 255, 1]);
  await org.goLive("other", []);
  expect((await download(await org.agentToken("other"))).status).toBe(404);
});

test("an agent follows a Link header to the next page, and nowhere else", async () => {
  const org = await working(product);
  org.system.answer = answering(
    { link: '</first>; rel="prev", </invoices?after=a,b>; rel="next"', "x-total-count": "2" },
    "one",
  );
  const { paging } = (await org.read()).body;
  expect(paging.headers).toEqual({ "x-total-count": "2" });

  org.system.answer = answering({ link: '<https://other.example/3>; rel="next"' }, "two");
  const last = (await org.call("getInvoice", paging.nextInput)).body;
  expect([last.output, last.paging]).toEqual(["two", undefined]);
  for (const changed of [{ id: "INV-2" }, { _nextPage: "/payments" }])
    expect((await org.call("getInvoice", { ...paging.nextInput, ...changed })).body.code).toBe("invalid_input");
  expect(org.system.received.map(({ url }) => url)).toEqual(["/invoices/INV-1", "/invoices?after=a,b"]);
});

test("a large id from a response goes back into a path with the same digits", async () => {
  const org = await connected(product);
  const path = `${org.finance}/operations/getEntry`;
  const parameters = [{ name: "id", in: "path", schema: { type: "integer", format: "int64" } }];
  await org.admin.ok("PUT", path, { method: "GET", path: "/entries/{id}", parameters });
  org.system.answer = (_request, response) => json(response, 200, '{"entry":9223372036854775001}');
  const { output } = await org.admin.post(`${path}/enable`, { input: { id: 1 } });
  await org.admin.post(`${path}/preview`, { input: { id: output.entry } });
  expect(org.system.received.at(-1).url).toBe("/entries/9223372036854775001");
});

test("a caller cannot set a credential header, even one that the description lists as a parameter", async () => {
  const org = await connected(product, { type: "header", name: "X-Token", value: "the-stored-key" });
  const names = ["Authorization", "x-token", "X-Api-Key", "Cookie", "Host", "X-HTTP-Method-Override"];
  const parameters = [...names, "X-Trace"].map((name) => ({ name, in: "header", required: true }));
  const components = { securitySchemes: { key: { type: "apiKey", in: "header", name: "x-api-key" } } };
  await org.admin.post(`${org.finance}/discover`, {
    document: JSON.stringify(describing({ "/x": { get: { parameters } } }, { components })),
  });
  const prove = (input) =>
    org.admin.code("POST", `${org.finance}/operations/getX/enable`, { input: { "X-Trace": "1", ...input } });
  for (const name of names) expect(await prove({ [name]: "mine" }), name).toBe("invalid_input");
  expect(await prove({ "X-Trace": "1\r\nX-Token: mine" })).toBe("invalid_input");
  expect(await prove({})).toBe("ok");
  expect(org.system.received).toMatchObject([{ headers: { "x-token": "the-stored-key", "x-trace": "1" } }]);
});
