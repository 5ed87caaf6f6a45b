// A small finance system to try Countersign on. It keeps its books in memory.
import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { z } from "zod";
import { description } from "./description.ts";
import { page, type Received } from "./page.ts";
import * as records from "./records.ts";

export const FINANCE_KEY = "sample-finance-key";

const MAX_RECEIVED = 500;
const newQuerySchema = z.object({
  invoice: z.string(),
  message: z.string().min(1),
  disputed_amount: z.string().optional(),
});
const newNoteSchema = z.object({ text: z.string().min(1), query: z.string().optional() });

function routes(switches: { dropsDueDate: boolean }): Hono {
  const invoices = structuredClone(records.invoices);
  const queries: { id: string }[] = [];
  const find = <Item extends { id: string }>(items: Item[], id: string) => items.find((item) => item.id === id);
  const omitDueDate = (key: string, value: unknown) =>
    key === "due_date" && switches.dropsDueDate ? undefined : value;
  const answer = (found: object | undefined) =>
    new Response(JSON.stringify(found ?? { error: "There is no such record." }, omitDueDate), {
      status: found ? 200 : 404,
      headers: { "content-type": "application/json" },
    });

  return new Hono()
    .get("/invoices", (c) => answer(invoices.filter(({ status }) => status === (c.req.query("status") ?? status))))
    .get("/invoices/:id", (c) => answer(find(invoices, c.req.param("id"))))
    .get("/purchase-orders", (c) => c.json(records.purchaseOrders))
    .get("/purchase-orders/:id", (c) => answer(find(records.purchaseOrders, c.req.param("id"))))
    .get("/supplier-queries", (c) => c.json(queries))
    .post("/supplier-queries", async (c) => {
      const { data } = newQuerySchema.safeParse(await c.req.json().catch(() => null));
      if (!data || !find(invoices, data.invoice))
        return c.json({ error: "A query needs a known invoice and a message." }, 422);
      const query = { id: `SQ-${1001 + queries.length}`, status: "open", ...data };
      queries.push(query);
      return c.json(query, 201);
    })
    .post("/invoices/:id/notes", async (c) => {
      const invoice = find(invoices, c.req.param("id"));
      if (!invoice) return answer(invoice);
      const { data } = newNoteSchema.safeParse(await c.req.json().catch(() => null));
      if (!data || (data.query !== undefined && !find(queries, data.query)))
        return c.json({ error: "A note needs a text, and can only refer to a known supplier query." }, 422);
      return c.json({ invoice: invoice.id, ...data }, 201);
    })
    .post("/invoices/:id/payments", async (c) => {
      const invoice = find(invoices, c.req.param("id"));
      if (!invoice) return answer(invoice);
      if (invoice.status === "paid") return c.json({ error: "This invoice is paid already." }, 409);
      const payment = z.object({ amount: z.literal(invoice.total) }).safeParse(await c.req.json().catch(() => null));
      if (!payment.success) return c.json({ error: `The amount must be ${invoice.total}.` }, 422);
      invoice.status = "paid";
      return c.json(invoice, 201);
    });
}

/**
 * Starts the system on 127.0.0.1. `received` lists the latest requests to its API, so that a test can check what
 * arrived.
 */
export async function startFinanceSystem(port = 0) {
  const received: Received[] = [];
  const switches = { dropsDueDate: false };
  const app = new Hono()
    .get("/", (c) => c.html(page(received, switches.dropsDueDate)))
    .post("/due-date", (c) => {
      switches.dropsDueDate = !switches.dropsDueDate;
      return c.redirect("/", 303);
    })
    .get("/openapi.json", (c) => c.json(description))
    .get("/favicon.ico", (c) => c.body(null, 204))
    .use(async (c, next) => {
      const { pathname, search } = new URL(c.req.url);
      const body = c.req.method === "GET" ? "" : await c.req.text();
      if (c.req.header("authorization") === `Bearer ${FINANCE_KEY}`) await next();
      else c.res = c.json({ error: "Send the key as a bearer token." }, 401);
      received.push({
        at: new Date().toISOString(),
        method: c.req.method,
        path: pathname + search,
        body,
        status: c.res.status,
      });
      if (received.length > MAX_RECEIVED) received.shift();
    })
    .route("/", routes(switches));

  const server = createServer(getRequestListener(app.fetch));
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address();
  return {
    url: `http://127.0.0.1:${typeof address === "object" ? address?.port : port}`,
    received,
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
