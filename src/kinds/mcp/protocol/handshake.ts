// Speaks the MCP revisions before 2026-07-28, which begin with `initialize` and may keep a session.
import type { JsonObject } from "../../../platform/json.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import { cancelOnTimeout } from "./cancel.ts";
import { awaitResult, notify, post, readUntil, requireOk, SESSION_HEADER } from "./streamable.ts";
import {
  type Call,
  type Channel,
  CLIENT_INFO,
  describeServer,
  eventStream,
  http,
  nextId,
  type Session,
} from "./wire.ts";

const REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

export const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: REVISIONS[0], capabilities: {}, clientInfo: CLIENT_INFO },
};
export const INITIALIZED = { method: "notifications/initialized" };

/** Reads the result of `initialize`. Throws if the server chose a revision that we do not support. */
export function readInitializeResult({ protocolVersion, serverInfo, capabilities }: JsonObject) {
  const revision = REVISIONS.find((known) => known === protocolVersion);
  if (!revision)
    throw upstreamError("unsupported_revision", "Countersign does not support this server's MCP revision.");
  return { headers: { "mcp-protocol-version": revision }, about: describeServer(serverInfo, capabilities) };
}

export async function openWithHandshake(opening: Call, start: Channel): Promise<Session> {
  const channel: Channel = { ...start, headers: {} };
  const firstId = nextId();
  const first = await post(opening, channel, { id: firstId, ...INITIALIZE });
  const sessionId = first.headers.get(SESSION_HEADER);
  if (sessionId) channel.headers[SESSION_HEADER] = sessionId;
  const { headers, about } = readInitializeResult(await awaitResult(firstId, first, opening, channel, true));
  Object.assign(channel.headers, headers);
  await notify(opening, channel, INITIALIZED);
  let hasStream = false;

  return {
    ...about,
    async request(call, { method, params }) {
      const id = nextId();
      const answer = post(call, channel, { id, method, params }).then((response) =>
        awaitResult(id, response, call, channel, true),
      );
      return cancelOnTimeout(call, id, answer, (cancelling, message) => notify(cancelling, channel, message));
    },
    async listen(call, onOpen) {
      const response = await http(call, channel, { method: "GET", lasting: true });
      // Many servers have no such stream and answer 404. So a 404 means a lost session only if a stream opened before.
      if (hasStream) await requireOk(response, call, channel);
      if (!response.ok || !eventStream(response)) return response.body?.cancel();
      hasStream = true;
      onOpen();
      await readUntil(undefined, response, call, channel);
    },
    async close(call) {
      if (sessionId) await (await http(call, channel, { method: "DELETE" })).body?.cancel();
    },
  };
}
