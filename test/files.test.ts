// A file travels from a read to a write byte for byte, for its own caller only.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { PICTURE_PAGE, pdf, textPage } from "./support/documents.ts";
import { startGmail } from "./support/gmail.ts";
import { GOOGLE_TOKEN } from "./support/google.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { body } from "./support/operations.ts";
import { KEY, newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { PDF } from "./support/sevdesk-books.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";
import { describing, json } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

const INVOICE = Buffer.concat([
  pdf([textPage("Total 119.00 EUR"), PICTURE_PAGE]),
  Buffer.from("\n%\xff\0\n", "latin1"),
]);
const INVOICE_TEXT = expect.stringMatching(/^Total 119.00 EUR\s+\[This page has no text/);
const CSV = Buffer.from("name;total\r\nMüller;119\r\n", "latin1");
const DOWNLOADS = {
  "invoice.pdf": ["application/pdf", INVOICE],
  "bills.csv": ["text/csv; charset=windows-1252", CSV],
  "large.bin": ["application/octet-stream", randomBytes(300_000)],
  "logo.svg": [
    "image/svg+xml",
    '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title = "ran"</script></svg>',
  ],
  "leak.csv": ["text/csv", `key\n${KEY}\n`],
};

const BINARY = { type: "string", format: "binary" };
const object = (properties) => ({ type: "object", properties });
const posting = (operationId, ...content) => ({ post: { operationId, ...body(...content) } });
const DESCRIPTION = describing({
  "/files/{name}": {
    get: {
      operationId: "download",
      parameters: [{ name: "name", in: "path", required: true, schema: { type: "string" } }],
    },
  },
  "/raw": posting("raw", "application/octet-stream", BINARY),
  "/scan": posting("scan", "multipart/form-data", { ...object({ file: BINARY }), required: ["file"] }),
  "/csv": posting("csv", "text/csv", { type: "string" }),
  "/form": posting(
    "form",
    "multipart/form-data",
    object({ note: { type: "string" }, file: BINARY, more: { type: "array", items: BINARY } }),
  ),
  "/json": posting(
    "json",
    "application/json",
    object({
      note: { type: "string" },
      scan: { type: "string", format: "byte" },
      copy: { type: "string", contentEncoding: "base64" },
    }),
  ),
});

/** Earlier releases left `contentEncoding` out of the schemas that they stored. */
const AS_STORED_EARLIER = JSON.stringify(DESCRIPTION).replace(',"contentEncoding":"base64"', "");

/** A system that records the bytes of each write, and answers it with `receipt` if that is set. */
async function startArchive(description = DESCRIPTION) {
  const archive = { description, received: [] };
  const server = createServer(async (request, response) => {
    if (request.url === "/openapi.json") return json(response, 200, archive.description);
    const isWrite = request.method === "POST";
    if (isWrite) archive.received.push({ type: request.headers["content-type"], bytes: await buffer(request) });
    const name = isWrite ? archive.receipt : request.url.split("/").at(-1);
    if (name === "plain") return response.writeHead(200, { "content-type": "text/plain" }).end("Paid");
    if (!DOWNLOADS[name]) return json(response, isWrite ? 201 : 404, { id: "DOC-1" });
    const [type, bytes] = DOWNLOADS[name];
    response
      .writeHead(isWrite ? 201 : 200, { "content-type": type, "content-disposition": `attachment; filename="${name}"` })
      .end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(archive, { url: `http://127.0.0.1:${server.address().port}` });
}

/** An organization whose agent `clerk` holds `dms.download` and these writes. */
async function withArchive(product, ...writes) {
  const [org, archive] = [await newOrganization(product), await startArchive(product.description)];
  const { admin, base } = org;
  const dms = `${base}/connections/dms`;
  await admin.post(`${base}/connections`, {
    name: "dms",
    kind: "api",
    address: archive.url,
    credential: { type: "bearer", token: KEY },
  });
  await admin.post(`${dms}/discover`);
  const enable = (path, input) => admin.post(`${path}/enable`, { input });
  const { output } = await enable(`${dms}/operations/download`, { name: "invoice.pdf" });
  for (const name of writes) await org.approve(await enable(`${dms}/operations/${name}`, {}));
  await org.goLive("clerk", ["dms"]);
  const agent = await org.agentToken("clerk");
  archive.received.length = 0;
  const call = async (operation, input, caller = agent) =>
    (await caller.request("POST", `${base}/calls`, { operation, input })).body;
  return {
    ...org,
    archive,
    dms,
    agent,
    call,
    enable,
    adminsFile: output.file,
    download: async (name = "invoice.pdf") => (await call("dms.download", { name })).output.file,
    run: async (code, caller = agent) => (await caller.request("POST", `${base}/runs`, { code })).body,
    /** Approves a write, and returns what the system received. */
    async send(write) {
      expect(write, JSON.stringify(write)).toMatchObject({ status: "pending" });
      expect((await org.approve(await org.write(write))).body).toMatchObject({ status: "sent" });
      return archive.received.at(-1);
    },
    open: ({ writeId }, { digest }) =>
      fetch(`${product.url}/api/v1${base}/writes/${writeId}/files/${digest}`, { headers: { cookie: admin.cookie } }),
  };
}

const formOf = ({ type, bytes }) => new Response(bytes, { headers: { "content-type": type } }).formData();
const bytesOf = async (blob) => Buffer.from(await blob.arrayBuffer());
const expire = ({ store }, { url }) =>
  store.sql(`update files set expires_at = 1 where id = '${url.split("/").at(-1)}'`);

const LIMITS = {
  COUNTERSIGN_LIMIT_CALL_FILES_MB: "1",
  COUNTERSIGN_LIMIT_RUN_FILES_MB: "1",
  COUNTERSIGN_LIMIT_CREATED_FILES_MB: "2",
};
const NOT_YOURS = "is not a file from one of your own calls, or has expired. Read or create the file again.";

describe("files", () => {
  const product = sharedProduct("sqlite", LIMITS);
  const open = sharedBrowser();

  test("a read's file arrives unchanged as a body, as parts and inside JSON, and its URL never does", async () => {
    const org = await withArchive(product, "raw", "form", "json");
    const file = await org.download();
    expect(file).toEqual({
      url: expect.any(String),
      name: "invoice.pdf",
      contentType: "application/pdf",
      size: INVOICE.length,
    });
    for (const given of [file, { file }, file.url])
      expect((await org.send(await org.call("dms.raw", { body: given }))).bytes).toEqual(INVOICE);

    const client = await mcpClient(product, org.agent.token);
    const form = await formOf(
      await org.send(await callTool(client, "dms__form", { body: { file, more: [file.url, file] } })),
    );
    const parts = [form.get("file"), ...form.getAll("more")];
    expect(await Array.fromAsync(parts, async (part) => [part.name, part.type, await bytesOf(part)])).toEqual(
      Array(3).fill(["invoice.pdf", "application/pdf", INVOICE]),
    );

    const { bytes } = await org.send(await org.call("dms.json", { body: { scan: file, copy: file.url } }));
    expect(JSON.parse(bytes)).toEqual({ scan: INVOICE.toString("base64"), copy: INVOICE.toString("base64") });
    for (const note of [file, file.url])
      expect((await org.call("dms.json", { body: { note } })).message).toContain(
        "body.note: is not described as a file",
      );
    expect(JSON.stringify(await callTool(client, "guide", { search: "dms form" }))).toContain("file?: FileHandle");
  });

  test("a model is told which read gives a file, and get_write never gives it a file's bytes", async () => {
    const org = await withArchive(product, "raw", "form", "json");
    const client = await mcpClient(product, org.agent.token);
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === "dms__download").description).toContain("Gives a file.");
    const base64 = btoa("Total 119");
    const file = { base64, filename: "a.txt", contentType: "text/plain" };
    for (const [tool, body] of [
      ["dms__raw", file],
      ["dms__raw", await org.download("large.bin")],
      ["dms__form", { note: "Scan", more: [file] }],
      ["dms__json", { note: "Scan", scan: base64, copy: file }],
    ]) {
      const { writeId } = await callTool(client, tool, { body });
      const { input, request, files } = await callTool(client, "get_write", { writeId });
      expect([input.body.note, files[0].digest]).toEqual([body.note, expect.any(String)]);
      expect(JSON.stringify(input)).toContain("left out the file's bytes");
      expect(request.body).toContain("the write sends a file");
      expect(JSON.stringify([input, request])).not.toMatch(new RegExp(`${base64}|Total 119|[\\w+/]{100}`));
    }
  });

  test("a text download is still its text, and travels as a file in its own encoding, as does a write's answer", async () => {
    const org = await withArchive(product, "csv");
    const { output, file } = await org.call("dms.download", { name: "bills.csv" });
    expect([output, file.name]).toEqual(["name;total\r\nMüller;119\r\n", "bills.csv"]);
    org.archive.receipt = "bills.csv";
    const { writes, logs } = await org.run(`await api.dms.download({ name: "bills.csv" });
      await api.dms.csv({ body: (await api.dms.download.page({ name: "bills.csv" })).file })`);
    expect(logs).toEqual([expect.stringContaining(".page(input)).file")]);
    expect(await org.send(writes[0])).toEqual({ type: "text/csv", bytes: CSV });
    expect((await org.write(writes[0])).file).toEqual(file);
    const leak = await org.call("dms.download", { name: "leak.csv" });
    expect([leak.status, leak.file, leak.output.includes(KEY)]).toEqual(["succeeded", undefined, false]);
  });

  test("every download has its handle as the file of its answer and of its page, and a missing one says so", async () => {
    const org = await withArchive(product, "raw", "form", "scan");
    const client = await mcpClient(product, org.agent.token);
    for (const name of ["invoice.pdf", "bills.csv"]) {
      const { file } = await callTool(client, "dms__download", { name });
      expect(file).toMatchObject({ name, size: DOWNLOADS[name][1].length });
      const { output, writes } = await org.run(`const page = await api.dms.download.page({ name: "${name}" });
        await api.dms.raw({ body: page });
        return [page.file, await files.text(page)];`);
      expect(output).toEqual([file, expect.stringContaining("119")]);
      expect((await org.send(writes[0])).bytes).toEqual(DOWNLOADS[name][1]);
    }
    const { output } = await org.run(`const read = api.dms.download.page({ name: "plain" });
      const calls = [files.text((await read).file), files.text(read), files.text(undefined), api.dms.scan({ body: { file: undefined } }), api.dms.form({ body: { more: [undefined] } })];
      return Promise.all(calls.map((call) => call.catch((error) => error.message)));`);
    expect(output.slice(0, 2)).toEqual(["Paid", "file: is a promise. Await the read first."]);
    for (const message of output.slice(2)) {
      expect(message).toContain(".page(input)).file");
      expect(message).not.toMatch(/Await|relax/);
    }
    expect(JSON.stringify(await callTool(client, "guide", { explain: "api.dms.download" }))).toContain(".page(input)");
  });

  test("a string is listed as a file and sent under the name that is shown, unless it is only a file's name", async () => {
    const org = await withArchive(product, "raw", "form");
    for (const [operation, body] of [
      ["raw", "inv.pdf"],
      ["form", { file: "/tmp/inv.pdf" }],
    ])
      expect((await org.call(`dms.${operation}`, { body })).message).toContain("is only a file's name or path");
    const [text, picture] = ["Paid ü\n".repeat(1000), { base64: "AA==", contentType: "image/png" }];
    const write = await org.call("dms.form", { body: { file: text, more: [picture] } });
    expect(write.input.body.file).toBe(text);
    expect(write.files).toMatchObject([{ name: "file.txt", size: 8000, isText: true }, { name: "more.png" }]);
    expect(await (await org.open(write, write.files[0])).text()).toBe(text);
    const form = await formOf(await org.send(write));
    expect([form.get("file").name, form.get("more").name]).toEqual(["file.txt", "more.png"]);
    const { tools } = await (await mcpClient(product, org.agent.token)).listTools();
    expect(JSON.stringify(tools.find(({ name }) => name === "dms__form"))).toContain("file-contents");
  });

  test("an API's file becomes a sevDesk receipt and a Gmail attachment, and a built-in's file goes to an API", async () => {
    const [org, books, gmail] = [await withArchive(product, "raw"), await startSevdesk(), await startGmail()];
    onTestFinished(gmail.stop);
    const mailbox = { kind: "gmail", address: gmail.url, credential: { type: "bearer", token: GOOGLE_TOKEN } };
    for (const [name, fields, operations] of [
      ["books", books.connection, ["updateVoucher", "getInvoicePdf"]],
      ["mail", mailbox, ["send"]],
    ]) {
      await org.admin.post(`${org.base}/connections`, { name, ...fields });
      await org.admin.post(`${org.base}/connections/${name}/turn-on`, { operations });
    }
    await org.goLive("clerk", ["dms", "books", "mail"]);
    const file = await org.download();
    await org.send(await org.call("books.updateVoucher", { voucherId: 13, file }));
    expect(books.writes()[0].body).toContain('filename="invoice.pdf"\r\nContent-Type: application/pdf\r\n\r\n%PDF');
    await org.send(await org.call("mail.send", { to: "ada@acme.example", subject: "Invoice", attachments: [file] }));
    const mail = Buffer.from(gmail.writes()[0].body.raw, "base64url").toString();
    expect(mail.replaceAll("\r\n", "")).toContain(INVOICE.toString("base64"));
    const { output } = await org.call("books.getInvoicePdf", { invoiceId: 20 });
    expect((await org.send(await org.call("dms.raw", { body: output }))).bytes).toEqual(Buffer.from(PDF));
  });

  test("a file goes from one kind of connection to another: an MCP tool, a bytea, a mail and an authored proof", async () => {
    const [org, tools, gmail] = [await withArchive(product), await startToolServer(), await startGmail()];
    onTestFinished(gmail.stop);
    const db = await newDatabase("create table scans (bytes bytea); grant insert on scans to :role");
    const connect = (name, fields) => org.admin.post(`${org.base}/connections`, { name, ...fields });
    const at = (path) => `${org.base}/connections/${path}`;
    tools.tools[1].inputSchema = object({ scan: { type: "string", contentEncoding: "base64" } });
    const blob = INVOICE.toString("base64");
    tools.answer = () => ({ content: [{ type: "resource", resource: { uri: "file:///in/M%C3%A4rz.pdf", blob } }] });
    await connect("crm", { kind: "mcp", address: tools.url });
    await org.admin.post(at("crm/discover"));
    await org.send(await org.enable(at("crm/operations/pay"), { scan: org.adminsFile }));
    expect(tools.calls[0].arguments).toEqual({ scan: blob });

    await connect("books", db.connection);
    await org.admin.ok("PUT", at("books/operations/keep"), { sql: "insert into scans values (:bytes)", class: "low" });
    await org.enable(at("books/operations/keep"), { bytes: org.adminsFile });
    await connect("mail", { kind: "gmail", address: gmail.url, credential: { type: "bearer", token: GOOGLE_TOKEN } });
    await org.admin.post(at("mail/turn-on"), { operations: ["send"] });
    await org.goLive("clerk", ["crm", "books", "mail"]);
    const paid = (await org.approve(await org.call("crm.pay", {}))).body;
    const [block] = paid.output;
    expect(paid.file).toEqual(block.resource.file);
    const page = await open(paid.approvalUrl, org.admin);
    expect(await page.getByRole("link", { name: "Download März.pdf" }).getAttribute("href")).toBe(paid.file.url);
    await inspect(page, "answer-with-a-file");
    await org.send(await org.call("books.keep", { bytes: block }));
    expect(await db.sql("select bytes from scans")).toEqual([{ bytes: INVOICE }]);

    const mail = await org.call("mail.send", { to: "ada@acme.example", subject: "Invoice", attachments: [block] });
    await expire(product, block.resource.file);
    const [attachment] = mail.request.plan.files;
    expect([attachment.name, await bytesOf(await org.open(mail, attachment))]).toEqual(["März.pdf", INVOICE]);
    await org.send(mail);
    const sent = Buffer.from(gmail.writes()[0].body.raw, "base64url").toString();
    expect(sent.replaceAll("\r\n", "")).toContain(blob);

    await org.admin.ok("PUT", `${org.dms}/operations/put`, {
      method: "POST",
      path: "/put",
      ...body("image/*", BINARY),
    });
    const proof = await org.enable(`${org.dms}/operations/put`, { body: org.adminsFile });
    expect(await org.send(proof)).toEqual({ type: "application/pdf", bytes: INVOICE });
  });

  test("another's file, an expired one and a made-up one get one refusal, in an input and in code", async () => {
    const [org, other] = [await withArchive(product, "raw"), await withArchive(product)];
    await org.goLive("temp", ["dms"]);
    const temps = (await org.call("dms.download", { name: "invoice.pdf" }, await org.agentToken("temp"))).output.file;
    const [expired, foreign] = [await org.download(), await other.download()];
    await expire(product, expired);
    const madeUp = { url: expired.url.replace(/file_\w+/, "file_0") };
    for (const file of [temps, org.adminsFile, foreign, expired, madeUp]) {
      expect(await org.call("dms.raw", { body: file })).toMatchObject({
        code: "invalid_input",
        message: `body: ${NOT_YOURS}`,
      });
      const { output } = await org.run(`const file = ${JSON.stringify(file)};
        return Promise.all([files.text(file), files.base64(file)].map((call) => call.catch((error) => error.message)))`);
      expect(output).toEqual(Array(2).fill(`file: ${NOT_YOURS}`));
    }
    expect((await org.admin.get(`${org.base}/inbox`)).pending).toBe(0);
  });

  test("a write holds its bytes: its digest and operationId follow them, and it outlives the file", async () => {
    const org = await withArchive(product, "raw");
    const upload = (file, operationId) => org.call("dms.raw", { body: file, operationId });
    const file = await org.download();
    const write = await upload(file, "once");
    expect((await upload(await org.download(), "once")).writeId).toBe(write.writeId);
    const other = { ...(await org.download("logo.svg")), name: file.name, contentType: file.contentType };
    expect((await upload(other, "once")).code).toBe("operation_id_conflict");
    expect((await upload(other)).digest).not.toBe(write.digest);
    expect((await upload({ base64: INVOICE.toString("base64") })).digest).toBe(write.digest);

    await expire(product, file);
    expect((await upload(file, "once")).writeId).toBe(write.writeId);
    await org.goLive("clerk", ["dms.download"]);
    await org.goLive("clerk", ["dms"]);
    const again = await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`);
    expect(await bytesOf(await org.open(again, again.files[0]))).toEqual(INVOICE);
    expect((await org.send(again)).bytes).toEqual(INVOICE);
  });

  test("a grant's terms judge the file that a handle stands for", async () => {
    const org = await withArchive(product, "form", "json", "csv");
    const onBody = (schema) => ({ properties: { body: schema } });
    const onlyPdf = { type: "object", required: ["filename"], properties: { filename: { pattern: "\\.pdf$" } } };
    await org.goLive("clerk", [
      "dms.download",
      {
        name: "dms.form",
        narrow: onBody({ properties: { file: onlyPdf } }),
        fixed: { body: { file: { contentType: "application/pdf" } } },
      },
      { name: "dms.json", narrow: onBody({ properties: { scan: { maxLength: 4000 } } }) },
      { name: "dms.csv", narrow: onBody({ not: { pattern: "Müller|DELETE" } }) },
    ]);
    const [file, large] = [await org.download(), await org.download("large.bin")];
    const text = (bytes, contentType) => ({
      body: { base64: Buffer.from(bytes, "latin1").toString("base64"), contentType },
    });
    for (const [operation, input, expected] of [
      ["form", { body: { file } }, "pending"],
      ["form", { body: { file: { url: large.url } } }, "not_offered"],
      ["json", { body: { scan: file } }, "pending"],
      ["json", { body: { scan: large.url } }, "not_offered"],
      ["json", { body: { scan: { ...large, size: 1 } } }, "not_offered"],
      ["csv", text("a;b"), "pending"],
      ["csv", text("DELETE", "text/csv; charset=utf-16le"), "not_offered"],
      ["csv", text("\xff\xfeDELETE"), "not_offered"],
      ["csv", text(Buffer.from("\uFEFFDELETE", "utf16le")), "not_offered"],
    ]) {
      const { code, status } = await org.call(`dms.${operation}`, input);
      expect(code ?? status, JSON.stringify(input)).toBe(expected);
    }
  });

  test("code reads a PDF, is told of a page that it cannot read, and creates files", async () => {
    const org = await withArchive(product, "form");
    const { output, logs, writes } = await org.run(`const { file } = await api.dms.download({ name: "invoice.pdf" });
      const note = await files.create({ name: "total.csv", text: "total;ü\\n" });
      const copy = await files.create({ name: "copy.pdf", contentType: "application/pdf", base64: await files.base64(file) });
      await api.dms.form({ body: { more: [note, copy] } });
      const faults = [{ name: "a" }, { name: "a", base64: "?" }, { name: "a", text: "", contentType: "a\\nb" }];
      return [await files.text(file), await files.text(note), note, ...(await Promise.all(faults.map((each) => files.create(each).catch((error) => error.message))))];`);
    expect(output).toEqual([
      INVOICE_TEXT,
      "total;ü\n",
      { url: expect.any(String), name: "total.csv", contentType: "text/csv", size: 9 },
      ...["needs either text or base64", "is not base64", "must be a media type"].map((text) =>
        expect.stringContaining(text),
      ),
    ]);
    expect(logs).toEqual([expect.stringMatching(/^files.text of invoice.pdf: .*page 2/i)]);
    const parts = (await formOf(await org.send(writes[0]))).getAll("more");
    expect(await Array.fromAsync(parts, bytesOf)).toEqual([Buffer.from("total;ü\n"), INVOICE]);
  });

  test("a function, a script's binding and a hosted agent move a file, and their tests send nothing", async () => {
    const org = await withArchive(product, "raw");
    const source = `export default async function () {
      await files.base64((await api.dms.download.page({ name: "bills.csv" })).file);
      const text = await files.text((await api.dms.download({ name: "large.bin" })).file).catch(() => "unreadable");
      await api.dms.raw({ body: await files.create({ name: "a.txt", text }) });
      return api.dms.raw({ body: await api.dms.download({ name: "large.bin" }) });
    }`;
    await org.publish("functions/move", { source, tests: [{ input: {} }] });
    const stages = [
      { name: "get", call: "dms.download", input: { name: "invoice.pdf" } },
      { name: "put", call: "dms.raw", input: { body: "{{get.file}}" } },
    ];
    await org.publish("scripts/copy", { stages, tests: [{ input: {} }] });
    expect(org.archive.received).toEqual([]);
    await org.goLive("clerk", ["dms", "functions.move"]);
    const { writes } = await org.call("functions.move", {});
    expect(String((await org.send(writes[0])).bytes)).toBe("unreadable");
    expect((await org.send(writes[1])).bytes.equals(DOWNLOADS["large.bin"][1])).toBe(true);

    const model = await withModel(org);
    model.script = [
      use("call", { operation: "api.dms.download", input: { name: "invoice.pdf" } }),
      () => use("run", { code: `return files.text(${JSON.stringify(model.told()[0].output.file)})` }),
      () => use("call", { operation: "api.dms.raw", input: { body: model.told()[0].file } }),
      use("call", { operation: "api.dms.download", input: { name: "bills.csv" } }),
      () => use("call", { operation: "api.dms.raw", input: { body: model.told()[3].file } }),
    ];
    const hosted = await org.admin.post(`${org.base}/runs`, { agent: "clerk" });
    expect(model.told()[1].output).toEqual(INVOICE_TEXT);
    expect((await org.send(hosted.writes[0])).bytes).toEqual(INVOICE);
    expect((await org.send(hosted.writes[1])).bytes).toEqual(CSV);

    await org.goLive("copier", [], "copy");
    const scripted = await org.admin.post(`${org.base}/runs`, { agent: "copier" });
    expect((await org.send(scripted.writes[0])).bytes).toEqual(INVOICE);
  });

  test("a handle works after a wait, the replay makes no second file, and one that expired meanwhile says so", async () => {
    const org = await withArchive(product, "raw");
    org.archive.receipt = "invoice.pdf";
    const run = await org.run(`const made = await files.create({ name: "waited.txt", text: crypto.randomUUID() });
      const { file: old } = await api.dms.download({ name: "logo.svg" });
      const write = await api.dms.raw({ body: made });
      const answer = await writes.outcome(write);
      return [await files.text(made), await files.text(answer), await files.text(old).catch((error) => error.message)];`);
    await expire(product, await org.download("logo.svg"));
    const { bytes } = await org.send(run.writes[0]);
    await expect
      .poll(async () => (await org.agent.get(`${org.base}/runs/${run.runId}`)).output, { timeout: 30_000 })
      .toEqual([String(bytes), INVOICE_TEXT, `file: ${NOT_YOURS}`]);
    expect(await product.store.sql("select id from files where name = 'waited.txt'")).toHaveLength(1);
  });

  test("an operation that an earlier release stored takes handles, and Discover neither changes it nor cancels its write", async () => {
    const org = await withArchive({ ...product, description: AS_STORED_EARLIER }, "json");
    const file = await org.download();
    const waiting = await org.call("dms.json", { body: { scan: file } });
    expect((await org.call("dms.json", { body: { copy: file } })).code).toBe("invalid_input");
    org.archive.description = DESCRIPTION;
    expect((await org.admin.post(`${org.dms}/discover`)).changed).toEqual([]);
    await org.send(waiting);
    const { bytes } = await org.send(await org.call("dms.json", { body: { copy: file } }));
    expect(JSON.parse(bytes).copy).toBe(INVOICE.toString("base64"));
  });

  test("an approver sees and opens each file in a plan and on its own page, and an SVG is only downloaded", async () => {
    const org = await withArchive(product, "form", "json", "raw");
    const { runId, writes } = await org.run(`const get = (name) => api.dms.download({ name });
      await api.dms.form({ body: { note: "For March", file: await get("large.bin"), more: [await get("logo.svg"), "Invoice"] } });
      await api.dms.json({ body: { scan: await files.base64(await get("invoice.pdf")) } });
      await api.dms.raw({ body: { base64: btoa("<script>x()</script>"), filename: "page.html", contentType: "text/html" } });`);
    expect(JSON.stringify(writes[0]).length).toBeLessThan(4000);
    const page = await open(`${product.url}${org.base}/approvals/plans/${runId}`, org.admin);
    async function download(name) {
      const [file] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("link", { name, exact: true }).click(),
      ]);
      return [file.suggestedFilename(), readFileSync(await file.path())];
    }
    await see(page, "application/octet-stream, 300,000 bytes");
    await see(page, "A file of 7 bytes, whose contents are this text:");
    await inspect(page, "plan-with-files");
    expect(await download("scan.pdf")).toEqual(["scan.pdf", INVOICE]);
    expect((await download("page.html"))[0]).toBe("page.html");
    expect(await page.getByText("too long to show").count()).toBe(0);
    await page.goto(`${product.url}${org.base}/approvals`);
    await see(page, "A file of 7 bytes");
    await page.goto(writes[0].approvalUrl);
    expect(await download("more.txt")).toEqual(["more.txt", Buffer.from("Invoice")]);
    await see(page, "For March");
    await inspect(page, "approval-with-files");
    expect(await download("logo.svg")).toEqual(["logo.svg", Buffer.from(DOWNLOADS["logo.svg"][1])]);
    expect(page.url()).toBe(writes[0].approvalUrl);

    await page.goto(`${product.url}${org.dms}?tab=preview&operation=raw`);
    await page.getByLabel("the url of a file").fill(org.adminsFile.url);
    await inspect(page, "form-with-a-file");
    await press(page, "Ask for approval");
    await expect.poll(async () => (await org.admin.get(`${org.base}/inbox`)).pending).toBe(4);
    const [preview] = (await org.admin.get(`${org.base}/writes?limit=1`)).items;
    expect((await org.send(preview)).bytes).toEqual(INVOICE);
  });

  test("on SQLite, files are bounded and erased", () => boundsAndErases(product));
});

describe("files on PostgreSQL", () => {
  const product = sharedProduct("postgres", LIMITS);
  test("are bounded and erased", () => boundsAndErases(product));
});

async function boundsAndErases(product) {
  const org = await withArchive(product, "form");
  const large = await org.download("large.bin");
  expect(await org.call("dms.form", { body: { more: Array(4).fill(large) } })).toMatchObject({
    code: "limit_exceeded",
    message: expect.stringContaining("one call may total 1 MB"),
  });
  const create = async (...names) =>
    (
      await org.run(
        `for (const name of ${JSON.stringify(names)}) await files.create({ name, text: "x".repeat(800000) })`,
      )
    ).error?.message;
  expect(await create("a", "b")).toContain("one run creates may total 1 MB");
  expect([await create("b"), await create("a")]).toEqual([undefined, undefined]);
  expect(await create("c")).toContain("you have created may total 2 MB");

  const [unrelated, readAgain] = [
    await org.download("logo.svg"),
    (await org.call("dms.download", { name: "bills.csv" })).file,
  ];
  org.archive.receipt = "invoice.pdf";
  const write = await org.call("dms.form", { body: { more: [large, readAgain] } });
  const { output } = (await org.approve(write)).body;
  await product.store.sql(`update files set stored_at = stored_at - ${3 * 86_400_000}`);
  await product.store.sql(
    `update writes set updated_at = updated_at - ${2 * 86_400_000} where id = '${write.writeId}'`,
  );
  await org.call("dms.download", { name: "bills.csv" });
  await org.admin.ok("PUT", `${org.base}/write-retention`, { days: 1 });
  await expect.poll(async () => (await org.write(write)).erasedAt, { timeout: 15_000 }).toBeDefined();
  const statusOf = async ({ url }) =>
    (await fetch(url, { headers: { authorization: `Bearer ${org.agent.token}` } })).status;
  expect(await Array.fromAsync([large, output.file, unrelated, readAgain], statusOf)).toEqual([404, 404, 200, 200]);
  expect([(await org.open(write, write.files[0])).status, (await org.write(write)).files]).toEqual([404, undefined]);
}
