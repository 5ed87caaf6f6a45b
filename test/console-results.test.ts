// What the console has said stays while it is true, also across tabs, and goes once it no longer is.
import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { IMAGE_KEY, startImageServer } from "./support/image-server.ts";
import { use, withModel } from "./support/model.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

test("an upload that is refused while another tab is on show is still there on coming back", async () => {
  const org = await newOrganization(product);
  await org.admin.post(`${org.base}/connections`, { name: "contracts", kind: "knowledge" });
  const page = await open(`${product.url}${org.base}/connections/contracts?tab=documents`, org.admin);
  const tabChanged = Promise.withResolvers();
  await page.route("**/documents**", async (route) => {
    if (route.request().method() !== "GET") await tabChanged.promise;
    await route.continue();
  });
  const file = { name: "broken.pdf", mimeType: "application/pdf", buffer: Buffer.from("%PDF-1.7 and no more") };
  await page.locator("input[type=file]").setInputFiles(file);
  await see(page, "Reading");
  await follow(page, "Overview");
  await see(page, /^Upload documents$/);
  expect(await page.getByText("broken.pdf").count()).toBe(0);
  tabChanged.resolve();
  await follow(page, "Documents");
  await see(page.getByRole("list", { name: "Uploads" }), "Not added");
  await inspect(page, "upload-kept");
});

test("a preview keeps its input and its error across tabs, and drops a 401 once the key is replaced", async () => {
  const org = await working(product);
  const { answer } = org.system;
  org.system.answer = (request, response) =>
    request.headers.authorization === `Bearer ${KEY}` ? json(response, 401, {}) : answer(request, response);
  const page = await open(`${product.url}${org.finance}?tab=preview`, org.admin);
  await fill(page, { id: "INV-7" });
  await press(page, "Run");
  await see(page.getByRole("alert"), "answered 401");
  await follow(page, "Operations");
  await follow(page, "Data preview");
  await see(page.getByRole("alert"), "answered 401");

  await follow(page, "Overview");
  await press(page, "Replace credential");
  await fill(page, { Token: "the-right-key-1234" });
  await press(page.getByRole("dialog"), "Save");
  await see(page.getByRole("definition"), "Unchecked");
  await follow(page, "Data preview");
  await page.getByRole("button", { name: "Run" }).waitFor();
  expect(await page.getByText("answered 401").count()).toBe(0);
  await press(page, "Run");
  await see(page.getByRole("definition"), "INV-7");
});

test("the Builder says that a built-in's key was rejected, and takes another", async () => {
  const [org, system] = [await newOrganization(product), await startImageServer()];
  const { answer } = system;
  system.answer = (request, response) =>
    request.headers.authorization === `Bearer ${IMAGE_KEY}` ? answer(request, response) : json(response, 401, {});
  await org.admin.post(`${org.base}/connections`, {
    name: "images",
    kind: "images",
    address: system.connection.address,
  });
  const model = await withModel(org);
  model.script.push(use("ask_person", { for: "credential", name: "images" }), { text: "Enter the key." });
  await org.admin.post(`${org.base}/builder/messages`, { text: "Connect images" });
  const page = await open(`${product.url}${org.base}`, org.admin);
  await fill(page, { Token: "a-mistyped-key" });
  await press(page, "Save credential");
  await see(page.getByRole("alert"), /did not work.*401/);
  await inspect(page, "builder-wrong-key");
  model.script.push({ text: "It works now." });
  await fill(page, { Token: IMAGE_KEY });
  await press(page, "Save credential");
  await see(page, "I have entered the credential for images.");
  expect((await org.admin.get(`${org.base}/connections/images`)).status).toBe("ok");

  await page.goto(`${org.base}/connections/images`);
  await press(page, "Settings");
  await fill(page, { "Image model": "x".repeat(500) });
  await press(page.getByRole("dialog"), "Save");
  await see(page.getByRole("alert"), /^Image model: /);
});
