// The systems of an organization whose size is `times` the usual one: an API, an MCP server and a database.
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";

export const some = (length, make) => Array.from({ length }, (_unused, n) => make(n));
export const inTurn = (length, work) => Array.fromAsync({ length }, (_unused, n) => work(n));

const NOUNS = "invoice order supplier payment contract shipment refund budget asset ticket".split(" ");
const PLACES = "regional archived draft foreign recurring disputed internal quarterly".split(" ");
const thing = (n) => `${PLACES[n % PLACES.length]} ${NOUNS[n % NOUNS.length]} of ledger ${n}`;

const fields = (count, value) => Object.fromEntries(some(count, (n) => [`field${n}`, value(n)]));
const described = (n) => ({ type: "string", description: `The value of column ${n}, as the books have it` });

/** A description with a read and a write for each of `count` kinds of record. */
export function description(count) {
  const parameters = [{ name: "id", in: "path", required: true, schema: { type: "string" } }];
  const party = { $ref: "#/components/schemas/Party" };
  const schemas = some(count, (n) => [
    `Record${n}`,
    { type: "object", required: ["due"], properties: { due: { type: "string" }, party, ...fields(12, described) } },
  ]);
  const paths = some(count, (n) => {
    const content = { "application/json": { schema: { $ref: `#/components/schemas/Record${n}` } } };
    const shared = { parameters, responses: { 200: { description: "The record", content } } };
    const get = { ...shared, operationId: `get${n}`, summary: `Get a ${thing(n)}` };
    const put = { ...shared, operationId: `put${n}`, summary: `Replace a ${thing(n)}`, requestBody: { content } };
    return [`/records${n}/{id}`, { get, put }];
  });
  return JSON.stringify({
    openapi: "3.0.3",
    info: { title: "Records", version: "1" },
    paths: Object.fromEntries(paths),
    components: {
      schemas: { Party: { type: "object", properties: fields(8, described) }, ...Object.fromEntries(schemas) },
    },
  });
}

/** The statements that make `count` tables. */
export const tables = (count) =>
  some(count, (n) => `create table ledger${n} (id int primary key, ${some(12, (c) => `field${c} text`)})`).join(";");

function toolServer(count) {
  const tools = some(count, (n) => ({
    name: `find${n}`,
    description: `Finds a ${thing(n)}. Give any of its fields, and the answer has every record that matches them all.`,
    annotations: { readOnlyHint: true },
    inputSchema: { type: "object", properties: fields(8, described) },
  }));
  return toNodeHandler(
    createMcpHandler(() => {
      const server = new Server({ name: "Records", version: "1" }, { capabilities: { tools: {} } });
      server.setRequestHandler("tools/list", () => ({ tools }));
      server.setRequestHandler("tools/call", () => ({ content: [{ type: "text", text: "None" }] }));
      return server;
    }),
  );
}

/** Serves the API and, at /mcp, the MCP server. The record `wide` has many fields, and the paths in `changed` lack `due`. */
export async function startSystems(times) {
  const tools = toolServer(30 * times);
  const record = (count, due) => JSON.stringify({ due, party: fields(8, String), ...fields(count, String) });
  const answers = { "openapi.json": description(100 * times), wide: record(100 * times, "2030-01-31") };
  const [usual, withoutDue, changed] = [record(12, "2030-01-31"), record(12), new Set()];
  const server = createServer((request, response) => {
    if (request.url === "/mcp") return tools(request, response);
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(answers[request.url.split("/").at(-1)] ?? (changed.has(request.url) ? withoutDue : usual));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    changed,
    stop: () => server.close().closeAllConnections(),
  };
}
