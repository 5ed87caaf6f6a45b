// A tool may mark inputs with `x-mcp-header` to have them copied into headers. A tool with invalid marks must not be
// called.
import { asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import { HEADER_NAME } from "../../api/call.ts";
import { Unsupported } from "../../api/description/references.ts";
import { DATA_KEYWORDS } from "../../json-schema.ts";

export interface HeaderMark {
  path: string[];
  name: string;
}

const MARK = "x-mcp-header";
const PLAIN_TYPES = new Set<unknown>(["string", "integer", "boolean"]);

/** Finds the marked inputs in a tool's schema. Throws `Unsupported` if a mark is invalid. */
export function findHeaderMarks(schema: JsonObject): HeaderMark[] {
  const marks = new Map<string, HeaderMark>();
  const invalid = (why: string) => new Unsupported(`One of its ${MARK} marks is invalid: ${why}.`);

  /** `path` is null below any keyword other than `properties`. */
  function visit(node: unknown, path: string[] | null): void {
    if (Array.isArray(node)) for (const item of node) visit(item, null);
    if (!isObject(node)) return;
    const { [MARK]: name, properties, ...rest } = node;
    if (name !== undefined) {
      if (!path?.length) throw invalid("it is not on an input that is reached through properties alone");
      if (typeof name !== "string" || !HEADER_NAME.test(name)) throw invalid("it is not a header name");
      if (!PLAIN_TYPES.has(node.type)) throw invalid("its input is not a string, an integer or a boolean");
      if (marks.has(name.toLowerCase())) throw invalid("another mark names the same header");
      marks.set(name.toLowerCase(), { path, name });
    }
    for (const [key, child] of Object.entries(asObject(properties))) visit(child, path && [...path, key]);
    for (const [keyword, child] of Object.entries(rest)) if (!DATA_KEYWORDS.has(keyword)) visit(child, null);
  }

  visit(schema, []);
  return [...marks.values()];
}
