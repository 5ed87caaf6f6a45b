// Most definitions of a long listing go straight to the store, so they stay JSON text unless someone looks inside.
import type { Definition } from "./connector.ts";

const texts = new WeakMap<Definition, string>();

export function definitionFrom(text: string): Definition {
  let parsed: Definition | undefined;
  function opened(): Definition {
    const value: Definition = parsed ?? JSON.parse(text);
    parsed = value;
    return value;
  }
  const definition = {
    get inputSchema() {
      return opened().inputSchema;
    },
    get outputFields() {
      return opened().outputFields;
    },
    get call() {
      return opened().call;
    },
  };
  texts.set(definition, text);
  return definition;
}

export const textOfDefinition = (definition: Definition | null): string | null =>
  definition && (texts.get(definition) ?? JSON.stringify(definition));
