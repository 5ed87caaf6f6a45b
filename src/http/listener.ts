// A stopping server begins no request, however its callers behave, and finishes the responses that it owes.
import { once } from "node:events";
import { createServer, type RequestListener, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, messageOf } from "../platform/errors.ts";

/** Longer than the 60 seconds for which proxies commonly keep a connection, so that the proxy closes it first. */
const KEEP_ALIVE_MS = 65_000;
const POLL_MS = 20;
/** How long a stopping server waits for the rest of a request's body. */
const UPLOAD_GRACE_MS = 5000;
/** How long callers may take to read their responses, once all the work has ended. */
const DOWNLOAD_GRACE_MS = 30_000;

function refuse(response: ServerResponse): void {
  const error = new CountersignError("unavailable", "This node is stopping, and did not begin the request. Try again.");
  const headers = { "content-type": "application/json", connection: "close", "retry-after": "1" };
  response.writeHead(error.status, headers).end(JSON.stringify(error));
}

/** Takes the port. Requests wait until `handler` resolves. */
export async function listen({ host, port }: { host: string; port: number }, handler: Promise<RequestListener>) {
  /** Each open connection, with its latest response. */
  const connections = new Map<Duplex, ServerResponse | undefined>();
  let stoppedAt: number | undefined;

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (connections.has(request.socket)) connections.set(request.socket, response);
    if (stoppedAt === undefined) void handler.then((handle) => handle(request, response));
    else refuse(response);
  }).on("connection", (socket) => {
    connections.set(socket, undefined);
    socket.once("close", () => connections.delete(socket));
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new CountersignError(
      "unavailable",
      `Could not listen (${messageOf(error)}). Choose another --port or --host.`,
    );
  });

  function closeIdleConnections() {
    const isUploadOver = performance.now() > (stoppedAt ?? 0) + UPLOAD_GRACE_MS;
    for (const [socket, response] of connections)
      if (!response || response.writableFinished || (isUploadOver && !response.req.complete)) socket.destroy();
  }

  /** Takes no more requests, and resolves when `workEnded` has resolved and every connection is closed. */
  async function drain(workEnded: () => Promise<void>): Promise<void> {
    stoppedAt = performance.now();
    // `close` calls this method. Node's own would cut off a large response that has been ended but not yet read.
    server.closeIdleConnections = closeIdleConnections;
    const closed = new Promise((done) => server.close(done));
    for (const response of connections.values())
      if (response && !response.headersSent) response.setHeader("connection", "close");
    const timer = setInterval(closeIdleConnections, POLL_MS);
    await workEnded();
    await Promise.race([closed, sleep(DOWNLOAD_GRACE_MS, undefined, { ref: false })]);
    clearInterval(timer);
    server.closeAllConnections();
  }

  const address = server.address();
  const bound = typeof address === "object" && address ? address.port : port;
  const name = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return { url: new URL(`http://${name.includes(":") ? `[${name}]` : name}:${bound}`).origin, port: bound, drain };
}
