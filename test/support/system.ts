// An outside system that records what it receives, and answers as each test tells it to.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export function json(response, status, body) {
  response
    .writeHead(status, { "content-type": "application/json" })
    .end(typeof body === "string" ? body : JSON.stringify(body));
}

const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
const payment = {
  type: "object",
  required: ["amount"],
  properties: { amount: { type: "number" }, memo: { type: "string" }, entry: { type: "integer" } },
};
const invoice = {
  type: "object",
  required: ["id", "total"],
  properties: { id: { type: "string" }, total: { type: "number" } },
};

export const describing = (paths, rest) => ({
  openapi: "3.0.3",
  info: { title: "Books", version: "1" },
  paths,
  ...rest,
});

export const DESCRIPTION = describing({
  "/invoices/{id}": {
    parameters: [id],
    get: {
      operationId: "getInvoice",
      summary: "Get an invoice",
      responses: { 200: { content: { "application/json": { schema: invoice } } } },
    },
    delete: { operationId: "deleteInvoice" },
  },
  "/invoices": { get: { operationId: "listInvoices" } },
  "/payments": {
    post: {
      operationId: "pay",
      summary: "Make a payment",
      requestBody: { required: true, content: { "application/json": { schema: payment } } },
    },
  },
});

const usually = (request, response) =>
  request.method === "GET"
    ? json(response, 200, { id: request.url.split("/").at(-1), total: 119 })
    : json(response, 201, { id: "PAY-1" });

export async function startSystem() {
  const system = {
    received: [],
    /** Documents by path. Fetching one is not recorded. */
    files: { "/openapi.json": DESCRIPTION },
    answer: usually,
    answerAsUsual() {
      system.answer = usually;
    },
    writes: () => system.received.filter(({ method }) => method !== "GET"),
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      // A request whose sender is killed part-way still counts as received.
      body: await text(incoming).catch(() => ""),
    };
    const file = system.files[request.url.split("?")[0]];
    if (file) return json(response, 200, file);
    system.received.push(request);
    if (incoming.complete) system.answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  system.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(system.stop);
  return system;
}
