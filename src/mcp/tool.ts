import { type CallToolResult, ProtocolError, ProtocolErrorCode, type Tool } from "@modelcontextprotocol/server";
import type { z } from "zod";
import { parseInput } from "../platform/input.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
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
    annotations: { readOnlyHint: reads },
  };
  return [name, { tool, forScripts, call: async (session, rawInput) => call(session, parseInput(input, rawInput)) }];
}

export const noSuchTool = () =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");

const jsonResult = (value: object) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

/**
 * Converts a tool's answer to an MCP result. A refusal or a failed run becomes `isError`, with its code and message.
 */
export async function toolResult(answer: Promise<JsonObject>): Promise<CallToolResult> {
  try {
    const result = await answer;
    const failure = "logs" in result && isObject(result.error) && result.error;
    return failure
      ? { ...jsonResult({ code: failure.code, message: failure.message, ...result }), isError: true }
      : jsonResult(result);
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return { ...jsonResult(publicError(error).toJSON()), isError: true };
  }
}
