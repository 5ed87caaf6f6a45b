import { once } from "node:events";
import { createServer } from "node:http";
import { json as jsonOf } from "node:stream/consumers";
import { afterAll } from "vitest";

/** Entries of reads by `clerk`, put straight into the store, as a long history would leave them. Those that are `foreign` go to `first`. */
export const manyEntries = (org, count, foreign = "false") =>
  `with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < ${count})
  insert into log (org_id, at, kind, action, actor, subject, outcome, duration_ms, detail)
  select (select id from organizations where name = case when ${foreign} then 'first' else '${org.name}' end),
    ${Date.now()}, 'call', 'call',
    '{"kind":"agent","name":"clerk"}', 'finance.getInvoice', 'succeeded', n % 100 + 1, '{}' from numbers`;

export async function download(product, person, path) {
  const response = await fetch(`${product.url}/api/v1${path}`, { headers: { cookie: person.cookie } });
  return { headers: response.headers, text: Buffer.from(await response.arrayBuffer()).toString() };
}

export async function scrape(server, token) {
  const response = await fetch(`${server.url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  return { status: response.status, text: await response.text() };
}

/** Takes OTLP/HTTP, and keeps the requests that it accepted. */
export async function sharedCollector() {
  const collector = { status: 200, headers: {}, refusedAt: [], requests: [] };
  const server = createServer(async (request, response) => {
    const body = await jsonOf(request);
    if (collector.status === 200)
      collector.requests.push({ url: request.url, headers: request.headers, body, at: Date.now() });
    else collector.refusedAt.push(Date.now());
    response.writeHead(collector.status, { "content-type": "application/json", ...collector.headers }).end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => new Promise((closed) => server.close(closed).closeAllConnections()));
  return Object.assign(collector, { url: `http://127.0.0.1:${server.address().port}` });
}
