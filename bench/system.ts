// The system that everything measured calls: one read and two writes, each with a 1.4 KB answer. The invoice `slow-500`
// is answered after 500 ms, and invoices.ts makes those whose id starts with `large`.
import { createServer } from "node:http";
import { invoice, largeInvoice } from "./invoices.ts";

const parameters = [{ name: "id", in: "path", required: true, schema: { type: "string" } }];
const description = JSON.stringify({
  openapi: "3.0.3",
  info: { title: "Finance", version: "1" },
  paths: {
    "/invoices/{id}": {
      get: {
        operationId: "getInvoice",
        tags: ["invoices"],
        parameters,
        responses: { 200: { description: "The invoice" } },
      },
    },
    "/payments/{id}": {
      post: {
        operationId: "pay",
        tags: ["invoices"],
        parameters,
        requestBody: { content: { "application/json": { schema: { type: "object" } } } },
        responses: { 200: { description: "Paid" } },
      },
    },
    "/notes": { post: { operationId: "note", tags: ["invoices"], responses: { 200: { description: "Noted" } } } },
  },
});

const server = createServer(({ url }, response) => {
  const [large] = /large-.*/.exec(url) ?? [];
  if (large) {
    const { headers, body } = largeInvoice(large);
    return response.writeHead(200, headers).end(body);
  }
  const answer = () =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(url === "/openapi.json" ? description : invoice);
  const [, delayMs] = /slow-(\d+)/.exec(url) ?? [];
  if (delayMs) setTimeout(answer, Number(delayMs));
  else answer();
});
server.listen(0, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));
