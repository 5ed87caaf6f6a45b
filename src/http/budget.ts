// A large answer stays charged to the node's budget until its client has taken it. So that a client cannot keep others
// waiting, it is disconnected if it stops reading, or reads too slowly, while they wait.
import type { ServerResponse } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Services } from "../actions/services.ts";
import type { BudgetAccount } from "../platform/budget.ts";

const CHECK_MS = 250;

function closeWithResponse({ budget, limits }: Services, { incoming, outgoing }: HttpBindings, account: BudgetAccount) {
  const { socket } = incoming;
  let written = 0;
  // These count checks and not the time, so that a busy server does not blame its own delay on the client.
  let stalledMs = 0;
  let sendingMs = 0;

  function close() {
    clearInterval(timer);
    account.close();
  }
  function check() {
    // A pipelined response that was never begun gets no `close` event.
    if (socket.destroyed || outgoing.closed) return close();
    if (outgoing.writableLength === 0) return;
    stalledMs = socket.bytesWritten === written ? stalledMs + CHECK_MS : 0;
    sendingMs += CHECK_MS;
    written = socket.bytesWritten;
    const isLate = stalledMs >= limits.stalledClientSeconds * 1000 || sendingMs >= limits.slowClientSeconds * 1000;
    if (isLate && budget.isContended()) socket.destroy();
  }
  const timer = setInterval(check, CHECK_MS).unref();
  outgoing.once("close", close);
}

/** Opens a request's account, which closes with its response. A request that takes no bytes sets up nothing. */
export function openRequestAccount(services: Services, bindings: HttpBindings): BudgetAccount {
  const account = services.budget.open({ onFirstUse: () => closeWithResponse(services, bindings, account) });
  return account;
}

async function writeInTurn(outgoing: ServerResponse, slices: Iterable<Uint8Array>) {
  for (const slice of slices) {
    const error = await new Promise((written) => outgoing.write(slice, written));
    if (error) return;
  }
  outgoing.end();
}

/** A large response is written a slice at a time, which saves a copy and shows whether its client is still reading. */
export function sendLargeJson({ outgoing }: HttpBindings, slices: Iterable<Uint8Array>): Response {
  void writeInTurn(outgoing.writeHead(200, { "content-type": "application/json" }), slices);
  return RESPONSE_ALREADY_SENT;
}
