// The SDK builds a server and a transport for every request, which costs more than the gate does. So a `tools/call` with
// nothing unusual about it is answered here, and everything else, every faulty request included, is left to the SDK.
import type { IncomingHttpHeaders } from "node:http";
import {
  classifyInboundRequest,
  ProtocolError,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { isObject, type JsonObject } from "../platform/json.ts";
import { SERVER_INFO } from "./identity.ts";
import type { Session } from "./organization.ts";
import { callTool } from "./session.ts";

const CURRENT_REVISION = "2026-07-28";
const CURRENT_RESULT = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };

const plainCallSchema = z.object({
  id: z.union([z.string(), z.number()]),
  method: z.literal("tools/call"),
  params: z.strictObject({
    name: z.string(),
    arguments: z.custom<JsonObject>(isObject).optional(),
    _meta: z.unknown().optional(),
  }),
});

function eraOf(headers: IncomingHttpHeaders, body: unknown, name: string): "modern" | "legacy" | undefined {
  const { accept = "", "content-type": contentType, "mcp-protocol-version": revision } = headers;
  if (contentType !== "application/json" || typeof revision !== "string") return undefined;
  if (!accept.includes("application/json") || !accept.includes("text/event-stream")) return undefined;

  const { kind } = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: revision, body });
  if (kind === "legacy") return SUPPORTED_PROTOCOL_VERSIONS.includes(revision) ? kind : undefined;
  const headersAgree = headers["mcp-method"] === "tools/call" && headers["mcp-name"] === name;
  return kind === "modern" && revision === CURRENT_REVISION && headersAgree ? kind : undefined;
}

/** The JSON-RPC answer to a POST, or nothing if it is not a plain call. */
export async function answerPlainCall(
  session: Session,
  headers: IncomingHttpHeaders,
  body: unknown,
): Promise<object | undefined> {
  const call = plainCallSchema.safeParse(body).data;
  const era = call && eraOf(headers, body, call.params.name);
  if (!era) return undefined;
  const { id, params } = call;
  try {
    const result = await callTool(session, params.name, params.arguments ?? {});
    return { jsonrpc: "2.0", id, result: era === "modern" ? { ...result, ...CURRENT_RESULT } : result };
  } catch (error) {
    if (error instanceof ProtocolError)
      return { jsonrpc: "2.0", id, error: { code: error.code, message: error.message } };
    throw error;
  }
}
