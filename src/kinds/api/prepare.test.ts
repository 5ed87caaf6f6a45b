import * as fc from "fast-check";
import { expect, test } from "vitest";
import { body, posting } from "../../../test/support/operations.ts";

const FORM = "application/x-www-form-urlencoded";
const [ONE, LIST, OBJECT] = ["blue", ["blue", "black"], { R: 100, G: 200 }];
const after = ({ url }) => url.slice("https://books.test/x".length);
const formOf = ({ headers, body: text, bodyEncoding }) =>
  new Response(Buffer.from(text, bodyEncoding), { headers }).formData();

test.each([
  ["path", "simple", false, "/blue", "/blue,black", "/R,100,G,200"],
  ["path", "simple", true, "/blue", "/blue,black", "/R=100,G=200"],
  ["path", "label", false, "/.blue", "/.blue,black", "/.R,100,G,200"],
  ["path", "label", true, "/.blue", "/.blue.black", "/.R=100.G=200"],
  ["path", "matrix", false, "/;c=blue", "/;c=blue,black", "/;c=R,100,G,200"],
  ["path", "matrix", true, "/;c=blue", "/;c=blue;c=black", "/;R=100;G=200"],
  ["query", "form", false, "?c=blue", "?c=blue,black", "?c=R,100,G,200"],
  ["query", "form", undefined, "?c=blue", "?c=blue&c=black", "?R=100&G=200"],
  ["query", "spaceDelimited", undefined, "?c=blue", "?c=blue%20black", "?c=R%20100%20G%20200"],
  ["query", "pipeDelimited", undefined, "?c=blue", "?c=blue%7Cblack", "?c=R%7C100%7CG%7C200"],
  ["query", "deepObject", true, "?c=blue", "?c%5B0%5D=blue&c%5B1%5D=black", "?c%5BR%5D=100&c%5BG%5D=200"],
  ["header", "simple", false, "blue", "blue,black", "R,100,G,200"],
  ["header", "simple", true, "blue", "blue,black", "R=100,G=200"],
  ["cookie", "form", false, "c=blue", "c=blue,black", "c=R,100,G,200"],
  ["cookie", "cookie", undefined, "c=blue", "c=blue; c=black", "R=100; G=200"],
])("a %s parameter in the %s style, explode %s, is spelled as specified", async (place, style, explode, ...spelled) => {
  const parameters = [{ name: "c", in: place, style, explode, schema: {} }];
  const request = await posting({ parameters }, { path: place === "path" ? "/x/{c}" : "/x" });
  const spelling = (made) => made.headers.c ?? made.headers.cookie ?? after(made);
  expect([ONE, LIST, OBJECT].map((c) => spelling(request({ c })))).toEqual(spelled);
});

test("allowReserved keeps reserved characters, except those that would end the parameter", async () => {
  const parameters = ["query", "path"].map((place) => ({ name: place, in: place, allowReserved: true, schema: {} }));
  const request = await posting({ parameters }, { path: "/x/{path}" });
  expect(after(request({ path: "a/b c?d", query: "a/b:c,%2F%&d#e+" }))).toBe(
    "/a/b%20c%3Fd?query=a/b:c,%2F%25%26d%23e%2B",
  );
  for (const path of ["a/../b", "a//b", "/a"]) expect(() => request({ path }), path).toThrow("must not");
});

test("any text stays inside its own parameter or field", async () => {
  const parameters = [
    { name: "id", in: "path" },
    { name: "q", in: "query" },
    { name: "r", in: "query", allowReserved: true },
    { name: "c", in: "cookie", style: "cookie" },
  ];
  const request = await posting({ parameters, ...body("multipart/form-data", {}) }, { path: "/x/{id}" });
  const texts = fc.string({ unit: fc.constantFrom(...'a&=#?/;%+ "\r\n-ü漢\\'), minLength: 1 });
  const staysInside = fc.asyncProperty(texts, async (text) => {
    const made = request({ id: text, q: text, r: text, c: text, body: { memo: text, [`n${text}`]: "1" } });
    const url = new URL(made.url);
    expect(url.pathname.split("/").map(decodeURIComponent)).toEqual(["", "x", text]);
    expect([[...url.searchParams.keys()], url.searchParams.get("q")]).toEqual([["q", "r"], text]);
    expect(made.headers.cookie).toMatch(/^c=[^;\s]+$/);
    expect([...(await formOf(made)).values()]).toEqual([text, "1"]);
  });
  await fc.assert(staysInside, { seed: 3 });
});

test("a large integer keeps its digits wherever it goes", async () => {
  const [n, integer] = ["9223372036854775001", { type: "integer" }];
  const holder = { type: "object", properties: { n: integer } };
  const parameters = [
    { name: "id", in: "path", schema: integer },
    { name: "deep", in: "query", style: "deepObject", schema: holder },
    { name: "json", in: "query", content: { "application/json": { schema: holder } } },
  ];
  const request = await posting({ parameters, ...body(FORM, holder) }, { path: "/x/{id}" });
  const made = request({ id: n, deep: { n }, json: { n }, body: { n } });
  expect([decodeURIComponent(after(made)), made.body]).toEqual([`/${n}?deep[n]=${n}&json={"n":${n}}`, `n=${n}`]);
});

test("a form follows its encoding, and otherwise nests in brackets", async () => {
  const encoding = {
    expand: { style: "deepObject", explode: true },
    tags: { explode: false },
    meta: { contentType: "application/json" },
  };
  const request = await posting(body(FORM, {}, encoding));
  expect(request({ body: { memo: "a&b c" } })).toMatchObject({
    headers: { "content-type": FORM },
    body: "memo=a%26b+c",
  });
  const input = { expand: ["a"], tags: ["x", "y"], meta: { a: 1 }, to: ["1", "2"], lines: [{ price: { id: "p" } }] };
  expect(decodeURIComponent(request({ body: input }).body)).toBe(
    'expand[0]=a&tags=x,y&meta={"a":1}&to=1&to=2&lines[0][price][id]=p',
  );
});

test("a multipart body has its files, lists and objects, and is the same each time", async () => {
  const file = { $ref: "#/components/schemas/File" };
  const schema = { properties: { scan: file, pages: { type: "array", items: file } } };
  const encoding = { pages: { contentType: "text/csv, text/plain" }, link: { style: "deepObject" } };
  const rest = { components: { schemas: { File: { type: "string", format: "binary" } } } };
  const request = await posting(body("multipart/form-data", schema, encoding), { rest });
  const scan = { base64: "AP8B", filename: 'Prüf"ung.pdf', contentType: "application/pdf" };
  const input = { body: { scan, pages: ["abc", "d"], meta: { a: 1 }, link: { create: true } } };
  expect(request(input)).toEqual(request(structuredClone(input)));
  const form = await formOf(request(input));
  expect(form.get("scan")).toMatchObject({ name: scan.filename, type: "application/pdf" });
  expect([...(await form.get("scan").bytes())]).toEqual([0, 255, 1]);
  expect(form.getAll("pages")).toMatchObject([{ size: 3, type: "text/csv" }, { size: 1 }]);
  expect([form.get("meta"), form.get("link[create]")]).toEqual(['{"a":1}', "true"]);

  expect(request({ body: { scan: "abc" } })).not.toHaveProperty("bodyEncoding");
  expect(() => request({ body: { scan: { base64: "not base64!" } } })).toThrow("body.scan.base64: is not base64");
  expect(() => request({ body: { scan: { ...scan, contentType: "a/b\r\nX: y" } } })).toThrow("must be a media type");
});

test("a binary body takes its type from the description, or from the file where that allows several", async () => {
  const file = { base64: "AP8B", contentType: "image/png" };
  for (const [described, sent] of [
    ["application/pdf", "application/pdf"],
    ["image/*", "image/png"],
  ]) {
    const made = (await posting(body(described)))({ body: file });
    expect(made).toMatchObject({ headers: { "content-type": sent }, body: "AP8B", bodyEncoding: "base64" });
  }
  expect((await posting(body("application/xml", { type: "object" })))({ body: "<a/>" }).body).toBe("<a/>");
});

test("no parameter can replace the credential, a fixed parameter or a constant of the path", async () => {
  const whole = { name: "all", in: "querystring", content: { [FORM]: { schema: { type: "object" } } } };
  const connection = {
    path: "/x?action=list",
    credential: { type: "query", name: "key" },
    fixedParameters: [{ in: "query", name: "tenant", value: "t1" }],
  };
  for (const parameter of [whole, { name: "all", in: "query" }]) {
    const request = await posting({ parameters: [parameter] }, connection);
    expect(after(request({ all: { a: "b c" } }))).toBe("?action=list&a=b%20c&tenant=t1");
    for (const name of ["key", "tenant", "action", "_method"])
      expect(() => request({ all: { [name]: "x" } })).toThrow(`must not set ${name}`);
  }
});

test.each([
  ["/{owner}/{repo}/raw/{file}", { owner: "a", repo: "b", file: ".." }, "file"],
  ["/{owner}/{repo}/raw/{file}", { owner: ".", repo: "b", file: "../c" }, "owner, file"],
  ["/{owner}/{repo}{file}", { owner: "a", repo: ".", file: "." }, "repo, file"],
])("a dot segment in %s from %j is blamed only on %s", async (path, input, blamed) => {
  const parameters = Object.keys(input).map((name) => ({ name, in: "path", schema: { type: "string" } }));
  const request = await posting({ parameters }, { path });
  expect(() => request(input)).toThrow(new RegExp(`(^|: )${blamed}: must not put`));
});
