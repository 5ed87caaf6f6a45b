// Speaks the 2026-07-28 revision, which has no handshake: each request identifies its client.
import { asArray, asObject, mapValues } from "../../../platform/json.ts";
import { awaitResult, type Channel, post, readUntil, requireOk } from "./streamable.ts";
import { type Call, CLIENT_INFO, describeServer, eventStream, http, nextId, type Rpc, type Session } from "./wire.ts";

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

function frameRequest(url: URL, { method, params, headers = {} }: Rpc) {
  const line: Channel = {
    url,
    headers: { "mcp-protocol-version": REVISION, "mcp-method": method, ...mapValues(headers, headerValue) },
  };
  return { line, message: { id: nextId(), method, params: { ...params, _meta: META } } };
}

const DISCOVER = { method: "server/discover", params: {} };

/** Sends the first request to a server. The response shows which revision the server speaks, or where it has moved. */
export async function probe(call: Call, url: URL) {
  const { line, message } = frameRequest(url, DISCOVER);
  const response = await http(call, url, { method: "POST", headers: line.headers, message });

  async function session(): Promise<Session | undefined> {
    const found = await awaitResult(message.id, await requireOk(response, call, line), call, line, false);
    if (!asArray(found.supportedVersions).includes(REVISION)) return undefined;
    const info = asObject(found._meta)["io.modelcontextprotocol/serverInfo"];
    return { ...describeServer(info, found.capabilities), ...statelessMethods(url) };
  }
  return { response, session };
}

const statelessMethods = (url: URL): Pick<Session, "request" | "listen"> => ({
  async request(call, rpc) {
    const { line, message } = frameRequest(url, rpc);
    return awaitResult(message.id, await post(call, line, message), call, line, false);
  },
  async listen(call, onOpen) {
    const params = { notifications: { toolsListChanged: true } };
    const { line, message } = frameRequest(url, { method: "subscriptions/listen", params });
    const response = await post(call, line, message, true);
    if (!eventStream(response)) return response.body?.cancel();
    onOpen();
    await readUntil(message.id, response, call, line);
  },
});
