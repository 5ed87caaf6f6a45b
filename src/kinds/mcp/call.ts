import { asObject, type JsonObject } from "../../platform/json.ts";
import { isNumber, parseNumbersWith, requestJson } from "../../platform/numbers.ts";
import type { Definition } from "../definition.ts";
import { withIntegersTyped } from "../json-schema.ts";
import type { ToolRequest } from "../requests.ts";
import type { Rpc } from "./protocol/wire.ts";
import type { HeaderMark } from "./tools/header-marks.ts";
import { renameKeys } from "./tools/schemas.ts";

/** The stored form of a tool. Every field is pinned, so a change to any of them suspends the tool. */
export interface ToolCall {
  tool: string;
  labels: Record<string, boolean>;
  /** A digest of the input schema as the server gave it, including keywords that Countersign does not check. */
  schemaDigest: string;
  headers?: HeaderMark[];
  /** Maps the name that callers use for an input to the tool's own name, where the two differ. */
  renamed?: Record<string, string>;
}

/** Turns an operation's input into the tool's arguments, and the headers that repeat some of them. */
export function prepare({ inputSchema, call }: Definition<ToolCall>, input: JsonObject): ToolRequest {
  const { tool, headers: marks = [], renamed = {} } = call;
  const args = renameKeys(input, renamed);
  const exact = withIntegersTyped(input, inputSchema);
  const headers = marks.flatMap(({ path, name }) => {
    const value = path.reduce<unknown>((node, key) => asObject(node)[key], args);
    return isNumber(value) || ["string", "boolean"].includes(typeof value)
      ? [[`mcp-param-${name.toLowerCase()}`, String(value)]]
      : [];
  });
  return {
    tool,
    arguments: args,
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
    ...(exact !== input && { argumentsJson: requestJson(renameKeys(exact, renamed)) }),
  };
}

/** Builds the `tools/call` request. Large integers keep their exact digits. */
export const toolCallRpc = ({ tool, arguments: args, headers, argumentsJson }: ToolRequest): Rpc => ({
  method: "tools/call",
  params: { name: tool, arguments: argumentsJson ? parseNumbersWith(argumentsJson, JSON.rawJSON) : args },
  headers: { ...headers, "mcp-name": tool },
});
