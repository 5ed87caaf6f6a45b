// Keeps a definition as JSON text until code reads one of its fields. Most definitions of a long listing go straight to
// the store, and never need parsing.
import type { Definition } from "./definition.ts";

const texts = new WeakMap<Definition, string>();

/** Wraps JSON text as a definition that is parsed on first use. */
export function lazyDefinition(text: string): Definition {
  let parsed: Definition | undefined;
  function parse(): Definition {
    const value: Definition = parsed ?? JSON.parse(text);
    parsed = value;
    return value;
  }
  const definition = {
    get inputSchema() {
      return parse().inputSchema;
    },
    get outputFields() {
      return parse().outputFields;
    },
    get responseHeaders() {
      return parse().responseHeaders;
    },
    get call() {
      return parse().call;
    },
  };
  texts.set(definition, text);
  return definition;
}

/** Returns a definition as JSON, reusing the original text if the definition came from `lazyDefinition`. */
export const definitionJson = (definition: Definition | null): string | null =>
  definition && (texts.get(definition) ?? JSON.stringify(definition));
