import type { z } from "zod";
import { jsonSchemaOf, parseInput } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";

/** A tool for a model. `Context` is what it works with. */
export interface ModelTool<Context> {
  name: string;
  description: string;
  input: z.ZodObject;
  reads?: boolean;
  /** What a person sees while it runs. */
  title(given: unknown): string;
  call(context: Context, given: unknown): Promise<JsonObject>;
}

interface Spec<Context, Input extends z.ZodObject> extends Pick<ModelTool<Context>, "name" | "description" | "reads"> {
  input: Input;
  title(input: z.infer<Input>): string;
  call(context: Context, input: z.infer<Input>): Promise<JsonObject>;
}

export const modelTool = <Context, Input extends z.ZodObject>(spec: Spec<Context, Input>): ModelTool<Context> => ({
  ...spec,
  title(given) {
    const { data } = spec.input.safeParse(given);
    return data ? spec.title(data) : spec.name;
  },
  call: async (context, given) => spec.call(context, parseInput(spec.input, given)),
});

export function inputSchemaOfTool(input: z.ZodObject) {
  return { ...jsonSchemaOf(input, "input"), type: "object" as const };
}
