// The outside systems of the stores that make-writes.ts keeps: a finance API, and sevDesk's stand-in under /api/v1.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { openBooks } from "../support/sevdesk-books.ts";
import { DESCRIPTION, json } from "../support/system.ts";

/** Every write's contents hold this text, and nothing else in the stores does. */
export const PRIVATE = "Private-7d41c9";

export const BOOKING = { voucherId: 10, amount: "-119.00", date: "2026-12-01", checkAccountId: "7" };

export const paymentOf = (name) => ({ operationId: name, body: { amount: 12.5, memo: `${PRIVATE} für ${name}` } });

export async function startSystems() {
  const books = openBooks();
  const systems = {
    writes: [],
    status: 201,
    stop: () => new Promise((done) => server.close(done).closeAllConnections()),
  };
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    if (method !== "GET") systems.writes.push(request);
    if (url === "/openapi.json") return json(response, 200, DESCRIPTION);
    if (url.startsWith("/api/v1/")) {
      const { status, body } = books.answer(request);
      return json(response, status, body);
    }
    if (method === "GET") return json(response, 200, { id: "INV-1", total: 119 });
    json(response, systems.status, systems.status === 201 ? { id: "PAY-1" } : { message: "Not today" });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(systems, { url: `http://127.0.0.1:${server.address().port}` });
}
