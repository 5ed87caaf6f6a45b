// What all built-ins share, shown with `images`: proof, names, files, and the route rule.
import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { IMAGE_KEY, PIXELS, pngOf, startImageServer } from "./support/image-server.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

async function withImages() {
  const [org, system] = [await newOrganization(product), await startImageServer()];
  const at = (name) => `${org.base}/connections/${name}`;
  async function connect(name, more) {
    await org.admin.post(`${org.base}/connections`, { name, ...system.connection, ...more });
    await org.admin.post(`${at(name)}/turn-on`, { operations: ["generate", "edit", "listModels"] });
  }
  await connect("art");
  await org.goLive("painter", ["art"]);
  const agent = await org.agentToken("painter");
  const run = (code) => agent.post(`${org.base}/runs`, { code });
  const call = async (operation, input) =>
    (await agent.request("POST", `${org.base}/calls`, { operation, input })).body;
  return { ...org, system, at, connect, agent, run, call };
}

test("the account call proves a built-in once, a person turns its methods on, and nobody lowers their class", async () => {
  const [org, system] = [await newOrganization(product), await startImageServer()];
  const [token, art] = [await org.token("admin"), `${org.base}/connections/art`];
  const credential = { type: "bearer", token: "sk-a-wrong-key-000" };
  const created = await token.post(`${org.base}/connections`, { name: "art", ...system.connection, credential });
  expect(created.health).toBe("needs_sign_in");
  const refusal = (await org.admin.request("POST", `${art}/operations/generate/enable`)).body;
  expect([refusal.data.cause, JSON.stringify(refusal).includes(credential.token)]).toEqual(["wrong_credential", false]);

  await token.ok("PATCH", art, { credential: system.connection.credential });
  expect((await token.get(art)).discovery.account).toBe("A key that can use gpt-image-2");
  expect((await token.get(`${art}/operations`)).items).toMatchObject(
    Array(3).fill({ state: "candidate", tested: true }),
  );
  expect(await token.code("POST", `${art}/operations/listModels/enable`)).toBe("person_required");
  expect(await token.code("PATCH", art, { settings: { model: "another" } })).toBe("person_required");
  system.received.length = 0;
  expect((await org.admin.post(`${art}/operations/generate/enable`)).state).toBe("enabled");
  expect(await org.admin.code("PATCH", `${art}/operations/generate`, { class: "read" })).toBe("invalid_input");
  expect(await org.admin.code("PATCH", art, { settings: { modle: "x" } })).toBe("invalid_input");
  expect(system.received).toEqual([]);
});

test("images are stored as files, which their caller alone can pass on, and the approver can download", async () => {
  const org = await withImages();
  const { output: write } = await org.run('return await images.generate({ prompt: "A fox", count: 2 })');
  expect([write.sentence, org.system.writes()]).toEqual(["Generate 2 images with gpt-image-2", []]);
  const { output } = (await org.approve(write)).body;
  expect(JSON.parse(org.system.writes()[0].body)).toEqual({
    model: "gpt-image-2",
    prompt: "A fox",
    n: 2,
    output_format: "png",
  });
  expect(output.images).toMatchObject([{ name: "image-1.png", size: PIXELS.length }, { name: "image-2.png" }]);

  const input = { prompt: "Bluer", images: [output.images[0]] };
  const edit = await org.call("art.edit", input);
  const url = `${product.url}/api/v1${org.base}/writes/${edit.writeId}/files/${edit.request.plan.files[0].digest}`;
  expect(Buffer.from(await (await fetch(url, { headers: { cookie: org.admin.cookie } })).bytes())).toEqual(PIXELS);
  expect((await org.call("art.edit", input)).digest).not.toBe(edit.digest);
  expect((await org.write(edit)).identicalTo).toHaveLength(1);
  expect(await org.admin.code("POST", `${org.at("art")}/operations/edit/preview`, { input })).toBe("invalid_input");

  const base64 = pngOf(200, 200).toString("base64");
  const large = await org.call("art.edit", { prompt: "Bluer", images: [{ base64 }] });
  expect([large.abridged, JSON.stringify(large).length < 5000]).toEqual([true, true]);
  expect((await org.write(large)).input.images[0].base64).toBe(base64);

  org.system.answer = (_request, response) => response.destroy();
  expect((await org.approve(edit)).body.status).toBe("unknown");
  expect((await org.admin.post(`${org.base}/writes/${edit.writeId}/check`)).status).toBe("unknown");
  expect(org.system.writes().map(({ url: path }) => path)).toEqual(["/v1/images/generations", "/v1/images/edits"]);
});

test("a hosted agent that holds a method on two connections must say which one it means", async () => {
  const org = await withImages();
  await org.connect("other");
  await org.goLive("painter", ["art", "other"]);
  const model = await withModel(org);
  const generate = (more) => use("call", { operation: "images.generate", input: { prompt: "a", ...more } });
  model.script.push(generate(), generate({ sourceId: "other" }));
  const { writes } = await org.agent.post(`${org.base}/runs`, { agent: "painter" });
  expect(writes.map(({ operation }) => operation)).toEqual(["other.generate"]);
  expect(model.told()[0]).toMatchObject({ code: "invalid_input", message: expect.stringContaining("art or other") });
});

test("sourceId picks among several connections, in code and in a function, whose reads are followed", async () => {
  const org = await withImages();
  await org.connect("other", { settings: { model: "local" } });
  expect((await org.run('return (await images.generate({ prompt: "a" })).operation')).output).toBe("art.generate");
  expect((await org.run('await images.generate({ prompt: "a", sourceId: "other" })')).error.code).toBe("not_offered");
  expect((await org.run("await gmail.search({})")).error.message).toContain("has not connected gmail");
  await org.goLive("painter", ["art", "other"]);
  const { output } = await org.run(`
    const { sourceId } = (await images.listSources()).find(({ name }) => name === "other");
    const vague = await images.generate({ prompt: "a" }).catch(({ code }) => code);
    return [vague, (await images.generate({ prompt: "a", sourceId })).sentence]`);
  expect(output).toEqual(["invalid_input", "Generate 1 image with local"]);

  await org.admin.post(`${org.at("other")}/operations/listModels/preview`);
  const source = (call) => ({ source: `export default async () => (await images.listModels(${call}`, tests: [{}] });
  const save = (call) => org.admin.code("PUT", `${org.base}/functions/count`, source(call));
  expect([await save("{})).models.length"), await save('{ sourceId: "other" })).modles.length')]).toEqual([
    "invalid_input",
    "unknown_field",
  ]);
  await org.publish("functions/count", source('{ sourceId: "other" })).models.length'));
  expect((await org.admin.get(`${org.base}/functions/count`)).resources).toEqual(["other.listModels"]);

  const guide = await callTool(await mcpClient(product, org.agent.token), "guide", { explain: "images" });
  expect(guide.manual).toContain("provider charges");
  expect(guide.signatures).toMatch(/images\.listModels\(.*Promise<\{\s*models: string\[\]/);
});

test("a custom connection to the provider is no way round the built-in", async () => {
  const org = await withImages();
  await org.admin.post(`${org.base}/connections`, { name: "raw", ...org.system.connection, kind: "api" });
  const routes = {
    paint: "POST //Images/%67enerations/",
    speak: "POST /audio/speech",
    topUp: "POST /credit",
    models: "GET /models",
    files: "GET /files",
  };
  for (const [name, route] of Object.entries(routes)) {
    const [method, path] = route.split(" ");
    await org.admin.ok("PUT", `${org.at("raw")}/operations/${name}`, { method, path });
    const proof = await org.admin.post(`${org.at("raw")}/operations/${name}/enable`, { money: name === "topUp" });
    if (proof.writeId) await org.approve(proof);
  }
  await org.goLive("painter", ["art", "raw"]);
  const waiting = await org.call("raw.paint");
  await org.admin.ok("PATCH", org.at("raw"), { provider: "images" });
  expect((await org.write(waiting)).status).toBe("cancelled");
  org.system.received.length = 0;

  const pageUrl = product.url + org.at("art");
  expect(await org.call("raw.paint")).toMatchObject({
    code: "use_builtin",
    data: { method: "images.generate", pageUrl },
  });
  await org.admin.post(`${org.at("art")}/disable`);
  expect((await org.call("raw.paint")).message).toContain("is not working");
  const { confirm } = (await org.admin.request("POST", `${org.at("art")}/archive`)).body.data;
  await org.admin.post(`${org.at("art")}/archive`, { confirm });
  expect((await org.call("raw.paint")).data.pageUrl).toBe(`${product.url}${org.base}/integrations`);
  expect([(await org.call("raw.topUp")).code, org.system.received]).toEqual(["left_to_person", []]);

  const statuses = await Array.fromAsync(
    ["speak", "files", "files", "models"],
    async (name) => (await org.call(`raw.${name}`)).status,
  );
  expect(statuses).toEqual(["pending", "succeeded", "succeeded", "succeeded"]);
  expect(await org.log("limit=2")).toMatchObject([
    { detail: { builtInMethod: "images.listModels" } },
    { detail: { missingFrom: "images" } },
  ]);
  expect((await org.admin.get(`${org.base}/monitor/missing-methods`)).items).toMatchObject([
    { provider: "images", operation: "raw.files", calls: 2 },
    { operation: "raw.speak", route: "POST /audio/speech", calls: 1 },
  ]);
  const page = await open(`${product.url}${org.base}/monitor?tab=missing`, org.admin);
  await see(page, "POST /audio/speech");
  await inspect(page, "missing-methods");
});

test("an MCP tool that is labelled harmless waits while it is marked as money, and counts as money once it is tied", async () => {
  const [org, server] = [await newOrganization(product), await startToolServer()];
  server.tools = [{ name: "note", inputSchema: { type: "object" }, annotations: { destructiveHint: false } }];
  const [crm, note] = [`${org.base}/connections/crm`, `${org.base}/connections/crm/operations/note`];
  await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url });
  await org.admin.post(`${crm}/discover`);
  await org.approve(await org.admin.post(`${note}/enable`));
  await org.goLive("members", ["crm"]);
  await org.admin.ok("PUT", `${org.base}/policy`, { name: "All", classes: ["low", "medium", "high"] });
  async function outcome(path, changes) {
    await org.admin.ok("PATCH", path, changes);
    const { body } = await org.admin.request("POST", `${org.base}/calls`, { operation: "crm.note" });
    return body.code ?? body.status;
  }
  expect(await outcome(crm, { provider: "sevdesk" })).toBe("left_to_person");
  expect(await (await org.token("admin")).code("PATCH", note, { money: false })).toBe("person_required");
  expect(await outcome(note, { money: false })).toBe("sent");
  await org.admin.ok("PATCH", crm, { provider: null });
  expect(await outcome(note, { money: true })).toBe("pending");
});

test("an admin connects a built-in, sees what a policy would let run, and revokes a write in its delay", async () => {
  const [org, system] = [await newOrganization(product), await startImageServer()];
  const page = await open(`${product.url}${org.base}/integrations`, org.admin);
  await press(page.locator("section", { has: page.getByRole("heading", { name: "Images" }) }), "Connect");
  await page.getByText("Addresses", { exact: true }).click();
  await fill(page, { "API key": IMAGE_KEY, Address: system.connection.address });
  await inspect(page, "integration-connect");
  const { answer } = system;
  system.answer = (_request, response) => response.writeHead(404).end();
  await press(page.getByRole("dialog"), "Connect");
  await see(page.getByRole("definition"), "No account reached");
  await follow(page, "Connections");
  await see(page.getByRole("row", { name: /images/ }), "No account reached");
  system.answer = answer;
  await follow(page, "images");
  await press(page, "Check the account");
  await see(page.getByRole("definition"), /^OK$/);
  await page.getByRole("checkbox", { name: /^generate/ }).check();
  await inspect(page, "integration-overview");
  await press(page, "Turn on 1 method");
  await see(page, "1 of 3 are on");
  await follow(page, "Integrations");
  await see(page, "A key that can use gpt-image-2");
  await inspect(page, "integrations");

  await follow(page, "Settings");
  await follow(page, "Policy");
  await press(page, "Set a policy");
  await see(page, "images.generate");
  await fill(page, { "Delay in minutes": "10" });
  await inspect(page, "policy-form");
  await press(page, "Save the policy");
  await see(page, "Routine writes, version 1");

  await org.goLive("members", ["images"]);
  await org.admin.post(`${org.base}/calls`, { operation: "images.generate", input: { prompt: "<b>A fox</b>" } });
  await follow(page, "Approvals");
  await follow(page, /About to be sent/);
  await follow(page, /Generate 1 image with gpt-image-2/);
  await see(page, "Unless someone revokes the approval");
  await see(page, "<b>A fox</b>");
  await inspect(page, "approval-delayed");
  await press(page, "Revoke");
  await press(page.getByRole("dialog"), "Revoke");
  await see(page, "Revoked. Nothing was sent.");
  expect(system.writes()).toEqual([]);
});

test("neither Discover nor the reading of documentation fetches an address that writes", async () => {
  const org = { ...(await newOrganization(product)), system: await startSevdesk() };
  const [token, raw] = [await org.token("admin"), `${org.base}/connections/raw`];
  await token.post(`${org.base}/connections`, {
    name: "raw",
    ...org.system.connection,
    kind: "api",
    provider: "sevdesk",
  });
  org.system.received.length = 0;
  for (const [path, code] of [
    ["/Voucher/10/bookAmount?amount=-119", "guard_refused"],
    ["/Voucher/Factory/saveVoucher?voucher[id]=13", "guard_refused"],
    ["/Invoice/20/getPdf", "left_to_person"],
  ]) {
    const url = org.system.connection.address + path;
    expect(await token.code("POST", `${raw}/discover`, { url })).toBe(code);
    expect(await token.code("POST", `${org.base}/documentation`, { url })).toBe(code);
  }
  expect(org.system.received).toEqual([]);

  const save = `${raw}/operations/save`;
  expect((await token.ok("PUT", save, { method: "GET", path: "/Voucher/Factory/saveVoucher" })).class).toBe("high");
  expect(await token.code("PATCH", save, { class: "low" })).toBe("person_required");
});

test("documentation is not read from an address that writes, when its origin serves several providers", async () => {
  const [org, system] = [await newOrganization(product), await startSevdesk()];
  for (const [name, provider] of [
    ["ads", "googleads"],
    ["books", "sevdesk"],
    ["mail", "gmail"],
  ])
    await org.admin.post(`${org.base}/connections`, { name, ...system.connection, kind: "api", provider });
  const url = `${system.connection.address}/Voucher/10/bookAmount?amount=-119`;
  expect([await org.admin.code("POST", `${org.base}/documentation`, { url }), system.received]).toEqual([
    "guard_refused",
    [],
  ]);
});
