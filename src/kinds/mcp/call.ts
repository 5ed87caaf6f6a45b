import { asObject, type JsonObject } from "../../platform/json.ts";
import { isNumber, parseNumbersWith, requestJson } from "../../platform/numbers.ts";
import type { Definition } from "../connector.ts";
import { withIntegersTyped } from "../json-schema.ts";
import type { ToolRequest } from "../requests.ts";
import type { Rpc } from "./protocol/wire.ts";
import type { HeaderMark } from "./tools/header-marks.ts";

/** All of it is pinned, so a change to any part suspends the tool. */
export interface ToolCall {
  tool: string;
  labels: Record<string, boolean>;
  /** Of the input schema as the server gave it, with the keywords that are not checked here. */
  schemaDigest: string;
  headers?: HeaderMark[];
  /** The tool's own name for each input that callers know by another. */
  renamed?: Record<string, string>;
}

export const renamedKey = (key: string, names: Record<string, string>) =>
  Object.hasOwn(names, key) ? names[key] : key;

export const renameKeys = (object: JsonObject, names: Record<string, string>): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [renamedKey(key, names), value]));

export function prepare({ inputSchema, call }: Definition<ToolCall>, input: JsonObject): ToolRequest {
  const { tool, headers: marks = [], renamed = {} } = call;
  const given = renameKeys(input, renamed);
  const exact = withIntegersTyped(input, inputSchema);
  const headers = marks.flatMap(({ path, name }) => {
    const value = path.reduce<unknown>((node, key) => asObject(node)[key], given);
    return isNumber(value) || ["string", "boolean"].includes(typeof value)
      ? [[`mcp-param-${name.toLowerCase()}`, String(value)]]
      : [];
  });
  return {
    tool,
    arguments: given,
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...(exact !== input && { argumentsJson: requestJson(renameKeys(exact, renamed)) }),
  };
}

export const rpcOf = ({ tool, arguments: given, headers, argumentsJson }: ToolRequest): Rpc => ({
  method: "tools/call",
  params: { name: tool, arguments: argumentsJson ? parseNumbersWith(argumentsJson, JSON.rawJSON) : given },
  headers: { ...headers, "mcp-name": tool },
});
