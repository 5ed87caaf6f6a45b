// The outside system. It records each request before it decides how to misbehave, and that record is what a run is judged by.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** `stall` never answers, and `cut` ends half-way through a 201. */
const MANNERS = { accept: 80, slow: 6, reject: 3, fail: 3, drop: 4, cut: 2, stall: 2 };
const SLOW_MS = 300;
/** A key that begins with one of these words chooses its manner. */
const CHOSEN = { held: "held", sure: "accept", slow: "slow" };

/** The list shows this many of its newest items. */
const LISTED = 100;
/** This item is there before the poll's first look, so it starts nothing. */
const OLD_ITEM = { key: "old", amount: 0 };

const inPath = (name) => ({ name, in: "path", required: true, schema: { type: "string" } });
const parameters = [inPath("key")];
const requestBody = { required: true, content: { "application/json": { schema: { type: "object" } } } };
const description = {
  openapi: "3.0.3",
  info: { title: "Books", version: "1" },
  paths: {
    "/invoices/{key}": { parameters, get: { operationId: "getInvoice" } },
    "/payments/{key}": { parameters, post: { operationId: "pay", requestBody } },
    "/payments/{parent}/notes/{key}": {
      parameters: [inPath("parent"), ...parameters],
      post: { operationId: "note", requestBody },
    },
    "/items": { get: { operationId: "listItems" } },
    "/transfers/{key}": { parameters, post: { operationId: "transfer", requestBody } },
    "/refunds/{key}": { parameters, post: { operationId: "refund", requestBody } },
  },
};

const answer = (response, status, body = { id: "1", number: 1 }) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

const behave = {
  accept: (response, values) => answer(response, 201, values),
  slow: (response, values) => setTimeout(answer, SLOW_MS, response, 201, values),
  reject: (response) => answer(response, 422),
  fail: (response) => answer(response, 500),
  drop: (response) => response.destroy(),
  cut: (response) => response.writeHead(201, { "content-length": 100 }).write("{", () => response.destroy()),
  stall() {},
};

export async function startUpstream(random, { arrivals, transfers, items }) {
  const events = new EventEmitter();
  let requests = 1;
  const server = createServer(async (request, response) => {
    const { method, url } = request;
    if (url === "/openapi.json") return answer(response, 200, description);
    if (url === "/items") return answer(response, 200, { items: [OLD_ITEM, ...items].slice(-LISTED) });
    const at = performance.now();
    const key = url.split("/").at(-1);
    // A request that its sender's death cut short has arrived all the same.
    const body = await text(request).catch(() => null);
    if (key === "proof") return answer(response, 200);
    const chosen = CHOSEN[key.slice(0, 4)];
    // No two requests are given the same values, so a value says which request it came from.
    const values = { id: `v${++requests}`, number: requests };
    if (method === "GET") {
      arrivals.push({ key, method, url, at, gave: values });
      const isResumed = /-(between|after)$/.test(key);
      if (isResumed) events.emit("resumed");
      return chosen === "slow" || isResumed
        ? setTimeout(answer, SLOW_MS, response, 200, values)
        : answer(response, 200, values);
    }

    const manner = chosen ?? random.weighted(`manner ${key}`, MANNERS);
    const arrival = {
      key,
      method,
      url,
      body,
      at,
      manner,
      gave: ["accept", "slow"].includes(manner) ? values : undefined,
    };
    // Identical transfers share one key, so they are judged apart from the other writes.
    (url.startsWith("/transfers/") ? transfers : arrivals).push(arrival);
    response.on("finish", () => Object.assign(arrival, { answeredAt: performance.now() }));
    events.emit("write", () => answer(response, 201));
    behave[manner]?.(response, values);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Gives, when the next write has arrived, the function that answers one whose key begins with `held`. */
    nextWrite: async () => (await once(events, "write"))[0],
    /** Resolves when a resumed run has next made a read, which is answered slowly. */
    nextResumedRead: () => once(events, "resumed"),
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
  };
}
