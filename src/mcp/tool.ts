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
  return [name, { tool, forScripts, call: async (session, given) => call(session, parseInput(input, given)) }];
}

export const noSuchTool = () =>
  new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool. List the tools again.");

const resultOf = (value: object) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
  structuredContent: value,
});

/** A refusal, and a run that failed, are results with `isError` and the code and message. */
export async function toolResult(answer: Promise<JsonObject>): Promise<CallToolResult> {
  try {
    const result = await answer;
    const failure = "logs" in result && isObject(result.error) && result.error;
    return failure
      ? { ...resultOf({ code: failure.code, message: failure.message, ...result }), isError: true }
      : resultOf(result);
  } catch (error) {
    if (error instanceof ProtocolError) throw error;
    return { ...resultOf(publicError(error).toJSON()), isError: true };
  }
}
