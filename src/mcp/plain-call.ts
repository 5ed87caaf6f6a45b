// The SDK builds a server and a transport for every request, which costs more than the gate does. So a `tools/call` with
// nothing unusual about it is answered here, and everything else, every faulty request included, is left to the SDK.
import type { IncomingHttpHeaders } from "node:http";
import {
  classifyInboundRequest,
  ProtocolError,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { asObject, isObject } from "../platform/json.ts";
import { SERVER_INFO } from "./identity.ts";
import type { Session } from "./organization.ts";
import { callTool } from "./session.ts";

const CURRENT_REVISION = "2026-07-28";
const CURRENT_RESULT = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };

const PARAMETERS = ["name", "arguments", "_meta"];

/** By hand, since on this path a schema costs a twentieth of the whole call. */
function plainCallOf(body: unknown) {
  const { jsonrpc, id, method, params } = asObject(body);
  const { name, arguments: input = {}, _meta: meta } = asObject(params);
  const isPlain =
    jsonrpc === "2.0" &&
    method === "tools/call" &&
    (typeof id === "string" || Number.isSafeInteger(id)) &&
    Object.keys(asObject(body)).length === 4 &&
    Object.keys(asObject(params)).every((key) => PARAMETERS.includes(key));
  return isPlain && typeof name === "string" && isObject(input) ? { id, name, input, meta } : undefined;
}

const KINDS_KEPT = 100;
const KEY_LENGTH = 2000;
const kinds = new Map<string, string>();

/** For a plain call the SDK's judgement rests on the revision and `_meta`, which a client repeats. */
function kindOf(revision: string, meta: unknown, body: unknown): string {
  const key = `${JSON.stringify(meta)} ${revision}`;
  const known = kinds.get(key);
  if (known) return known;
  const { kind } = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: revision, body });
  if (kinds.size === KINDS_KEPT) kinds.clear();
  if (key.length <= KEY_LENGTH) kinds.set(key, kind);
  return kind;
}

function eraOf(
  headers: IncomingHttpHeaders,
  body: unknown,
  { name, meta }: { name: string; meta: unknown },
): "modern" | "legacy" | undefined {
  const { accept = "", "content-type": contentType, "mcp-protocol-version": revision } = headers;
  if (contentType !== "application/json" || typeof revision !== "string") return undefined;
  if (!accept.includes("application/json") || !accept.includes("text/event-stream")) return undefined;

  const kind = kindOf(revision, meta, body);
  if (kind === "legacy") return SUPPORTED_PROTOCOL_VERSIONS.includes(revision) ? kind : undefined;
  const headersAgree = headers["mcp-method"] === "tools/call" && headers["mcp-name"] === name;
  return kind === "modern" && revision === CURRENT_REVISION && headersAgree ? kind : undefined;
}

/** The JSON-RPC answer to a POST as text, or nothing if it is not a plain call. */
export async function answerPlainCall(
  session: Session,
  headers: IncomingHttpHeaders,
  body: unknown,
): Promise<string | undefined> {
  const call = plainCallOf(body);
  const era = call && eraOf(headers, body, call);
  if (!era) return undefined;
  const { id, name, input } = call;
  try {
    const { content, isError } = await callTool(session, name, input);
    // Its text is its structured content as JSON, so that is not written a second time.
    const structured = content[0]?.type === "text" ? content[0].text : "null";
    const rest = JSON.stringify({ content, isError, ...(era === "modern" && CURRENT_RESULT) }).slice(1);
    return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"structuredContent":${structured},${rest}}`;
  } catch (error) {
    if (error instanceof ProtocolError)
      return JSON.stringify({ jsonrpc: "2.0", id, error: { code: error.code, message: error.message } });
    throw error;
  }
}
