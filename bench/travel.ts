// Kept results, files and the sandbox's library, over MCP and each at two sizes. The time should grow no faster than the job.
import assert from "node:assert/strict";
import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { growth } from "./measure.ts";
import { ORG } from "./payments.ts";

const MB = 2 ** 20;
const BINARY = { content: { "application/octet-stream": { schema: { type: "string", format: "binary" } } } };
const DESCRIPTION = JSON.stringify({
  openapi: "3.0.3",
  info: { title: "Archive", version: "1" },
  paths: {
    "/scans/{mb}": {
      parameters: [{ name: "mb", in: "path", required: true, schema: { type: "integer" } }],
      get: { operationId: "download", responses: { 200: BINARY } },
      post: { operationId: "upload", requestBody: BINARY, responses: {} },
    },
  },
});

/** A system that gives a new file at each download, and says whether an upload is that file. */
async function startArchive() {
  let digest = "";
  const server = createServer(async (request, response) => {
    if (request.url === "/openapi.json") return response.setHeader("content-type", "application/json").end(DESCRIPTION);
    if (request.method === "POST")
      return response.writeHead(hash("sha256", await buffer(request)) === digest ? 204 : 422).end();
    const bytes = randomBytes(Number(request.url.split("/").at(-1)) * MB);
    digest = hash("sha256", bytes);
    response.setHeader("content-type", "application/octet-stream").end(bytes);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

async function measure(product, archive) {
  const { admin } = product;
  async function approve({ writeId }) {
    const { digest } = await admin.get(`${ORG}/writes/${writeId}`);
    assert.equal((await admin.post(`${ORG}/writes/${writeId}/approve`, { digest })).status, "sent");
  }
  const enable = (name, input) => admin.post(`${ORG}/connections/archive/operations/${name}/enable`, { input });
  await admin.post(`${ORG}/connections`, { name: "archive", kind: "api", address: archive.url });
  await admin.post(`${ORG}/connections/archive/discover`);
  await approve(await enable("upload", { mb: 1, body: (await enable("download", { mb: 1 })).output.file }));
  await product.goLive("clerk", ["finance", "archive"]);
  const client = await toolCaller(product);
  const call = async (name, input) => JSON.parse(await client.call(name, input)).result.structuredContent;
  const run = async (code) => (await call("run", { code })).output;

  const ids = {};
  await growth("A read whose output is kept, MB", [1, 10], async (mb) => {
    ids[mb] = (await call("finance__getInvoice", { id: `large-${mb}` })).result.id;
  });
  await growth("results.get, MB", [1, 10], async (mb) =>
    assert.equal(await run(`return (await results.get("${ids[mb]}")).lines[13].item`), "Article number 13"),
  );
  await growth("A file from its download to its approved upload, MB", [1, 10], async (mb) =>
    approve(await call("archive__upload", { mb, body: (await call("archive__download", { mb })).file })),
  );
  await growth("files.create and files.text, MB", [0.5, 5], async (mb) => {
    const create = `await files.create({ name: "a.csv", text: crypto.randomUUID().padEnd(${mb * MB}, "a;b\\n") })`;
    assert.equal(await run(`return (await files.text(${create})).length`), mb * MB);
  });
  await growth("Formatting and sorting in German, amounts", [1000, 10_000], async (count) => {
    const texts = `Array.from({ length: ${count} }, (_, n) => (n * 7919 % ${count} + 0.5).toLocaleString("de-DE"))`;
    assert.equal(await run(`return ${texts}.sort(new Intl.Collator("de").compare)[0]`), "0,5");
  });
  await client.close();
}

export async function travel(system) {
  const [product, archive] = [await startCountersign(system.url), await startArchive()];
  await measure(product, archive).finally(() => Promise.all([product.stop(), archive.close()]));
}
