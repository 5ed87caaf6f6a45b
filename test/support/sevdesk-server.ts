// The sevDesk stand-in on a socket.
import { openBooks, SEVDESK_TOKEN } from "./sevdesk-books.ts";
import { json, startSystem } from "./system.ts";

export async function startSevdesk() {
  const system = Object.assign(await startSystem(), openBooks());
  const act = system.answer;
  const address = `${system.url}/api/v1`;
  return Object.assign(system, {
    connection: { kind: "sevdesk", address, credential: { type: "bearer", token: SEVDESK_TOKEN } },
    /** A test replaces this to spoil an answer, with or without calling `act`. Giving no answer drops the connection. */
    meddle: (_request, actNow) => actNow(),
    answer(request, response) {
      const { status, body } = system.meddle(request, () => act(request)) ?? {};
      if (!status) response.destroy();
      else if (Buffer.isBuffer(body)) response.writeHead(status, { "content-type": "application/pdf" }).end(body);
      else json(response, status, body);
    },
  });
}
