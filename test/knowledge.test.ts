import { describe, expect, onTestFinished, test } from "vitest";
import { releasedStore } from "./releases/kept.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { withToken } from "./support/client.ts";
import { docx, PICTURE_PAGE, paragraph, pdf, textPage, xlsx } from "./support/documents.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { everythingIn, serve, sharedProduct } from "./support/product.ts";

const products = {
  sqlite: sharedProduct("sqlite", { COUNTERSIGN_LIMIT_DOCUMENT_MB: "1" }),
  postgres: sharedProduct("postgres"),
};
const open = sharedBrowser();

const CONTRACT = "# Supply contract\n\n## Payment\n\nInvoices are due in 30 days.\n\n## Delivery\n\nGoods ship weekly.";
const MANUAL = pdf([textPage("Introduction"), textPage("The warranty lasts two years.")]);
const PARTLY_SCANNED = pdf([textPage("The rebate is below."), PICTURE_PAGE]);
const POLICY = docx(paragraph("Travel", "Heading1") + paragraph("Taxis need a receipt."));

/** A knowledge base with one document, and an agent that holds both of its reads. */
async function library(product) {
  const org = await newOrganization(product);
  const kb = `${org.base}/connections/kb`;
  const created = await org.admin.post(`${org.base}/connections`, { name: "kb", kind: "knowledge" });
  const upload = (name, content) =>
    org.admin.post(`${kb}/documents`, {
      name,
      ...(typeof content === "string" ? { text: content } : { base64: content.toString("base64") }),
    });
  const contract = await upload("contract.md", CONTRACT);
  const proofs = [
    await org.admin.post(`${kb}/operations/search/enable`, { input: { query: "invoice" } }),
    await org.admin.post(`${kb}/operations/getDocument/enable`, { input: { document: "contract.md" } }),
  ];
  await org.goLive("clerk", ["kb"]);
  const agent = await org.agentToken("clerk");
  const call = (operation, input, caller = agent) =>
    caller.request("POST", `${org.base}/calls`, { operation: `kb.${operation}`, input });
  const search = async (query, caller) => (await call("search", { query }, caller)).body.output.passages;
  const found = async (query, caller) => (await search(query, caller)).map(({ document }) => document);
  return { ...org, kb, created, contract, proofs, agent, upload, call, search, found };
}

describe.each(Object.entries(products))("on %s", (engine, product) => {
  test("search sees an upload, a replacement and a deletion at once, and each is logged", async () => {
    const { admin, kb, upload, found, contract, call, log } = await library(product);
    await upload("notes_100%.txt", "Ask about the rebate.");
    expect(await found("rebate")).toEqual(["notes_100%.txt"]);
    const first = await admin.get(`${kb}/documents?limit=1`);
    expect(first).toMatchObject({ total: 2, items: [{ name: "contract.md", title: "Supply contract" }] });
    expect((await admin.get(`${kb}/documents?cursor=${first.nextCursor}`)).items).toMatchObject([{ format: "text" }]);
    expect((await admin.get(`${kb}/documents?search=%25`)).total).toBe(1);

    expect(await upload("contract.md", "Pay on delivery.")).toMatchObject({
      id: contract.id,
      replaced: true,
      unchanged: false,
    });
    expect([await found("invoices"), await found("pay")]).toEqual([[], ["contract.md"]]);
    await admin.ok("DELETE", `${kb}/documents/${contract.id}`);
    expect(await found("pay")).toEqual([]);
    expect((await call("getDocument", { document: "contract.md" })).body.code).toBe("not_found");
    expect(
      (await log("kind=change&search=document.")).map(({ action, detail }) => `${action} ${detail.document}`),
    ).toEqual([
      "document.delete contract.md",
      "document.upload contract.md",
      "document.upload notes_100%.txt",
      "document.upload contract.md",
    ]);
  });

  test("replacing, deleting and archiving leave none of a document's words in the store", async () => {
    const { admin, kb, upload } = await library(product);
    const words = ["walrus", "ocelot", "gibbon"];
    const [, { id }] = await Array.fromAsync(words, (word, at) => upload(`${at}.txt`, `The ${word} is paid.`));
    const stored = async () => [...new Set((await everythingIn(product.store)).match(RegExp(words.join("|"), "g")))];
    expect((await stored()).sort()).toEqual(words.toSorted());
    await upload("0.txt", "Nobody is paid.");
    await admin.ok("DELETE", `${kb}/documents/${id}`);
    expect(await stored()).toEqual(["gibbon"]);
    const { confirm } = (await admin.request("POST", `${kb}/archive`, {})).body.data;
    await admin.post(`${kb}/archive`, { confirm });
    expect(await stored()).toEqual([]);
  });

  test("a long document comes whole in parts, and search names the part that holds a passage", async () => {
    const { upload, call, search } = await library(product);
    const text = `${"😀 Ünï 𠮷 filler goes on. ".repeat(2000)}The penalty is small.`;
    await upload("Résumé.txt".normalize("NFD"), text);
    const [{ document, part, text: passage }] = await search("penalty");
    const read = async (number) => (await call("getDocument", { document, part: number })).body;
    const parts = await Array.fromAsync([1, 2, 3], async (number) => (await read(number)).output);
    expect(parts.map((one) => one.text).join("")).toBe(text);
    expect(parts[part - 1]).toMatchObject({ document: "Résumé.txt", parts: 3, text: expect.stringContaining(passage) });
    expect((await read(4)).message).toContain("ends at part 3");
  });

  test("a PDF's scanned pages are named at upload, in the list and to an agent, until it is replaced", async () => {
    const { admin, kb, upload, call, search } = await library(product);
    const named = { unreadPages: [2], warnings: [expect.stringContaining("Page 2 is a scan")] };
    expect(await upload("annex.pdf", PARTLY_SCANNED)).toMatchObject(named);
    expect((await admin.get(`${kb}/documents`)).items).toMatchObject([named, { unreadPages: [], warnings: [] }]);
    expect((await call("getDocument", { document: "annex.pdf" })).body.output).toMatchObject(named);
    expect(await search("rebate")).toMatchObject([{ page: 1, unreadPages: [2] }]);
    await upload("annex.pdf", pdf([textPage("The rebate is below.")]));
    expect(await search("rebate")).toMatchObject([{ unreadPages: [] }]);
  });

  test("a PDF that was stored before pages were named has them named by the upgrade", async () => {
    const store = await releasedStore(engine);
    const note = "[This page has no text. If it is a scan or a picture, its content is missing here.]";
    const sections = [0, 4].map((start, at) => ({ start, heading: null, page: at + 1 }));
    const layout = JSON.stringify({ sections, parts: [3 + note.length] });
    await store.sql(`insert into documents (id, connection_id, name, title, format, size, digest, updated_at, sections, text)
      values ('doc_1', (select min(id) from connections), 'a.pdf', 'A', 'pdf', 1, 'd', 1, '${layout}', '😀\n\n${note}')`);
    const server = await serve(store);
    onTestFinished(() => server.stop());
    const [{ unread_pages: pages, warnings }] = await store.sql(
      "select cast(unread_pages as text) as unread_pages, cast(warnings as text) as warnings from documents",
    );
    expect([pages, warnings]).toEqual(["[2]", expect.stringContaining("Page 2 has no text")]);
  });
});

test("another node gives the same passages and scores, whatever it had seen before", async () => {
  const { admin, kb, agent, upload, search, found } = await library(products.postgres);
  const node = await serve(products.postgres.store);
  onTestFinished(() => node.stop());
  const there = withToken(node, agent.token);
  const { id } = await upload("old.txt", "Late invoices, and more invoices.");
  expect(await found("invoices", there)).toHaveLength(2);
  await admin.ok("DELETE", `${kb}/documents/${id}`);
  await Promise.all(["b.txt", "a.txt"].map((name) => upload(name, "Invoices are filed.")));
  const [here, ...others] = await Promise.all([agent, there, there].map((caller) => search("invoices", caller)));
  expect(here.map(({ document }) => document)).toEqual(["a.txt", "b.txt", "contract.md"]);
  expect(others).toEqual([here, here]);
});

const product = products.sqlite;

test("an agent finds ranked passages with their heading or page, until the read is revoked", async () => {
  const { admin, kb, created, proofs, agent, upload, search, call } = await library(product);
  expect(created).toMatchObject({ operationCount: 2, enabledCount: 0 });
  expect(proofs.map(({ differences }) => differences)).toEqual([[], []]);
  await upload("manual.pdf", MANUAL);
  await upload("policy.docx", POLICY);
  await upload("memo.txt", "The days are getting longer.");
  const client = await mcpClient(product, agent.token);
  expect((await callTool(client, "kb__search", { query: "In how many days is an invoice due?" })).output).toMatchObject(
    {
      passages: [{ document: "contract.md", heading: "Supply contract > Payment" }, { document: "memo.txt" }],
    },
  );
  expect(await search("warranty")).toMatchObject([{ page: 2, text: "The warranty lasts two years." }]);
  expect(await search("receipt")).toMatchObject([{ document: "policy.docx", heading: "Travel", page: null }]);
  await admin.post(`${kb}/operations/search/revoke`);
  expect((await call("search", { query: "warranty" })).body.code).toBe("not_enabled");
});

test("search works across accents, endings and scripts, and matches a number whole", async () => {
  const { upload, found } = await library(product);
  const queriesByText = {
    "Le délai de résiliation": ["DELAI", "résiliation".normalize("NFD"), "resil"],
    "Die Rechnung an die Hauptstraße": ["Rechnungen", "hauptstrasse"],
    "Penalties and taxes on termi-\nnation": ["penalty", "tax", "termination"],
    "Договор аренды": ["договоры", "аренда"],
    "請求書の支払期限は三十日です。": ["支払", "期限", "請求書"],
    "供应商必须在周五交付货物。": ["交付", "供应商"],
    ใบแจ้งหนี้ต้องชำระภายในสามสิบวัน: ["ชำระ"],
    "계약서를 보관합니다": ["계약서"],
    "عَقْد الإيجار": ["عقد"],
    "Order PO-1001": ["1001", "１００１"],
  };
  for (const [index, text] of Object.keys(queriesByText).entries()) await upload(`${index}.txt`, text);
  for (const [index, queries] of Object.values(queriesByText).entries())
    for (const query of queries) expect(await found(query), query).toEqual([`${index}.txt`]);
  expect([await found("100"), await found("?!")]).toEqual([[], []]);
});

test("a name is found with its umlaut, without it and spelled out, and English words stay apart", async () => {
  const { upload, found } = await library(product);
  const texts = {
    "umlaut.txt": "Müller in Düsseldorf: Kündigungsfrist, Blüte".normalize("NFD"),
    "spelled.txt": "MUELLER Hauptstrasse Groesse",
    "nordic.txt": "Søren in Århus, Þórður",
    "english.txt": "A poet has blue shoes.",
  };
  for (const [name, text] of Object.entries(texts)) await upload(name, text);
  const expected = {
    Mueller: ["spelled.txt", "umlaut.txt"],
    Müller: ["spelled.txt", "umlaut.txt"],
    Muller: ["umlaut.txt"],
    Kuendigungen: ["umlaut.txt"],
    Größe: ["spelled.txt"],
    Hauptstraße: ["spelled.txt"],
    Soeren: ["nordic.txt"],
    Aarhus: ["nordic.txt"],
    Thordur: ["nordic.txt"],
    due: ["contract.md"],
    blue: ["english.txt"],
    pot: [],
  };
  for (const [query, names] of Object.entries(expected)) expect((await found(query)).sort(), query).toEqual(names);
});

test("guide finds a function by either spelling of an umlaut", async () => {
  const { publish, goLive, agent } = await library(product);
  for (const [name, summary] of Object.entries({ first: "Öl", second: "Tuer" }))
    await publish(`functions/${name}`, {
      source: `/** ${summary} */\nexport default async () => 1`,
      tests: [{ input: {} }],
    });
  await goLive("clerk", ["functions.first", "functions.second"]);
  const client = await mcpClient(product, agent.token);
  const found = async (search) => (await callTool(client, "guide", { search })).operations.map(({ name }) => name);
  expect([await found("Oel"), await found("Tür")]).toEqual([["functions.first"], ["functions.second"]]);
});

test("an agent gets a price list's header with each passage and each part", async () => {
  const { upload, search, call } = await library(product);
  const rows = Array.from({ length: 2000 }, (_, at) => [`P${at}`, { value: at, format: "0.00" }]);
  await upload("prices.xlsx", xlsx([{ name: "Prices", rows: [["Price list"], ["Item", "Net"], ...rows] }]));
  const [{ text, heading, part }] = await search("P1900");
  expect([heading, part, text]).toEqual(["Prices", 2, expect.stringMatching(/^Item \| Net\n.*^P1900 \| 1900\.00$/ms)]);
  const headerOf = async (number) =>
    (await call("getDocument", { document: "prices.xlsx", part: number })).body.output.tableHeader;
  expect([await headerOf(1), await headerOf(2)]).toEqual([null, "Item | Net"]);
});

test("the console names scanned pages, and reads a Windows CSV file in one more press", async () => {
  const { admin, base } = await library(product);
  const page = await open(`${product.url}${base}/connections/kb?tab=documents`, admin);
  const files = { "annex.pdf": PARTLY_SCANNED, "prices.csv": Buffer.from("Größe;Preis\r\nM8;1,50 \x80", "latin1") };
  await page
    .locator("input[type=file]")
    .setInputFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "" })));
  const uploads = page.getByRole("list", { name: "Uploads" });
  await see(uploads, "Page 2 is a scan");
  await see(uploads, "This file is not UTF-8 text");
  await see(page.getByRole("row", { name: /annex\.pdf/ }), "Page 2 is a scan");
  await inspect(page, "documents-incomplete");
  await press(page, "Read in this encoding");
  await see(page, "2 of 2 files uploaded");
  await press(page.getByRole("row", { name: /prices\.csv/ }), "View");
  await see(page.getByRole("dialog"), "M8 | 1,50 €");
  await press(page, "Close");
  await press(page.getByRole("row", { name: /annex\.pdf/ }), "View");
  await see(page.getByRole("dialog"), "Page 2 is a scan");
  await inspect(page, "document-incomplete");
});

test("the console shows every refusal of a large upload, and folds away the files that went well", async () => {
  const { admin, base } = await library(product);
  const page = await open(`${product.url}${base}/connections/kb?tab=documents`, admin);
  const files = Array.from({ length: 14 }, (_, at) => ({
    name: `${at}.${at % 2 ? "pdf" : "txt"}`,
    buffer: Buffer.from("Terms"),
    mimeType: "",
  }));
  await page.locator("input[type=file]").setInputFiles(files);
  await see(page, "7 of 14 files uploaded, 7 not added");
  const uploads = page.getByRole("list", { name: "Uploads" });
  expect(await uploads.getByText("Not added").count()).toBe(7);
  expect(await uploads.evaluate((list) => list.scrollHeight - list.clientHeight)).toBe(0);
  await inspect(page, "documents-refused");
  await press(page, "Show 7 more files");
  await see(uploads, "12.txt");
});

test("the console does not call an upload refused when only its answer was lost, and says when a repeat changes nothing", async () => {
  const { admin, base } = await library(product);
  const page = await open(`${product.url}${base}/connections/kb?tab=documents`, admin);
  const upload = (name) =>
    page.locator("input[type=file]").setInputFiles({ name, buffer: Buffer.from("Terms"), mimeType: "" });
  const losses = [(route) => route.abort(), (route) => route.fulfill({ status: 504, body: "Gateway Timeout" })];
  await page.route("**/documents", async (route) => {
    const lose = route.request().method() === "POST" && losses.shift();
    if (!lose) return route.continue();
    await route.fetch();
    await lose(route);
  });
  for (const name of ["a.txt", "b.txt", "a.txt"]) await upload(name);
  await see(page, "1 of 3 files uploaded, 2 not confirmed");
  await see(page.getByRole("list", { name: "Uploads" }), "Unchanged");
  await see(page, "3 documents");
  await inspect(page, "documents-unconfirmed");
});

test("no token changes a document or reads it outside the gate, and none is seen from another knowledge base", async () => {
  const { admin, base, kb, contract, agent, token, upload } = await library(product);
  const one = `documents/${contract.id}`;
  const script = await token("admin");
  for (const caller of [script, agent]) {
    expect(await caller.code("POST", `${kb}/documents`, { name: "a.md", text: "a" })).toBe("person_required");
    for (const method of ["GET", "DELETE"]) expect(await caller.code(method, `${kb}/${one}`)).toBe("person_required");
  }
  expect([await script.code("GET", `${kb}/documents`), await agent.code("GET", `${kb}/documents`)]).toEqual([
    "ok",
    "forbidden",
  ]);

  await upload("secret.txt", "Rebate");
  await admin.post(`${base}/connections`, { name: "other", kind: "knowledge" });
  const other = `${base}/connections/other`;
  for (const method of ["GET", "DELETE"]) expect(await admin.code(method, `${other}/${one}`)).toBe("not_found");
  const proof = await admin.post(`${other}/operations/search/enable`, { input: { query: "rebate" } });
  expect(proof.output.passages).toEqual([]);
});

test("a refused upload names its cause, and leaves the document of that name as it was", async () => {
  const { admin, base, kb, contract } = await library(product);
  const refusal = async (body) =>
    (await admin.request("POST", `${kb}/documents`, { name: "contract.md", ...body })).body;
  expect(await refusal({ text: "" })).toMatchObject({ code: "invalid_document", data: { cause: "empty" } });
  expect((await refusal({ text: "x".repeat(2 ** 20 + 1) })).message).toContain("limit of 1 MB");
  expect((await refusal({ base64: "data:text/plain;base64,YQ==" })).message).toContain("is not base64");
  expect((await refusal({})).message).toContain("either text or base64");
  expect((await admin.get(`${kb}/documents/${contract.id}`)).text).toBe(CONTRACT);
  for (const extra of [{ address: "https://example.test" }, { test: {} }])
    expect(await admin.code("POST", `${base}/connections`, { name: "b", kind: "knowledge", ...extra })).toBe(
      "invalid_input",
    );
});

test("an admin creates a knowledge base in the console, then uploads, reads, deletes and searches", async () => {
  const org = await newOrganization(product);
  const page = await open(`${product.url}${org.base}/new-connection?kind=knowledge`, org.admin);
  await fill(page, { Name: "contracts" });
  await press(page, "Create connection");
  await follow(page, "Upload documents");
  await see(page, "No document yet");
  const files = { "manual.pdf": MANUAL, "scan.pdf": pdf([PICTURE_PAGE]), "policy.docx": POLICY };
  await page
    .locator("input[type=file]")
    .setInputFiles(Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "" })));
  const dataTransfer = await page.evaluateHandle((text) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([text], "contract.md"));
    return dropped;
  }, `${CONTRACT} <img src=x>`);
  await page.getByRole("region", { name: "Upload documents" }).dispatchEvent("drop", { dataTransfer });
  await see(page, "3 documents");
  await see(page, "3 of 4 files uploaded");
  await see(page, "it looks like a scan");
  await inspect(page, "documents");

  const row = page.getByRole("row", { name: /contract\.md/ });
  await press(row, "View");
  await see(page.getByRole("dialog"), "Goods ship weekly. <img src=x>");
  await inspect(page, "document");
  await press(page, "Close");
  await press(row, "Delete");
  await press(page.getByRole("dialog"), "Delete");
  await see(page, "2 documents");
  await follow(page, "Overview");
  await see(page, "Enable its operations");

  const text = "4.1 Goods ship weekly.";
  await org.admin.post(`${org.base}/connections/contracts/documents`, { name: "terms.md", text });
  await follow(page, "Operations");
  await press(page, "search");
  await fill(page, { query: "weekly" });
  await page.keyboard.press("Enter");
  await see(page.getByRole("list", { name: "Passages" }), /^terms\.md$/);
  await see(page.getByRole("list", { name: "Passages" }), "clause 4.1");
  await see(page.getByRole("blockquote"), "Goods ship weekly.");
  await inspect(page, "passages");
  await press(page, "Close");
  await follow(page, "Data preview");
  await fill(page, { query: "zeppelin" });
  await page.keyboard.press("Enter");
  await see(page, "No passage matches");
});
