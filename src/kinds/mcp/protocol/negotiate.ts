// Finds what a server speaks, newest first: the 2026-07-28 revision, then a handshake, then the old SSE transport.
import { CountersignError } from "../../../platform/errors.ts";
import { fault } from "./faults.ts";
import { openWithHandshake } from "./handshake.ts";
import { openOldSse } from "./old-sse.ts";
import { probe } from "./stateless.ts";
import type { Session, Use } from "./wire.ts";

const WRONG_FORM = new Set<unknown>([400, 404, 405, 406, 415]);
const NOT_A_MESSAGE = new Set<unknown>(["unreadable", "web_page"]);
/** No older form would fare better after these. */
const FINAL = new Set<unknown>(["wrong_credential", "scope_too_narrow", "rate_limited", "timeout", "redirect"]);

const isWrongForm = (error: unknown): error is CountersignError =>
  error instanceof CountersignError && (WRONG_FORM.has(error.data.status) || NOT_A_MESSAGE.has(error.data.cause));

/** Redirects are followed here alone, such as from /mcp to /mcp/, so that no call is ever sent on by one. */
async function locate(use: Use) {
  let url = new URL(use.target.address);
  for (let hops = 0; ; hops++) {
    const { response, session } = await probe(use, url);
    const location = [307, 308].includes(response.status) && response.headers.get("location");
    const next = location && URL.parse(location, url.href);
    if (!next || hops === use.target.limits.redirects) return { url, session };
    await response.body?.cancel();
    url = next;
  }
}

export async function negotiate(use: Use): Promise<Session> {
  const { url, session } = await locate(use);
  const stateless = await session().catch((error) => {
    if (!(error instanceof CountersignError) || FINAL.has(error.data.cause)) throw error;
  });
  if (stateless) return stateless;

  return openWithHandshake(use, url).catch(async (first) => {
    if (!isWrongForm(first)) throw first;
    return openOldSse(use, url).catch((second) => {
      if (!isWrongForm(second)) throw second;
      if (first.data.cause === "web_page")
        throw fault("web_page", `${first.message} An MCP server's address usually ends in /mcp or /sse.`, first.data);
      const advice =
        "No MCP server that Countersign can speak to answers at this address. It usually ends in /mcp or /sse.";
      throw fault("not_mcp", advice, { status: first.data.status ?? 200, body: first.data.body });
    });
  });
}
