// A fast path for `tools/call`. The SDK builds a server and a transport for every request, which costs more than the
// gate does. So an ordinary, well-formed call is answered here. Everything else, including every invalid request, goes
// to the SDK.

import type { IncomingHttpHeaders } from "node:http";
import {
  classifyInboundRequest,
  ProtocolError,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { asObject, isObject } from "../platform/json.ts";
import { escapedSlicesOf, resultJson, slicesOf } from "../platform/json-text.ts";
import { SMALL_ANSWER_BYTES } from "../platform/meter.ts";
import { SERVER_INFO } from "./identity.ts";
import type { Session } from "./organization.ts";
import { callTool } from "./session.ts";
import { declaresTasks } from "./task-methods.ts";
import { taskForAnswer } from "./tasks.ts";

const CURRENT_REVISION = "2026-07-28";
const CURRENT_RESULT = { resultType: "complete", _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };
const CURRENT_MEMBERS = JSON.stringify(CURRENT_RESULT).slice(1, -1);

const PARAMETERS = ["name", "arguments", "_meta"];

/** Checks the body by hand, because a schema would cost a twentieth of the whole call. */
function parsePlainCall(body: unknown) {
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

const MAX_CACHED = 100;
const MAX_KEY_LENGTH = 2000;
const kindCache = new Map<string, string>();

/**
 * Caches the SDK's classification. For a plain call it depends only on the revision and `_meta`, which a client
 * repeats.
 */
function classifyRequest(revision: string, meta: unknown, body: unknown): string {
  const key = `${JSON.stringify(meta)} ${revision}`;
  const cached = kindCache.get(key);
  if (cached) return cached;
  const { kind } = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: revision, body });
  if (kindCache.size === MAX_CACHED) kindCache.clear();
  if (key.length <= MAX_KEY_LENGTH) kindCache.set(key, kind);
  return kind;
}

/** Which generation of the protocol the request uses, or undefined if its headers need the SDK's attention. */
function protocolEra(
  headers: IncomingHttpHeaders,
  body: unknown,
  { name, meta }: { name: string; meta: unknown },
): "modern" | "legacy" | undefined {
  const { accept = "", "content-type": contentType, "mcp-protocol-version": revision } = headers;
  if (contentType !== "application/json" || typeof revision !== "string") return undefined;
  if (!accept.includes("application/json") || !accept.includes("text/event-stream")) return undefined;

  const kind = classifyRequest(revision, meta, body);
  if (kind === "legacy") return SUPPORTED_PROTOCOL_VERSIONS.includes(revision) ? kind : undefined;
  const headersAgree = headers["mcp-method"] === "tools/call" && headers["mcp-name"] === name;
  return kind === "modern" && revision === CURRENT_REVISION && headersAgree ? kind : undefined;
}

const BETWEEN_COPIES = ',"content":[{"type":"text","text":"';

function* largeResponse(start: string, pieces: string[], end: string): Generator<Uint8Array> {
  yield* slicesOf([start, ...pieces, BETWEEN_COPIES]);
  yield* escapedSlicesOf(pieces);
  yield Buffer.from(end);
}

/**
 * Returns the JSON-RPC response to a POST, as text or, if it is large, in slices. Returns undefined if the request is not
 * a plain call.
 */
export async function answerPlainCall(
  session: Session,
  headers: IncomingHttpHeaders,
  body: unknown,
): Promise<string | Iterable<Uint8Array> | undefined> {
  const call = parsePlainCall(body);
  const era = call && protocolEra(headers, body, call);
  if (!era) return undefined;
  const { id, name, input, meta } = call;
  try {
    const answer = await callTool(session, name, input);
    const task = era === "modern" && declaresTasks(meta) && (await taskForAnswer(session, name, answer));
    if (task) return JSON.stringify({ jsonrpc: "2.0", id, result: { ...CURRENT_RESULT, ...task } });
    const { value, isError } = answer;
    const pieces = resultJson(value);
    const start = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"structuredContent":`;
    const end = `"}]${isError ? ',"isError":true' : ""}${era === "modern" ? `,${CURRENT_MEMBERS}` : ""}}}`;
    const [json = ""] = pieces;
    if (pieces.length > 1 || json.length > SMALL_ANSWER_BYTES) return largeResponse(start, pieces, end);
    return start + json + BETWEEN_COPIES + JSON.stringify(json).slice(1, -1) + end;
  } catch (error) {
    if (error instanceof ProtocolError)
      return JSON.stringify({ jsonrpc: "2.0", id, error: { code: error.code, message: error.message } });
    throw error;
  }
}
