// A stand-in for PostgREST, built from its documentation and its generator of descriptions. It serves its description at
// the root, calls every NOT NULL column required even if it has a default, and answers an insert with no body.
import { expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";

const product = warmProduct("sqlite");

const TYPES = ["application/json", "application/vnd.pgrst.object+json", "text/csv"];
const optional = (location, name, rest) => ({ name, in: location, required: false, type: "string", ...rest });
const shared = (...names) => names.map((name) => ({ $ref: `#/parameters/${name}` }));
const row = { $ref: "#/definitions/invoices" };

const DESCRIPTION = {
  swagger: "2.0",
  info: { title: "standard public schema", version: "12" },
  ...{ host: "0.0.0.0:3000", basePath: "/", schemes: ["http"], consumes: TYPES, produces: TYPES },
  paths: {
    "/": { get: { produces: ["application/openapi+json", "application/json"], responses: { 200: {} } } },
    "/invoices": {
      get: {
        parameters: shared("rowFilter.invoices.id", "rangeUnit", "limit"),
        responses: { 200: { schema: { type: "array", items: row } }, 206: {} },
      },
      post: { parameters: shared("body.invoices", "preferPost"), responses: { 201: {} } },
    },
  },
  definitions: {
    invoices: {
      type: "object",
      required: ["id", "supplier"],
      properties: {
        id: { type: "integer", format: "bigint" },
        supplier: { type: "string", format: "text" },
        due: { type: "string", format: "timestamp with time zone", default: "now()" },
      },
    },
  },
  parameters: {
    "rowFilter.invoices.id": optional("query", "id"),
    "body.invoices": { name: "invoices", in: "body", required: false, schema: row },
    rangeUnit: optional("header", "Range-Unit", { default: "items" }),
    limit: optional("query", "limit"),
    preferPost: optional("header", "Prefer", { enum: ["return=representation", "return=minimal"] }),
  },
};

async function startPostgrest() {
  const rows = [{ id: 1, supplier: "There before", due: null }];
  const system = await startSystem();
  system.files = {};
  system.answer = ({ method, url, headers, body }, response) => {
    const { pathname, searchParams: query } = new URL(url, system.url);
    if (pathname === "/")
      return response.writeHead(200, { "content-type": "application/openapi+json" }).end(JSON.stringify(DESCRIPTION));
    if (pathname !== "/invoices") return json(response, 404, { code: "PGRST205" });
    if (headers.accept.startsWith(TYPES[1])) return json(response, 406, { code: "PGRST116" });
    if (method === "GET") {
      const found = rows.filter(({ id }) => [null, `eq.${id}`].includes(query.get("id")));
      return json(response.setHeader("content-range", `0-${found.length - 1}/*`), 200, found);
    }
    rows.push({ id: rows.length + 1, due: null, ...JSON.parse(body) });
    if (headers.prefer === "return=representation") return json(response, 201, rows.slice(-1));
    response.writeHead(201).end();
  };
  return { url: system.url, suppliers: () => rows.map(({ supplier }) => supplier) };
}

test("an agent reads PostgREST's rows, and inserts one without an id once a person has relaxed the check", async () => {
  const postgrest = await startPostgrest();
  const org = await newOrganization(product);
  await org.admin.post(`${org.base}/connections`, { name: "books", kind: "api", address: postgrest.url });
  const operations = `${org.base}/connections/books/operations`;
  expect(await org.admin.post(`${org.base}/connections/books/discover`)).toMatchObject({ found: 3 });
  await org.admin.post(`${operations}/getInvoices/enable`, { input: {} });

  const prove = () =>
    org.admin.request("POST", `${operations}/postInvoices/enable`, { input: { body: { supplier: "The proof" } } });
  expect((await prove()).body).toMatchObject({ code: "invalid_input", message: expect.stringMatching(/relax/i) });
  await org.admin.ok("PATCH", `${operations}/postInvoices`, { bodyCheck: "relaxed" });
  await org.approve((await prove()).body);
  await org.goLive("clerk", ["books"]);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);

  const write = await callTool(client, "books__postInvoices", {
    Prefer: "return=representation",
    body: { supplier: "Müller" },
  });
  expect([write.status, postgrest.suppliers()]).toEqual(["pending", ["There before", "The proof"]]);
  expect((await org.approve(write)).body).toMatchObject({ status: "sent", output: [{ id: 3 }] });
  expect((await callTool(client, "books__getInvoices", { id: "eq.3" })).output).toMatchObject([{ supplier: "Müller" }]);
  expect((await callTool(client, "books__getInvoices", {})).output).toHaveLength(3);
});
