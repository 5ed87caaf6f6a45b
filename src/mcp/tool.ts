import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from "@modelcontextprotocol/server";
import type { z } from "zod";
import { parseInput } from "../platform/input.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { resultJson } from "../platform/json-text.ts";
import { publicError } from "../platform/logger.ts";
import { inputSchemaOfTool } from "../runs/models/tool.ts";
import type { Session } from "./organization.ts";

export interface OwnTool {
  tool: Tool;
  /** Listed only for a caller that has a script. */
  forScripts?: boolean;
  call(session: Session, input: JsonObject): Promise<JsonObject>;
}

interface Spec<Input> {
  name: string;
  description: string;
  input: Input;
  reads?: boolean;
  forScripts?: boolean;
}

/** Defines a tool that parses its input with the schema. Returns an entry for a map of tools by name. */
export function defineTool<Input extends z.ZodObject>(
  { name, description, input, reads = false, forScripts }: Spec<Input>,
  call: (session: Session, input: z.infer<Input>) => Promise<JsonObject>,
): [string, OwnTool] {
  const tool = {
    name,
    description,
    inputSchema: inputSchemaOfTool(input),
    // Without annotations, a client takes a tool for a write.
    ...(reads && { annotations: { readOnlyHint: true } }),
  };
  return [name, { tool, forScripts, call: async (session, rawInput) => call(session, parseInput(input, rawInput)) }];
}

export const noSuchTool = () =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");

/** What a tool answered. MCP carries the value twice: as structured content, and as text. */
export interface ToolAnswer {
  value: object;
  isError: boolean;
}

/** Waits for a tool's answer. A refusal or a failed run becomes `isError`, with its code and message. */
export async function toolAnswer(answer: Promise<JsonObject>): Promise<ToolAnswer> {
  try {
    const result = await answer;
    const failure = "logs" in result && isObject(result.error) && result.error;
    return failure
      ? { value: { code: failure.code, message: failure.message, ...result }, isError: true }
      : { value: result, isError: false };
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return { value: publicError(error).toJSON(), isError: true };
  }
}

export const toMcpResult = ({ value, isError }: ToolAnswer): CallToolResult => ({
  content: [{ type: "text", text: resultJson(value).join("") }],
  structuredContent: value,
  ...(isError && { isError }),
});
