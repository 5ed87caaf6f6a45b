// What the console shows of an API's headers and of a description's faults, and the descriptions that it can upload.
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { body } from "./support/operations.ts";
import { connected, working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { describing } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

test("a preview and a sent write show the answer's headers", async () => {
  const org = await working(product);
  org.system.answer = ({ method }, response) =>
    method === "GET"
      ? response.writeHead(200, { "content-type": "application/json", etag: '"v7"' }).end('{"id":"INV-1","total":1}')
      : response.writeHead(201, { location: "https://books.example.com/payments/PAY-90817" }).end();
  const page = await open(`${product.url}${org.finance}?tab=preview`, org.admin);
  await fill(page, { id: "INV-1" });
  await press(page, "Run");
  await see(page, '"v7"');
  await inspect(page, "preview-headers");

  const write = await org.pay();
  await org.approve(write);
  await page.goto(write.approvalUrl);
  await see(page, "/payments/PAY-90817");
  await inspect(page, "write-headers");
});

test("a description in UTF-16 is uploaded, plain or gzipped, and its broken reference is pointed out", async () => {
  const org = await connected(product);
  const page = await open(product.url + org.finance, org.admin);
  for (const [name, file, pack] of [
    ["first", "books.json", (bytes) => bytes],
    ["second", "books.json.gz", (bytes) => gzipSync(bytes.swap16())],
  ]) {
    const post = { operationId: name, summary: "Größe", ...body("application/json", { $ref: "#/Gone" }) };
    const buffer = pack(Buffer.from(`\uFEFF${JSON.stringify(describing({ [`/${name}`]: { post } }))}`, "utf16le"));
    await page.locator("input[type=file]").setInputFiles({ name: file, mimeType: "application/json", buffer });
    await see(page, `${name}: Part of the input is not checked`);
    expect((await org.admin.get(`${org.finance}/operations/${name}`)).summary).toBe("Größe");
  }
  await inspect(page, "broken-reference");
});

test("editing an authored operation keeps its Accept and its response headers", async () => {
  const org = await connected(product);
  const accept = "application/vnd.books.v2+json";
  const parameters = [{ name: "Accept", in: "header", schema: { const: accept } }];
  const route = `${org.finance}/operations/check`;
  await org.admin.ok("PUT", route, { method: "GET", path: "/check", parameters, responseHeaders: ["X-Count"] });
  const page = await open(`${product.url}${org.finance}?tab=operations&operation=check`, org.admin);
  await press(page, "Redefine");
  await fill(page, { Path: "/checks" });
  await inspect(page, "authored-headers");
  await press(page, "Save");
  await see(page, "GET /checks");
  expect(await org.admin.get(route)).toMatchObject({ call: { accept, path: "/checks" }, responseHeaders: ["x-count"] });
});
