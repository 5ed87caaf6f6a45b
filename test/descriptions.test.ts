import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { importDescription } from "../src/kinds/api/description/import.ts";
import { defaultLimits } from "../src/platform/limits.ts";
import { follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { body } from "./support/operations.ts";
import { connected, KEY } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { warmProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { describing, json, startSystem } from "./support/system.ts";

// The other suites' listings are short, so this one is where a long one meets PostgreSQL.
const product = warmProduct("postgres");
const open = sharedBrowser();

const SPLIT = {
  "api/openapi.yaml": `openapi: 3.1.0
info: {title: Books}
paths: {/scans: {$ref: "paths/all scans.yaml"}}
components: {schemas: {File: {type: string, format: binary}}}`,
  "api/paths/all scans.yaml": `post:
  operationId: upload
  requestBody: {required: true, content: {multipart/form-data: {schema: {$ref: ../../shared/scan.json}}}}`,
  "shared/scan.json": JSON.stringify({
    required: ["file"],
    properties: { file: { $ref: "../api/openapi.yaml#/components/schemas/File" }, next: { $ref: "#" } },
  }),
};
const SCAN = { $defs: { scan: { required: ["file"] }, File: { format: "binary" } } };

function folderOf(files) {
  const folder = scratchFolder("description");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const serving = (files) => (request, response) => {
  const file = files[decodeURIComponent(request.url).slice(1)];
  response.writeHead(file ? 200 : 404).end(file);
};

function many(count, parameters = []) {
  const item = (index) => [`/records/${index}`, { get: { operationId: `getRecord${index}`, parameters } }];
  return describing(Object.fromEntries(Array.from({ length: count }, (_unused, index) => item(index))));
}

test("a page leads to a description in many files, each fetched once and with the credential", async () => {
  const org = await connected(product);
  const files = serving({ ...SPLIT, "api/": '<redoc spec-url="openapi.yaml"></redoc>' });
  org.system.answer = (request, response) =>
    request.url === "/help" ? response.writeHead(302, { location: "/api/" }).end() : files(request, response);
  expect(await org.admin.post(`${org.finance}/discover`, { url: `${org.system.url}/help` })).toMatchObject({
    added: ["upload"],
  });
  expect(await org.admin.get(`${org.finance}/operations/upload`)).toMatchObject({
    source: "served",
    inputSchema: { $defs: { ...SCAN.$defs, File: { anyOf: [{ format: "file" }, { type: "string" }] } } },
  });
  expect(org.system.received.map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(`Bearer ${KEY}`));
});

test("a fetched description reads no local file, and a foreign one cannot spend the credential", async () => {
  const [org, elsewhere] = [await connected(product), await startSystem()];
  const local = join(folderOf({ "local.json": '{"title":"only on this disk"}' }), "local.json");
  const using = ($ref) => ({ post: body("application/json", { $ref }) });
  const paths = {
    "/a": using(pathToFileURL(local).href),
    "/b": using(local),
    "/c": using(`${org.system.url}/private`),
  };
  elsewhere.answer = serving({ "api.json": JSON.stringify(describing(paths)) });
  await org.admin.post(`${org.finance}/discover`, { url: `${elsewhere.url}/api.json` });
  expect((await org.admin.get(`${org.finance}/operations`)).items).toMatchObject([
    { review: [{ message: expect.stringContaining("Only web addresses are read") }] },
    { review: [{ message: expect.stringContaining("It answered 404") }] },
    { unsupported: null, review: [] },
  ]);
  expect(org.system.received.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/private", undefined],
  ]);

  org.system.files["/openapi.json"] = describing({ "/d": using(`${elsewhere.url}/api.json#/info`) });
  await org.admin.post(`${org.finance}/discover`, { url: `${org.system.url}/openapi.json` });
  expect((await org.admin.get(`${org.finance}/operations/postD`)).source).toBe("uploaded");
  const uploaded = JSON.stringify(describing({ "/e": using(local) }));
  expect(await org.admin.post(`${org.finance}/discover`, { document: uploaded })).toMatchObject({
    warnings: [expect.stringContaining("Upload it too")],
  });
});

test("a long listing reports its progress, and is merged as a short one is", async () => {
  const org = await connected(product);
  async function discover(document) {
    const response = await fetch(`${product.url}/api/v1${org.finance}/discover`, {
      method: "POST",
      headers: { cookie: org.admin.cookie, origin: product.url, accept: "application/x-ndjson" },
      body: JSON.stringify({ document }),
    });
    return (await response.text())
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
  const lines = await discover(JSON.stringify(many(700)));
  expect(lines).toEqual(
    expect.arrayContaining([
      { progress: "Reading operations: 700 of 700" },
      { progress: "Saving operations: 100 of 704" },
    ]),
  );
  expect(lines.at(-1)).toMatchObject({ status: 200, body: { added: { length: 700 }, removed: { length: 4 } } });
  expect((await discover(`{${" ".repeat(50_000)}`)).at(-1)).toMatchObject({
    status: 422,
    body: { code: "invalid_description" },
  });

  await org.admin.post(`${org.finance}/operations/getRecord150/enable`);
  const again = (description) => org.admin.post(`${org.finance}/discover`, { document: JSON.stringify(description) });
  expect(await again(many(700))).toMatchObject({ added: [], changed: [], removed: [] });
  expect(await again(many(200, [{ name: "q", in: "query" }]))).toMatchObject({
    changed: { length: 200 },
    removed: { length: 500 },
  });
  expect(await org.admin.get(`${org.finance}/operations/getRecord150`)).toMatchObject({
    state: "enabled",
    changed: true,
    call: { parameters: [] },
  });
});

test("the worker also runs from the sources", async () => {
  const file = { text: JSON.stringify(many(700)), location: "" };
  const steps = [];
  const task = { file, config: { address: "https://books.test", credential: null }, limits: defaultLimits };
  expect((await importDescription(task, { onProgress: (step) => steps.push(step) })).candidates).toHaveLength(700);
  expect(steps).toContain("Reading operations: 700 of 700");
});

test("inspect lists a file, a .gz, many files and a URL, with no server", async () => {
  const twice = describing({ "/a": { get: { operationId: "same" }, trace: { operationId: "same" } } });
  const folder = folderOf({ ...SPLIT, "twice.json.gz": gzipSync(JSON.stringify(twice)) });
  const system = await startSystem();
  const [split, packed, fetched, missing] = await Promise.all([
    countersign(["inspect", "openapi.yaml", "--json"], { cwd: join(folder, "api") }),
    countersign(["inspect", join(folder, "twice.json.gz"), "--json"]),
    countersign(["inspect", `${system.url}/openapi.json`]),
    countersign(["inspect", join(folder, "missing.json")]),
  ]);
  expect(JSON.parse(split.stdout)).toMatchObject({
    operations: [{ name: "upload", method: "POST", path: "/scans", class: "high", inputSchema: SCAN }],
    warnings: [],
  });
  expect(JSON.parse(packed.stdout).operations).toMatchObject([
    { name: "same" },
    { name: "same2", unsupported: expect.any(String) },
  ]);
  expect(fetched.stdout).toMatch(/getInvoice +read +GET \/invoices\/\{id\}.*Books: 4 of 4 operations can be called/s);
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("no such file") });
});

test("inspect reads UTF-16, and names a broken reference", async () => {
  const post = { operationId: "send", ...body("application/json", { properties: { tabs: { $ref: "#/Gone" } } }) };
  const text = JSON.stringify({ ...describing({ "/a": { post } }), info: { title: "Größe" } });
  const folder = folderOf({ "api.json": Buffer.from(`\uFEFF${text}`, "utf16le") });
  const { stdout } = await countersign(["inspect", join(folder, "api.json")]);
  expect(stdout).toMatch(/send: .*#\/Gone.*Größe: 1 of 1 operations can be called/s);
});

test("the console takes a folder, shows progress, and sends a picked file byte for byte", async () => {
  const org = await connected(product);
  const page = await open(product.url + org.finance, org.admin);
  const described = Promise.withResolvers();
  org.system.answer = (_request, response) => described.promise.then(() => json(response, 404, {}));
  await page.getByLabel("Description URL").fill(`${org.system.url}/slow.json`);
  await press(page, "Discover");
  await see(page, "Fetching the description…");
  described.resolve();
  await see(page, "No description came from");

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Upload a folder")]);
  await chooser.setFiles(folderOf({ ...SPLIT, "old/swagger.yaml": 'swagger: "2.0"' }));
  await see(page, "Choose the one to read");
  await inspect(page, "discover-folder");
  await page.getByRole("button", { name: /api\/openapi\.yaml/ }).click();
  await see(page, "1 added");

  await follow(page, "Operations");
  await press(page, "upload");
  await page
    .getByLabel(/^file/)
    .setInputFiles({ name: "scan.pdf", mimeType: "application/pdf", buffer: Buffer.from([0, 255, 1]) });
  await see(page, "scan.pdf will be sent");
  await page.getByLabel("Yes: it is money").check();
  await inspect(page, "proof-file");
  await press(page, "Ask for the proof");
  await see(page, "Nothing has been sent");
  const [{ request }] = (await org.admin.get(`${org.base}/writes`)).items;
  expect(Buffer.from(request.body, request.bodyEncoding).toString("latin1")).toContain(
    'filename="scan.pdf"\r\nContent-Type: application/pdf\r\n\r\n\x00\xff\x01\r\n',
  );
});
