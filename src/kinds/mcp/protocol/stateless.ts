// The 2026-07-28 revision: there is no handshake, and each request says who sends it.
import { asArray, asObject, mapValues } from "../../../platform/json.ts";
import { accepted, answerTo, type Line, post, readUntil } from "./streamable.ts";
import { CLIENT_INFO, eventStreamOf, http, introduction, nextId, type Rpc, type Session, type Use } from "./wire.ts";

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

function framed(url: URL, { method, params, headers = {} }: Rpc) {
  const line: Line = {
    url,
    headers: { "mcp-protocol-version": REVISION, "mcp-method": method, ...mapValues(headers, headerValue) },
  };
  return { line, message: { id: nextId(), method, params: { ...params, _meta: META } } };
}

const DISCOVER = { method: "server/discover", params: {} };

/** The first request to a server. Its answer tells which revision the server speaks, or where it has moved. */
export async function probe(use: Use, url: URL) {
  const { line, message } = framed(url, DISCOVER);
  const response = await http(use, url, { method: "POST", headers: line.headers, message });

  async function session(): Promise<Session | undefined> {
    const found = await answerTo(message.id, await accepted(response, use, line), use, line, false);
    if (!asArray(found.supportedVersions).includes(REVISION)) return undefined;
    const info = asObject(found._meta)["io.modelcontextprotocol/serverInfo"];
    return { ...introduction(info, found.capabilities), ...statelessAt(url) };
  }
  return { response, session };
}

const statelessAt = (url: URL): Pick<Session, "request" | "listen"> => ({
  async request(use, rpc) {
    const { line, message } = framed(url, rpc);
    return answerTo(message.id, await post(use, line, message), use, line, false);
  },
  async listen(use, onOpen) {
    const params = { notifications: { toolsListChanged: true } };
    const { line, message } = framed(url, { method: "subscriptions/listen", params });
    const response = await post(use, line, message, true);
    if (!eventStreamOf(response)) return response.body?.cancel();
    onOpen();
    await readUntil(message.id, response, use, line);
  },
});
