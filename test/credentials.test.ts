import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PASSWORD } from "./support/client.ts";
import { mcpClient } from "./support/mcp.ts";
import { connected, KEY, working } from "./support/organization.ts";
import { ENGINES, everythingIn, sharedProduct } from "./support/product.ts";
import { DESCRIPTION, describing, json, startSystem } from "./support/system.ts";

const CANARY = "canary+7/q";
const BASIC = Buffer.from(`robot:${CANARY}`).toString("base64");
const CREDENTIALS = [
  [{ type: "bearer", token: CANARY }, { headers: { authorization: `Bearer ${CANARY}` } }],
  [{ type: "basic", username: "robot", password: CANARY }, { headers: { authorization: `Basic ${BASIC}` } }],
  [{ type: "header", name: "X-Key", value: CANARY }, { headers: { "x-key": CANARY } }],
  [{ type: "query", name: "key", value: CANARY }, { url: "/invoices/INV-1?key=canary%2B7%2Fq" }],
];

const echo = (request) => ({
  ...request,
  [CANARY]: "as a key",
  nested: JSON.stringify(request).replaceAll("/", "\\/"),
  twice: encodeURIComponent(request.url),
});
const ECHOES = [
  (request, response) => json(response, 200, JSON.stringify(echo(request)).replaceAll("+", "\\u002B")),
  (request, response) => json(response, 500, echo(request)),
  (request, response) => json(response, 400, `{"broken": ${CANARY} ${request.url}`),
  (request, response) =>
    response.writeHead(401, { "content-type": "text/html" }).end(`${"x".repeat(1994)}${CANARY} ${request.url}`),
  (_request, response) => response.writeHead(200, { "content-type": `image/${CANARY}` }).end("file"),
  (_request, response) => response.destroy(),
];

describe.each(ENGINES)("credentials, on %s", (engine) => {
  const product = sharedProduct(engine);

  test.each(CREDENTIALS)(
    "a $type credential reaches the system, and appears nowhere even when echoed",
    async (credential, arrivesAs) => {
      const org = await working(product, credential);
      await org.read();
      expect(org.system.received[0]).toMatchObject(arrivesAs);

      const client = await mcpClient(product, org.agent.token);
      const seen = [];
      for (const answer of ECHOES) {
        org.system.answer = answer;
        const write = await org.pay();
        seen.push(
          (await org.read()).body,
          await client.callTool({ name: "finance__getInvoice", arguments: { id: "1" } }),
          (await org.admin.request("POST", `${org.finance}/operations/listInvoices/enable`)).body,
          (await org.admin.request("POST", `${org.finance}/discover`, { url: `${org.system.url}/echo` })).body,
          (await org.approve(write)).body,
          await client.callTool({ name: "get_write", arguments: { writeId: write.writeId } }),
        );
      }
      org.system.files["/openapi.json"] = describing({
        ...DESCRIPTION.paths,
        "/help": { get: { summary: `Your key is ${CANARY}` } },
      });
      await org.admin.post(`${org.finance}/discover`);
      seen.push((await org.admin.request("PATCH", org.finance, `{"credential": {"token": ${CANARY}`)).body);
      seen.push(
        (
          await org.admin.request("PATCH", org.finance, {
            credential: { type: "bearer", token: `${CANARY}\n${CANARY}` },
          })
        ).body,
      );
      for (const path of [
        "/connections",
        "/connections/finance/operations",
        "/connections/finance/operations/listInvoices",
        "/writes",
        "/log?limit=1000",
      ]) {
        seen.push(await org.admin.get(org.base + path));
      }

      expect(JSON.stringify(seen)).toContain("[redacted]");
      const everywhere = JSON.stringify([seen, product.printed, await everythingIn(product.store)]);
      expect(everywhere).not.toMatch(/canary/i);
      expect(everywhere).not.toContain(BASIC.replace(/=+$/, ""));
    },
  );

  test("keys, tokens, passwords and a write's answer are not readable in the store", async () => {
    const org = await working(product);
    org.system.answer = (_request, response) => json(response, 201, { iban: "the-answer-to-a-write" });
    await org.approve(await org.pay());
    const { data } = product.store;
    const files = data ? readdirSync(data).map((name) => readFileSync(join(data, name), "latin1")) : [];
    const stored = [await everythingIn(product.store), ...files].join();
    expect(stored).toContain(org.name);
    for (const secret of [KEY, org.agent.token, PASSWORD, "the-answer-to-a-write"])
      expect(stored.includes(secret), secret).toBe(false);
  });

  test("moving a connection to another origin needs the credential entered again", async () => {
    const org = await working(product);
    const elsewhere = await startSystem();
    expect((await org.admin.request("PATCH", org.finance, { address: elsewhere.url })).body).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining("entered again"),
    });
    await org.admin.ok("PATCH", org.finance, { address: `${org.system.url}/v2` });
    await org.read();
    expect(org.system.received).toMatchObject([
      { url: "/v2/invoices/INV-1", headers: { authorization: `Bearer ${KEY}` } },
    ]);
  });

  test.each(CREDENTIALS)(
    "a $type credential follows a redirect within its origin, and never to another",
    async (credential) => {
      const org = await working(product, credential);
      const elsewhere = await startSystem();
      org.system.answer = ({ url }, response) => {
        const query = new URL(url, org.system.url).search;
        response
          .writeHead(302, { location: url.startsWith("/moved") ? `${elsewhere.url}/file${query}` : `/moved${query}` })
          .end();
      };
      const { body } = await org.read();
      expect(body.status).toBe("succeeded");
      expect(JSON.stringify(org.system.received[1])).toMatch(new RegExp(`canary|${BASIC}`));
      expect(JSON.stringify(elsewhere.received)).not.toMatch(/canary|authorization/);

      org.system.answer = (_request, response) =>
        response.writeHead(302, { location: `${elsewhere.url}/collect/${encodeURIComponent(CANARY)}` }).end();
      expect((await org.read()).body.code).toBe("upstream_failed");
      expect(elsewhere.received).toHaveLength(1);
    },
  );

  test("a description on another origin is fetched without the credential", async () => {
    const org = await connected(product);
    const elsewhere = await startSystem();
    elsewhere.answer = (_request, response) => json(response, 200, DESCRIPTION);
    await org.admin.post(`${org.finance}/discover`, { url: `${elsewhere.url}/described` });
    expect(elsewhere.received).toHaveLength(1);
    expect(elsewhere.received[0].headers).not.toHaveProperty("authorization");
  });
});
