// MCP clients whose id is the address of a metadata document, when that document cannot always be fetched.
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { afterAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { assistant } from "./support/assistant.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";
import { json } from "./support/system.ts";

const folder = scratchFolder("authority");
const trusting = { NODE_EXTRA_CA_CERTS: join(folder, "ca.crt") };
writeFileSync(trusting.NODE_EXTRA_CA_CERTS, inject("certificates").ca);
afterAll(() => rmSync(folder, { recursive: true }));

const BACK = "http://127.0.0.1:49152/back";

/** What Cloudflare answers to a server whose address it distrusts. */
const challenge = (response) =>
  response.writeHead(403, { "content-type": "text/html", "cf-mitigated": "challenge" }).end("<html>Just a moment…");

async function startPublisher() {
  const site = createServer(inject("certificates").server, (_request, response) => {
    publisher.fetches++;
    publisher.answer(response);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => site.close().closeAllConnections());
  const id = `https://localhost:${site.address().port}/client.json`;
  const serving = (changes) => (response) =>
    json(response, 200, { client_id: id, client_name: "Published", redirect_uris: [BACK], ...changes });
  const publisher = { id, fetches: 0, serving, answer: serving() };
  return publisher;
}

async function inspect(product, { id }) {
  const query = new URLSearchParams({
    ...{ client_id: id, response_type: "code", redirect_uri: BACK },
    ...{ code_challenge_method: "S256", code_challenge: "c".repeat(43) },
  });
  return (await product.admin.request("POST", "/consent/inspect", { query: String(query) })).body;
}

async function signIn(product, publisher) {
  const consent = async ({ search }) => (await product.admin.post("/consent/allow", { query: search.slice(1) })).url;
  const { client, kept } = await assistant(`${product.url}/mcp`, BACK, consent, { clientMetadataUrl: publisher.id });
  expect((await client.listTools()).tools).not.toEqual([]);
  return kept;
}

describe.each(ENGINES)("a copy of a client's document, on %s", (engine) => {
  const product = sharedProduct(engine, trusting);
  const passDays = (days) =>
    product.store.sql(
      `update oauth_clients set registered_at = ${Date.now() - days * 86_400_000} where id like 'https:%'`,
    );

  test("serves while the publisher is blocked, broken or silent, also after a restart, but not for good", async () => {
    const publisher = await startPublisher();
    expect(await inspect(product, publisher)).toMatchObject({ client: "Published" });
    await signIn(product, publisher);
    expect(publisher.fetches).toBe(1);

    await passDays(29);
    await product.restart();
    const failures = [challenge, (response) => response.end("<html>"), (response) => response.destroy(), () => {}];
    for (publisher.answer of failures) expect(await inspect(product, publisher)).toMatchObject({ client: "Published" });
    expect(publisher.fetches).toBeGreaterThan(failures.length);
    publisher.answer = challenge;
    await signIn(product, publisher);

    await passDays(31);
    expect((await inspect(product, publisher)).message).toMatch(/answered 403.*--client-documents off/);
  });

  test("follows a changed document, and is removed with a withdrawn or invalid one", async () => {
    const publisher = await startPublisher();
    await inspect(product, publisher);
    const endings = [
      [(response) => response.writeHead(410).end(), "does not exist"],
      [publisher.serving({ client_id: "https://elsewhere.example.test/client" }), "another client_id"],
    ];
    for (const [ending, reason] of endings) {
      await passDays(1);
      publisher.answer = publisher.serving({ client_name: "Renamed" });
      expect(await inspect(product, publisher)).toMatchObject({ client: "Renamed" });
      await passDays(1);
      publisher.answer = ending;
      expect((await inspect(product, publisher)).message).toContain(reason);
      publisher.answer = challenge;
      expect((await inspect(product, publisher)).message).toContain("answered 403");
    }
  });
});

describe("with documents turned off", () => {
  const product = sharedProduct("sqlite", { ...trusting, COUNTERSIGN_CLIENT_DOCUMENTS: "off" });

  test("a client that has a document registers instead, and no document is fetched", async () => {
    const publisher = await startPublisher();
    publisher.answer = challenge;
    await signIn(product, publisher);
    expect((await inspect(product, publisher)).message).toContain("reads no client metadata documents");
    expect(publisher.fetches).toBe(0);
  });
});
