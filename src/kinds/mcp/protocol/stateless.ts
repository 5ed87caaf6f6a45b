// Speaks the 2026-07-28 revision, which has no handshake: each request identifies its client. Closing a
// request's connection cancels it.
import { asArray, asObject, mapValues } from "../../../platform/json.ts";
import { awaitResult, post, readUntil, requireOk } from "./streamable.ts";
import {
  type Call,
  type Channel,
  CLIENT_INFO,
  describeServer,
  eventStream,
  http,
  nextId,
  type Rpc,
  type Session,
} from "./wire.ts";

const REVISION = "2026-07-28";
const META = {
  "io.modelcontextprotocol/protocolVersion": REVISION,
  "io.modelcontextprotocol/clientCapabilities": {},
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
};

const fitsHeader = (value: string) =>
  /^[ -~]+$/.test(value) && value === value.trim() && !value.startsWith("=?base64?");

const headerValue = (value: string) =>
  fitsHeader(value) ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;

function frameRequest(channel: Channel, { method, params, headers = {} }: Rpc) {
  const line: Channel = {
    ...channel,
    headers: { "mcp-protocol-version": REVISION, "mcp-method": method, ...mapValues(headers, headerValue) },
  };
  return { line, message: { id: nextId(), method, params: { ...params, _meta: META } } };
}

const DISCOVER = { method: "server/discover", params: {} };

/** Sends the first request to a server. The response shows which revision the server speaks, or where it has moved. */
export async function probe(call: Call, channel: Channel) {
  const { line, message } = frameRequest(channel, DISCOVER);
  const response = await http(call, line, { method: "POST", message });

  async function session(): Promise<Session | undefined> {
    const found = await awaitResult(message.id, await requireOk(response, call, line), call, line, false);
    if (!asArray(found.supportedVersions).includes(REVISION)) return undefined;
    const info = asObject(found._meta)["io.modelcontextprotocol/serverInfo"];
    return { ...describeServer(info, found.capabilities), ...statelessMethods(channel) };
  }
  return { response, session };
}

const statelessMethods = (channel: Channel): Pick<Session, "request" | "listen"> => ({
  async request(call, rpc) {
    const { line, message } = frameRequest(channel, rpc);
    return awaitResult(message.id, await post(call, line, message), call, line, false);
  },
  async listen(call, onOpen) {
    const params = { notifications: { toolsListChanged: true } };
    const { line, message } = frameRequest(channel, { method: "subscriptions/listen", params });
    const response = await post(call, line, message, true);
    if (!eventStream(response)) return response.body?.cancel();
    onOpen();
    await readUntil(message.id, response, call, line);
  },
});
