import { isObject, type JsonObject } from "../../../platform/json.ts";

/** Why one operation cannot be called. It spoils no other. */
export class Unsupported extends Error {}

/** What a `$ref` points at. Only the description itself is ever read: no file and no other address. */
export function lookUp(description: JsonObject, reference: string): unknown {
  if (!reference.startsWith("#/"))
    throw new Unsupported(`It refers to another file (${reference}). Bundle the description into one.`);
  const target = decodeURIComponent(reference)
    .slice(2)
    .split("/")
    .map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>(
      (node, token) =>
        typeof node === "object" && node !== null && Object.hasOwn(node, token) ? Reflect.get(node, token) : undefined,
      description,
    );
  if (target === undefined) throw new Unsupported(`It refers to ${reference}, which the description lacks.`);
  return target;
}

/** Follows a parameter, body, response or path item to where it is written out. */
export function follow(description: JsonObject, node: unknown): unknown {
  const seen = new Set<string>();
  let current = node;
  while (isObject(current) && typeof current.$ref === "string") {
    if (seen.has(current.$ref)) throw new Unsupported(`${current.$ref} refers only to itself.`);
    seen.add(current.$ref);
    current = lookUp(description, current.$ref);
  }
  return current;
}
