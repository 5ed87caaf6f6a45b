// The revisions before 2026-07-28, which begin with `initialize` and may keep a session.
import type { JsonObject } from "../../../platform/json.ts";
import { fault } from "./faults.ts";
import { accepted, answerTo, type Line, post, readUntil, SESSION_HEADER, tell } from "./streamable.ts";
import { CLIENT_INFO, eventStreamOf, http, introduction, nextId, type Session, type Use } from "./wire.ts";

const REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

export const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: CLIENT_INFO },
};
export const INITIALIZED = { method: "notifications/initialized" };

export function agreed({ protocolVersion, serverInfo, capabilities }: JsonObject) {
  const revision = REVISIONS.find((known) => known === protocolVersion);
  if (!revision) throw fault("unsupported_revision", "The server speaks no revision of MCP that Countersign knows.");
  return { headers: { "mcp-protocol-version": revision }, about: introduction(serverInfo, capabilities) };
}

export async function openWithHandshake(opening: Use, url: URL): Promise<Session> {
  const line: Line = { url, headers: {} };
  const firstId = nextId();
  const first = await post(opening, line, { id: firstId, ...INITIALIZE });
  const sessionId = first.headers.get(SESSION_HEADER);
  if (sessionId) line.headers[SESSION_HEADER] = sessionId;
  const { headers, about } = agreed(await answerTo(firstId, first, opening, line, true));
  Object.assign(line.headers, headers);
  await tell(opening, line, INITIALIZED);
  let hasStream = false;

  return {
    ...about,
    async request(use, { method, params }) {
      const id = nextId();
      return answerTo(id, await post(use, line, { id, method, params }), use, line, true);
    },
    async listen(use, onOpen) {
      const response = await http(use, url, { method: "GET", headers: line.headers, lasting: true });
      // Many servers have no such stream, and say so with a 404. It means a lost session only if there was one before.
      if (hasStream) await accepted(response, use, line);
      if (!response.ok || !eventStreamOf(response)) return response.body?.cancel();
      hasStream = true;
      onOpen();
      await readUntil(undefined, response, use, line);
    },
    async close(use) {
      if (sessionId) await (await http(use, url, { method: "DELETE", headers: line.headers })).body?.cancel();
    },
  };
}
