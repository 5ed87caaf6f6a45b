import type { z } from "zod";
import { jsonSchemaOf, parseInput } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { type PortableSchema, portableSchema } from "../portable/schema.ts";

/** A tool that a model can call. `Context` is the state that each call receives. */
export interface ModelTool<Context> {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Whether the tool changes nothing. MCP lists this as `readOnlyHint`. */
  reads?: boolean;
  /** The label that a person sees while the tool runs. */
  title(rawInput: unknown): string;
  call(context: Context, rawInput: unknown): Promise<JsonObject>;
}

interface Spec<Context, Input extends z.ZodObject> extends Pick<ModelTool<Context>, "name" | "description" | "reads"> {
  input: Input;
  title(input: z.infer<Input>): string;
  call(context: Context, input: z.infer<Input>): Promise<JsonObject>;
}

/** Defines a tool whose input is parsed with its schema before `title` or `call` sees it. */
export const modelTool = <Context, Input extends z.ZodObject>(spec: Spec<Context, Input>): ModelTool<Context> => ({
  ...spec,
  title(rawInput) {
    const { data } = spec.input.safeParse(rawInput);
    return data ? spec.title(data) : spec.name;
  },
  call: async (context, rawInput) => spec.call(context, parseInput(spec.input, rawInput)),
});

const inputSchemas = new WeakMap<z.ZodObject, PortableSchema>();

/** The input schema of one of Countersign's own tools, in the form that every client and model provider accepts. */
export function inputSchemaOfTool(input: z.ZodObject): PortableSchema {
  const schema = inputSchemas.get(input) ?? portableSchema(jsonSchemaOf(input, "input")).schema;
  inputSchemas.set(input, schema);
  return schema;
}
