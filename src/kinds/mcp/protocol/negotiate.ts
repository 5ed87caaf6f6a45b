// Finds the protocol that a server speaks, trying the newest first: the 2026-07-28 revision, then a handshake, then the
// old SSE transport.
import { createCookieJar } from "../../../platform/egress/cookies.ts";
import { CountersignError } from "../../../platform/errors.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import { SessionExpired } from "./faults.ts";
import { openWithHandshake } from "./handshake.ts";
import { openOldSse } from "./old-sse.ts";
import { probe } from "./stateless.ts";
import type { Call, Channel, Session } from "./wire.ts";

const WRONG_PROTOCOL = new Set<unknown>([400, 404, 405, 406, 415]);
const NOT_A_MESSAGE = new Set<unknown>(["unreadable", "web_page"]);
/** After an error with one of these causes, an older protocol would fail in the same way. */
const FINAL_CAUSES = new Set<unknown>(["wrong_credential", "scope_too_narrow", "rate_limited", "timeout", "redirect"]);

/** Throws unless the error may mean that the server speaks another protocol. */
function requireWrongProtocol(error: unknown): asserts error is CountersignError {
  if (error instanceof SessionExpired && "status" in error.data) {
    const advice =
      "The MCP server opened a session, and did not know that session at the next request. If several nodes serve this address, turn on sticky sessions in their load balancer.";
    throw upstreamError("session_lost", advice, { status: error.data.status, body: error.data.body });
  }
  if (!(error instanceof CountersignError)) throw error;
  if (!WRONG_PROTOCOL.has(error.data.status) && !NOT_A_MESSAGE.has(error.data.cause)) throw error;
}

/**
 * Probes the address and follows redirects, such as from /mcp to /mcp/. Only the probe is redirected, never a tool
 * call.
 */
async function locate(call: Call) {
  let channel: Channel = { url: new URL(call.target.address), headers: {}, cookies: createCookieJar() };
  for (let hops = 0; ; hops++) {
    const { response, session } = await probe(call, channel);
    const location = [307, 308].includes(response.status) && response.headers.get("location");
    const next = location && URL.parse(location, channel.url.href);
    if (!next || hops === call.target.limits.redirects) return { channel, session };
    await response.body?.cancel();
    channel = { ...channel, url: next };
  }
}

/** Opens a session with the newest protocol that the server accepts. */
export async function negotiate(call: Call): Promise<Session> {
  const { channel, session } = await locate(call);
  const stateless = await session().catch((error) => {
    if (!(error instanceof CountersignError) || FINAL_CAUSES.has(error.data.cause)) throw error;
  });
  if (stateless) return stateless;

  return openWithHandshake(call, channel).catch(async (first) => {
    requireWrongProtocol(first);
    return openOldSse(call, channel).catch((second) => {
      requireWrongProtocol(second);
      const hint = "An MCP server's address usually ends in /mcp or /sse.";
      if (first.data.cause === "web_page") throw upstreamError("web_page", `${first.message} ${hint}`, first.data);
      const advice = `No MCP server that Countersign supports answers at this address. ${hint}`;
      throw upstreamError("not_mcp", advice, { status: first.data.status ?? 200, body: first.data.body });
    });
  });
}
