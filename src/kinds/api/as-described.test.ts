// Requests as real descriptions call for them: with broken references, defaults, nulls, versions and charsets.
import { describe, expect, test } from "vitest";
import { body, posting, read } from "../../../test/support/operations.ts";
import { defaultLimits as limits } from "../../platform/limits.ts";
import { authoredCandidate } from "./authored.ts";
import { curlAsOperation } from "./curl/pasted.ts";
import { toAuthored } from "./to-authored.ts";

const config = { address: "https://books.test", credential: null, fixedParameters: [], settings: {} };
const author = (fields) =>
  authoredCandidate("it", JSON.parse(JSON.stringify(fields)), { config, basePath: "", limits });
const one = (operation, rest = {}, path = "/x") =>
  read({ openapi: "3.0.3", paths: { [path]: { post: { operationId: "it", ...operation } } }, ...rest });
const JSON_TYPE = "application/json";
const FORM = "application/x-www-form-urlencoded";

describe("a broken reference", () => {
  const GONE = { $ref: "#/components/schemas/Gone" };
  const closed = { properties: { a: { type: "string" } }, additionalProperties: false };

  test.each([
    ["a field", { properties: { a: GONE } }, { a: [1] }],
    ["a required field", { required: ["a"], properties: { a: GONE } }, { a: null }],
    ["items", { type: "array", items: GONE }, [1, "a"]],
    ["a map's values", { additionalProperties: GONE }, { a: 1 }],
    ["allOf, beside a closed object", { allOf: [GONE, closed] }, { a: "x", inherited: 1 }],
    ["oneOf", { oneOf: [{ type: "string" }, GONE] }, 5],
    ["not", { not: GONE }, 5],
    ["if", JSON.parse(`{"if": ${JSON.stringify(GONE)}, "then": {"type": "string"}}`), 5],
    ["a nested schema", { $ref: "#/components/schemas/Outer" }, { inner: { a: 1 } }],
    ["the whole schema", GONE, "anything"],
  ])("in %s accepts any value, with a warning", async (_where, schema, value) => {
    const schemas = { Outer: { properties: { inner: { properties: { a: GONE } } } } };
    const { request, candidates, warnings, complete } = await one(body(JSON_TYPE, schema), { components: { schemas } });
    expect(JSON.parse(request("it", { body: value }).body)).toEqual(value);
    const message = expect.stringMatching(/accepts any value.*#\/components\/schemas\/Gone/);
    expect([candidates[0].review, warnings, complete]).toEqual([
      [{ code: "broken_reference", message }],
      [message],
      true,
    ]);
  });

  test("leaves the rest checked, and is pointed out on each operation that meets it", async () => {
    const envelope = body(JSON_TYPE, { $ref: "#/components/schemas/Envelope" });
    const Envelope = { properties: { subject: { type: "string" }, tabs: { $ref: "gone.yaml#/Tabs" } } };
    const paths = { "/x": { post: envelope, get: {}, put: envelope } };
    const { request, candidates, warnings } = await read({
      openapi: "3.0.3",
      paths,
      components: { schemas: { Envelope } },
    });
    expect(() => request("postX", { body: { subject: 1 } })).toThrow("body.subject: must be string");
    expect(candidates.map(({ review }) => review?.length)).toEqual([1, undefined, 1]);
    expect(warnings).toEqual([expect.stringMatching(/^postX and 1 more: .*gone\.yaml, which could not be read/)]);
  });

  test.each([{}, { offlineAttributes: { $ref: "#/definitions/offlineAttributes" } }])(
    "deep in a Swagger body, as in DocuSign's envelope, stops nothing (%j)",
    async (more) => {
      const to = (name) => ({ $ref: `#/definitions/${name}` });
      const definitions = {
        envelopeDefinition: { properties: { recipients: to("recipients") } },
        recipients: { properties: { signers: { type: "array", items: to("signer") } } },
        signer: { properties: { email: { type: "string" }, offlineAttributes: to("offlineAttributes") } },
        ...more,
      };
      const post = {
        operationId: "it",
        parameters: [{ name: "envelope", in: "body", schema: to("envelopeDefinition") }],
      };
      const { request } = await read({ swagger: "2.0", paths: { "/envelopes": { post } }, definitions });
      const signedBy = (signer) => request("it", { body: { recipients: { signers: [signer] } } });
      expect(signedBy({ email: "a@example.test", offlineAttributes: { deviceName: "x" } }).body).toContain(
        "deviceName",
      );
      expect(() => signedBy({ email: 1 })).toThrow("email: must be string");
    },
  );

  test("in a parameter, a form, a whole body or a response leaves the operation callable", async () => {
    const parameters = [{ $ref: "#/nowhere" }, { name: "q", in: "query", schema: GONE }];
    const { request, warnings } = await one({
      parameters,
      requestBody: { $ref: "#/noBody" },
      responses: { 200: GONE },
    });
    expect(request("it", { q: 1, body: { a: 1 } })).toMatchObject({ url: "https://books.test/x?q=1", body: '{"a":1}' });
    expect(warnings.map((warning) => warning.split(". ")[0]).sort()).toEqual([
      "it: A parameter was left out",
      "it: Part of the input is not checked, and accepts any value",
      "it: Part of the response is not described",
      "it: The body is not checked, and is sent as JSON",
    ]);
    expect((await posting(body(FORM, GONE)))({ body: { a: 1 } }).body).toBe("a=1");
    expect((await posting(body("application/xml", GONE)))({ body: "<a/>" }).body).toBe("<a/>");
  });

  test("is refused in an authored operation, whose author can mend it", () => {
    expect(() => author({ method: "POST", path: "/x", ...body(JSON_TYPE, { $ref: "#/$defs/Gone" }) })).toThrow(
      "#/$defs/Gone",
    );
  });
});

describe("a default", () => {
  const format = (schema, required = true) => [{ name: "format", in: "path", required, schema }];

  test("fills a suffix, which may also be empty", async () => {
    const request = await posting(
      { parameters: format({ type: "string", default: ".json" }) },
      { path: "/bills{format}" },
    );
    expect([{}, { format: ".xml" }, { format: "" }].map((input) => new URL(request(input).url).pathname)).toEqual([
      "/bills.json",
      "/bills.xml",
      "/bills",
    ]);
    for (const parameters of [format({ type: "string", default: "" }), format({ type: "string" }, false)])
      expect((await posting({ parameters }, { path: "/bills/{id}{format}" }))({ id: 7 }).url).toMatch(/\/bills\/7$/);
  });

  test.each([
    "/bills/{format}",
    "/bills/{format}.json",
    "/bills/db.{format}",
    "/bills/a{format}b",
    "/a{format}/{format}",
  ])("never empties the name of a record, as in %s", async (path) => {
    const request = await posting({ parameters: format({ type: "string", default: "" }) }, { path });
    expect(() => request({ format: "" })).toThrow("must not be empty");
    expect(() => request({})).toThrow("format: is required");
  });

  test("is sent for each required parameter, in its own type, and for no other", async () => {
    const parameters = [
      { name: "api-version", in: "query", required: true, schema: { $ref: "#/components/schemas/Version" } },
      { name: "top", in: "query", required: true, schema: { type: "integer", default: "10" } },
      { name: "draft", in: "query", required: true, schema: { type: "boolean", default: false } },
      { name: "page", in: "query", schema: { type: "integer", default: 1 } },
      { name: "X-Version", in: "header", required: true, schema: { type: "string", default: 2 } },
      { name: "lang", in: "cookie", required: true, schema: { type: "string", default: "de" } },
    ];
    const components = { schemas: { Version: { type: "string", default: "2024-01-01" } } };
    expect((await posting({ parameters }, { rest: { components } }))({})).toMatchObject({
      url: "https://books.test/x?api-version=2024-01-01&top=10&draft=false",
      headers: { "x-version": "2", cookie: "lang=de" },
    });
    const fixedParameters = [{ in: "query", name: "top", value: "5" }];
    expect((await posting({ parameters }, { rest: { components }, fixedParameters }))({}).url).toContain("top=5&");
  });

  test("is read from Swagger's parameters and form fields, and from Google's", async () => {
    const parameters = [
      { name: "format", in: "path", required: true, type: "string", default: ".json" },
      { name: "kind", in: "formData", required: true, type: "string", default: "bill" },
      { name: "memo", in: "formData", type: "string" },
    ];
    const swagger = await read({
      swagger: "2.0",
      paths: { "/bills{format}": { post: { operationId: "it", parameters } } },
    });
    expect(swagger.request("it", { body: { memo: "a" } })).toMatchObject({
      url: "https://books.test/bills.json",
      body: "memo=a&kind=bill",
    });
    const userId = { location: "path", required: true, type: "string", default: "me" };
    const methods = { get: { id: "it", httpMethod: "GET", path: "users/{userId}", parameters: { userId } } };
    expect((await read({ discoveryVersion: "v1", methods })).request("it").url).toBe("https://books.test/users/me");
  });
});

describe("a null", () => {
  test("is left out of a query, a header and a cookie, and out of their lists and objects", async () => {
    const parameters = [
      { name: "limit", in: "query", schema: { type: "integer", nullable: true } },
      ...["ids", "q"].map((name) => ({ name, in: "query" })),
      { name: "filter", in: "query", style: "deepObject" },
      { name: "where", in: "query", content: { [JSON_TYPE]: {} } },
      { name: "x-tag", in: "header" },
      { name: "lang", in: "cookie" },
    ];
    const input = {
      limit: null,
      ids: [1, null],
      q: "",
      filter: { a: null, b: 0 },
      where: { a: null },
      "x-tag": null,
      lang: null,
    };
    const { url, headers } = (await posting({ parameters }))(input);
    expect([decodeURIComponent(url), Object.keys(headers)]).toEqual([
      'https://books.test/x?ids=1&q=&filter[b]=0&where={"a":null}',
      ["accept"],
    ]);
  });

  test("is left out of a form, and stays in JSON", async () => {
    const input = { body: { a: null, b: "", c: { d: null, e: 1 }, f: [null, 2] } };
    expect(decodeURIComponent((await posting(body(FORM)))(input).body)).toBe("b=&c[e]=1&f=2");
    const parts = (await posting(body("multipart/form-data")))(input).body;
    expect([parts.match(/name="\w"/g), parts]).toEqual([
      ['name="b"', 'name="c"', 'name="f"'],
      expect.stringContaining('{"d":null,"e":1}'),
    ]);
    const asJson = await posting(body(JSON_TYPE));
    expect([JSON.parse(asJson(input).body), asJson({ body: null }).body]).toEqual([input.body, "null"]);
  });

  test("is refused where the description allows none, and as a record's name", async () => {
    const parameters = [
      { name: "customer", in: "query", schema: { type: "string" } },
      { name: "id", in: "path", schema: {} },
    ];
    const request = await posting({ parameters }, { path: "/x/{id}" });
    expect(() => request({ id: 1, customer: null })).toThrow("customer: must be string");
    expect(() => request({ id: null })).toThrow("id: must not be empty");
  });
});

describe("Accept", () => {
  const V2 = "application/vnd.books.v2+json";
  const ANY = "application/json, */*;q=0.5";
  const answers = (...types) => ({ content: Object.fromEntries(types.map((type) => [type, {}])) });
  const parameter = (rest) => ({
    parameters: [{ name: "Accept", in: "header", ...rest }],
    responses: { 200: answers(JSON_TYPE) },
  });
  const postgrest = [JSON_TYPE, "application/vnd.pgrst.object+json;nulls=stripped", "text/csv"];

  test.each([
    [{ responses: { 200: answers(V2, JSON_TYPE) } }, V2],
    [{ responses: { 200: answers("text/plain", "application/json; version=2") } }, "application/json; version=2"],
    [{ responses: { 201: {}, 202: answers(V2) } }, V2],
    [{ responses: { default: answers(V2) } }, V2],
    [{ responses: { 204: {}, default: answers("application/problem+json") } }, ANY],
    [{ produces: [V2], responses: { 204: {} } }, V2],
    [{ produces: ["application/vnd.books.v2+xml"] }, "application/vnd.books.v2+xml"],
    [{ produces: postgrest, responses: { 201: {} } }, ANY],
    [{ produces: postgrest, responses: { 200: { schema: {} } } }, JSON_TYPE],
    [parameter({ schema: { default: V2 } }), V2],
    [parameter({ schema: { enum: ["application/xml", V2] } }), V2],
    [parameter({ example: "application/json;v=3" }), "application/json;v=3"],
    [parameter({ examples: { second: { value: V2 } } }), V2],
    [parameter({ type: "string", default: V2 }), V2],
    [parameter({ schema: { default: "application/xml" } }), JSON_TYPE],
    [parameter({ schema: { default: `${V2}\r\nx-admin: 1` } }), JSON_TYPE],
    [parameter({ example: "application/vnd.books.{version}+json" }), JSON_TYPE],
  ])("of %j is %s, also after an export", async (operation, accept) => {
    const { request, candidates } = await one(operation);
    expect(request("it").headers.accept).toBe(accept);
    expect(() => request("it", { Accept: "text/csv" })).toThrow("is not an input");
    const again = author(toAuthored(candidates[0].definition, config.address)).definition;
    expect(again.call.accept).toBe(accept === JSON_TYPE ? ANY : accept);
  });

  test("is kept from a Postman request", async () => {
    const header = [{ key: "accept", value: "application/vnd.books.{{version}}+json" }];
    const item = [{ name: "it", request: { method: "GET", url: "https://books.test/x", header } }];
    expect((await read({ item, variable: [{ key: "version", value: "v2" }] })).request("it").headers.accept).toBe(V2);
  });

  test.each([
    [V2, V2],
    ["application/vnd.github+json", "application/vnd.github+json"],
    ["application/vnd.heroku+json; version=3", "application/vnd.heroku+json; version=3"],
    ["application/json;api-version=7.1", "application/json;api-version=7.1"],
    ["text/csv", "text/csv"],
    ["application/json, text/plain, */*", ANY],
    ["text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", ANY],
    ["application/json; key=sk4f9a8b7c6d5e4f3a2b1c", ANY],
  ])("%s in a curl command gives %s", (pasted, accept) => {
    const { definition } = curlAsOperation(`curl https://books.test/x -H 'Accept: ${pasted}'`, [], undefined);
    expect(author(definition).definition.call).toMatchObject({ accept, parameters: [] });
  });

  test("a curl command's Content-Type keeps its version too", () => {
    const command = "curl https://books.test/x -H 'Content-Type: application/json; charset=utf-8; version=2' -d '{}'";
    expect(author(curlAsOperation(command, [], undefined).definition).definition.call.body.mediaType).toBe(
      "application/json; version=2",
    );
  });
});

describe("a text body", () => {
  const xml = (encoding, text) => `<?xml version="1.0" encoding="${encoding}"?><a>${text}</a>`;
  const bytesOf = (request) => Buffer.from(request.body, request.bodyEncoding);

  test.each([
    ["application/xml", xml("ISO-8859-1", "Größe"), "latin1"],
    ["application/xml", xml("windows-1252", "5 €"), "windows-1252"],
    ["application/xml", xml("Shift_JIS", "請求書"), "shift_jis"],
    ["application/xml", xml("utf-16", "Größe"), "utf-16le"],
    ["application/xml", xml("UTF-8", "Größe"), "utf-8"],
    ["application/octet-stream", xml("ISO-8859-15", "5 €"), "iso-8859-15"],
    ["text/csv; charset=ISO-8859-1", "Größe;1", "latin1"],
    ["text/xml; charset=utf-8", xml("ISO-8859-1", "plain"), "utf-8"],
  ])("as %s, %s is sent in %s", async (mediaType, text, encoding) => {
    const request = (await posting(body(mediaType)))({ body: text });
    expect(new TextDecoder(encoding, { fatal: true }).decode(bytesOf(request))).toBe(text);
  });

  test("as a form's file is sent in the encoding that it declares", async () => {
    const request = await posting(
      body("multipart/form-data", { properties: { invoice: { type: "string", format: "binary" } } }),
    );
    expect(bytesOf(request({ body: { invoice: xml("ISO-8859-1", "Größe") } })).toString("latin1")).toContain("Größe");
  });

  test.each([
    ["application/xml", xml("ISO-8859-1", "5 €"), "cannot be sent in ISO-8859-1. Declare UTF-8"],
    ["application/xml", xml("US-ASCII", "ü"), "cannot be sent in US-ASCII"],
    ["application/xml", xml("EBCDIC", "ü"), "cannot be sent in EBCDIC"],
    ["text/xml; charset=utf-8", xml("ISO-8859-1", "ü"), "declares the encoding ISO-8859-1, but is sent as utf-8"],
  ])("as %s, %s is refused and not garbled", async (mediaType, text, message) => {
    const request = await posting(body(mediaType));
    expect(() => request({ body: text })).toThrow(message);
  });
});
