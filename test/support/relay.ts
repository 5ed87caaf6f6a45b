// A TCP relay in front of PostgreSQL or PgBouncer. It can keep back the answer to a chosen statement, and go silent.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** The length of the protocol's Execute and Sync messages, with which a statement that has parameters ends. */
const STATEMENT_END_BYTES = 15;

export async function startRelay(databaseUrl) {
  const { port } = new URL(databaseUrl);
  const links = new Set();
  const traps = new Set();
  let reachable = Promise.resolve();

  function forward(link, chunk) {
    const text = chunk.toString("latin1");
    link.transaction = /\bbegin\b/.test(text) ? text : link.transaction.slice(-100_000) + text;
    const trap = traps.values().find(({ statement, after }) => statement.test(text) && after.test(link.transaction));
    const end = trap?.halfSent ? chunk.length - STATEMENT_END_BYTES : chunk.length;
    link.server.write(chunk.subarray(0, end));
    if (!trap) return;
    traps.delete(trap);
    link.kept = [];
    function release() {
      if (link.isSilent) return;
      link.server.write(chunk.subarray(end));
      link.client.write(Buffer.concat(link.kept));
      link.kept = undefined;
    }
    if (trap.halfSent) trap.sprung(release);
    else link.server.once("data", () => trap.sprung(release));
  }

  const relay = createServer({ noDelay: true }, async (client) => {
    client.on("error", () => {});
    await reachable;
    if (client.destroyed) return;
    const server = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    const link = { client, server, transaction: "", isSilent: false, kept: undefined };
    links.add(link);
    client.on("data", (chunk) => link.isSilent || forward(link, chunk));
    server.on("data", (chunk) => link.isSilent || (link.kept ? link.kept.push(chunk) : client.write(chunk)));
    client.on("close", () => link.isSilent || (links.delete(link) && server.destroy()));
    server.on("close", () => link.isSilent || client.end(Buffer.concat(link.kept ?? [])));
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");

  return {
    url: databaseUrl.replace(`:${port}`, `:${relay.address().port}`),
    /**
     * Waits for the next statement that matches, in a transaction that has so far matched `after`. Its answer is kept
     * back, or with `halfSent` its last bytes are. Gives the function that lets it go on.
     */
    keepBack: ({ statement, after = /^/, halfSent = false }) =>
      new Promise((sprung) => traps.add({ statement, after, halfSent, sprung })),
    /** No open session carries another byte, and neither end learns that the other has closed it. */
    silence() {
      for (const link of links) link.isSilent = true;
    },
    /** New sessions get no answer either, until the function that this gives is called. */
    cutOff() {
      const { promise, resolve } = Promise.withResolvers();
      reachable = promise;
      return resolve;
    },
    stop() {
      relay.close();
      for (const { client, server } of links) for (const socket of [client, server]) socket.destroy();
    },
  };
}
