import { expect, test } from "vitest";
import { body, posting, read } from "../../../../test/support/operations.ts";

const line = ({ method, url }) => `${method} ${url.replace("https://books.test", "")}`;
const inQuery = (name) => ({ name, in: "query" });

const YAML = `openapi: 3.0
info: {title: Bücher 会計}
x-shared: &since {in: query, schema: {type: string, enum: [2026-03-01, no]}}
paths:
  /entries:
    get:
      summary: Überblick
      description: |
        One line
        and another
      parameters:
        - <<: *since
          name: since
`;

test("YAML has merge keys, and keeps dates and words as text", async () => {
  const { request, title } = await read(YAML);
  expect([
    title,
    line(request("getEntries", { since: "2026-03-01" })),
    line(request("getEntries", { since: "no" })),
  ]).toEqual(["Bücher 会計", "GET /entries?since=2026-03-01", "GET /entries?since=no"]);
});

test("a description as people save it gives the same result, or a message with the cause", async () => {
  const json = JSON.stringify({ swagger: "2.0", paths: { "/ä": { get: { summary: "Ж" } } } }, null, "\t");
  for (const clean of [YAML, json]) {
    const { candidates } = await read(clean);
    for (const saved of [`\uFEFF${clean}`, clean.replaceAll("\n", "\r\n"), `\n\n${clean}\n`])
      expect((await read(saved)).candidates).toEqual(candidates);
    await expect(read(Buffer.from(`\uFEFF${clean}`, "utf16le").toString())).rejects.toThrow("Save it as UTF-8");
    expect((await read(Buffer.from(clean.replace(/[Ж会計]/g, ""), "latin1").toString())).warnings).toEqual([
      expect.stringContaining("UTF-8"),
    ]);
  }
});

const bomb = Array.from(
  { length: 30 },
  (_unused, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
);

test.each([
  ["an alias bomb", ["openapi: 3.0.0", "a0: &a0 x", ...bomb].join("\n"), "aliases make the description"],
  ["an alias that holds itself", "openapi: 3.0.0\npaths: &p {/a: *p}", "nested more than 200"],
  ["deep nesting", `{"openapi":"3.0.0","a":${"[".repeat(300)}${"]".repeat(300)}}`, "nested more than 200"],
  ["faulty YAML", "openapi: 3.0.0\npaths: [a", "not valid YAML"],
  ["other JSON", '{"name":"books"}', "not an API description"],
  ["Swagger 1", '{"swaggerVersion":"1.2"}', "Convert it"],
  ["nothing", " \n", "is empty"],
])("%s is refused with its cause", (_kind, text, cause) => expect(read(text)).rejects.toThrow(cause));

test("each bad operation is listed with its reason, and affects no other", async () => {
  const { candidates, complete } = await read({
    openapi: "3.0.3",
    paths: {
      "/a": {
        get: { parameters: [{ in: "query" }] },
        put: { parameters: [{ name: "a", in: "pocket" }] },
        post: body("multipart/mixed"),
        patch: body("application/x-protobuf", { properties: {} }),
        trace: {},
        head: { responses: { 200: { $ref: "#/nowhere" } } },
      },
      "/a/../b": { get: {} },
    },
  });
  const reasons = ["has no name", "in: pocket", "multipart/mixed", "x-protobuf", "never sent", null, '".."'];
  expect(candidates.map(({ unsupported }) => unsupported)).toEqual(
    reasons.map((reason) => reason && expect.stringContaining(reason)),
  );
  expect(complete).toBe(true);
});

test.each([
  ["/x/{id}", [], { id: 1 }, "/x/1"],
  ["x/:id", [{ name: "id", in: "path" }], { id: 1 }, "/x/1"],
  ["/x/{id:[0-9]{3}}", [], { id: 1 }, "/x/1"],
  ["/x/{key+}", [], { key: "a/b" }, "/x/a/b"],
  ["/x#second", [{ name: "unused", in: "path", required: true }], {}, "/x"],
  ["/x?op=list&page={page}", [inQuery("op"), inQuery("page")], { page: 2 }, "/x?op=list&page=2"],
  ["/x", [inQuery("")], {}, "/x"],
  ["/x{?a,b}", [], { b: 2 }, "/x?b=2"],
  [
    "/x",
    [
      { ...inQuery("a"), required: true },
      { ...inQuery("a"), required: "false" },
    ],
    {},
    "/x",
  ],
  ["/x/{code}", [inQuery("code"), inQuery("body")], { code: 1, query_code: 2, query_body: 3 }, "/x/1?code=2&body=3"],
  ["/x", [inQuery("_nextPage")], { query__nextPage: 2 }, "/x?_nextPage=2"],
])("the path %s is read as it was meant", async (path, parameters, input, sent) => {
  expect(line((await posting({ parameters }, { path }))(input))).toBe(`POST ${sent}`);
});

test.each([
  [[{ url: "https://{region}.other.test/{v}/", variables: { v: { enum: ["v2"] } } }], "/v2/x"],
  [[{ url: "https://other.test/a" }, { url: "https://books.test/b" }], "/b/x"],
  [[{ url: "api.other.test/v1" }], "/v1/x"],
  [[{ url: "{{baseUrl}}/v1" }], "/v1/x"],
  [[{ url: "https://{host}" }], "/x"],
])("the servers %j give a base path, and never a host", async (servers, sent) => {
  expect(line((await posting({}, { rest: { servers } }))({}))).toBe(`POST ${sent}`);
});

test("an operation's own server sets its base path, and another host is pointed out", async () => {
  const paths = { "/files": { servers: [{ url: "https://files.books.test/v2" }], post: {} } };
  const description = { openapi: "3.0.3", servers: [{ url: "https://books.test/v1" }], paths };
  const { request, candidates } = await read(description, { address: "https://books.test/proxy/v1" });
  expect(line(request("postFiles"))).toBe("POST /proxy/v2/files");
  expect(candidates[0].review).toMatchObject([
    { code: "other_host", message: expect.stringContaining("files.books.test") },
  ]);
});

test("OpenAPI 3.2 has QUERY, further methods and a whole query string", async () => {
  const parameters = [
    { name: "q", in: "querystring", content: { "application/json": { schema: { type: "object" } } } },
  ];
  const item = { query: body("application/json"), get: { parameters }, additionalOperations: { COPY: {} } };
  const { request, candidates } = await read({ openapi: "3.2.0", paths: { "/x": item } });
  expect(candidates.map(({ name, class: kind }) => `${name} ${kind}`)).toEqual([
    "queryX high",
    "getX read",
    "copyX high",
  ]);
  expect(request("queryX", { body: [1] })).toMatchObject({ method: "QUERY", body: "[1]" });
  expect([line(request("getX", { q: { a: 1 } })), line(request("copyX"))]).toEqual([
    "GET /x?%7B%22a%22%3A1%7D",
    "COPY /x",
  ]);
});

test("Swagger 2.0 has its list formats, forms and files, also from other files", async () => {
  const list = (name, place, collectionFormat) => ({
    name,
    in: place,
    type: "array",
    items: { type: "string" },
    collectionFormat,
  });
  const item = {
    get: { parameters: [list("a", "query"), list("b", "query", "multi"), list("c", "query", "tsv")] },
    put: { parameters: [{ $ref: "parts/shared.json#/entry" }] },
    post: { parameters: [list("tags", "formData")] },
    patch: { parameters: [{ name: "scan", in: "formData", type: "file", required: true }] },
  };
  const files = {
    "parts/shared.json": {
      entry: { name: "entry", in: "body", schema: { $ref: "#/Entry" } },
      Entry: { required: ["id"] },
    },
  };
  const { request } = await read({ swagger: 2, basePath: "/v1", paths: { "/x": item } }, { files });
  const two = ["1", "2"];
  expect(line(request("getX", { a: two, b: two, c: two }))).toBe("GET /v1/x?a=1,2&b=1&b=2&c=1%092");
  expect(() => request("putX", { body: {} })).toThrow("body.id: is required");
  expect(request("postX", { body: { tags: two } }).body).toBe("tags=1,2");
  expect(request("patchX", { body: { scan: "abc" } }).body).toContain('name="scan"; filename="scan.txt"');
});

test("a Google discovery document has nested resources, names that span a path, and uploads", async () => {
  const parameters = {
    name: { location: "path", required: true, type: "string" },
    label: { location: "query", type: "string", repeated: true },
  };
  const method = (id, httpMethod, rest) => ({
    id: `books.shelves.${id}`,
    httpMethod,
    path: "v1/{+name}",
    parameters,
    ...rest,
  });
  const methods = {
    get: method("get", "GET"),
    stat: method("stat", "GET"),
    patch: method("patch", "PATCH", { request: { $ref: "Shelf" } }),
    cover: method("cover", "POST", {
      mediaUpload: { accept: ["image/png"], protocols: { simple: { path: "/upload/v1/{+name}" } } },
    }),
  };
  const { request, candidates } = await read({
    kind: "discovery#restDescription",
    rootUrl: "https://books.test/",
    servicePath: "books/",
    parameters: { access_token: { location: "query" }, fields: { location: "query" } },
    schemas: {
      Shelf: { id: "Shelf", type: "object", properties: { parent: { $ref: "Shelf" }, size: { type: "integer" } } },
    },
    resources: { rooms: { resources: { shelves: { methods } } } },
  });
  const name = "shelves/7";
  expect(line(request("booksShelvesGet", { name, label: ["a", "b"], fields: "id" }))).toBe(
    "GET /books/v1/shelves/7?label=a&label=b&fields=id",
  );
  expect(() => request("booksShelvesGet", { name, access_token: "x" })).toThrow("is not an input");
  expect(() => request("booksShelvesPatch", { name, body: { parent: { size: "x" } } })).toThrow("body.parent.size");
  expect(line(request("booksShelvesCover", { name, body: "png" }))).toBe("POST /upload/v1/shelves/7?uploadType=media");
  expect(new Set(candidates.map(({ route }) => route)).size).toBe(4);
});

test("each request of a Postman collection is an operation, and its saved values are discarded", async () => {
  const pay = (name, raw) => ({
    name,
    request: {
      method: "POST",
      url: "{{base}}/accounts/:id/payments?dry=1",
      header: [{ key: "X-Key", value: "saved" }],
      body: { mode: "raw", raw },
    },
  });
  const formdata = [{ key: "scan", type: "file" }];
  const upload = {
    method: "PUT",
    url: { host: ["{{base}}"], path: ["scans", "{{scan}}"] },
    body: { mode: "formdata", formdata },
  };
  const { request, candidates } = await read({
    info: { name: "Books" },
    auth: { type: "apikey", apikey: [{ key: "key", value: "X-Key" }] },
    variable: [{ key: "base", value: "https://other.test/v2" }],
    item: [
      {
        name: "Payments",
        item: [pay("Pay in euros", '{"amount": 1, // cents\n "to": {{to}}, "memo": "saved"}'), pay("Pay later", "{")],
      },
      { name: "Upload", request: upload },
    ],
  });
  expect(candidates.map(({ route }) => route)).toEqual([
    "POST /accounts/{id}/payments (payInEuros)",
    "POST /accounts/{id}/payments (payLater)",
    "PUT /scans/{scan}",
  ]);
  expect(JSON.stringify(candidates)).not.toMatch(/saved|X-Key/);
  const made = request("payInEuros", { id: "7", dry: true, body: { amount: 5 } });
  expect([line(made), made.body]).toEqual(["POST /v2/accounts/7/payments?dry=true", '{"amount":5}']);
  expect(() => request("payInEuros", { id: "7", body: { amount: [] } })).toThrow("body.amount");
  expect(request("Upload", { scan: "1", body: { scan: "abc" } }).body).toContain("filename=");
});

test.each([
  ["```yaml\nopenapi: 3.0.3\n```", "Markdown fence"],
  ['// Books\n{\n  "openapi": "3.0.3"\n}', "starts with a comment"],
  ["openapi:\u00a03.0.3\npaths: {}", "no-break space"],
])("%j, as pasted from elsewhere, is refused with the cause", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(cause);
});
