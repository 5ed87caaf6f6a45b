import { type Node, VISITOR_KEYS } from "@babel/types";
import { staticKey } from "../../sandbox/source/syntax.ts";
import { namesToReference } from "./library/gate-calls.ts";

/**
 * Finds every operation and function that a source names, with its line, from the syntax alone. This is the fallback
 * for an analysis that was aborted.
 */
export function findReferences(program: Node): Map<string, number> {
  const nodes = [program];
  for (const node of nodes)
    for (const key of VISITOR_KEYS[node.type] ?? [])
      for (const child of [Reflect.get(node, key)].flat()) if (child) nodes.push(child);

  const aliases = new Map<string, string[]>();
  const references = new Map<string, number>();

  function nameChain(node: Node, depth = 0): string[] {
    if (node.type === "Identifier") return aliases.get(node.name) ?? [node.name];
    if (depth > 4) return [""];
    if (node.type === "MemberExpression" || node.type === "OptionalMemberExpression")
      return [...nameChain(node.object, depth + 1), staticKey(node.property, node.computed) ?? ""];
    return node.type.startsWith("TS") && "expression" in node && typeof node.expression === "object" && node.expression
      ? nameChain(node.expression, depth + 1)
      : [""];
  }

  function addReference(node: Node, names: string[]): void {
    const reference = namesToReference(names);
    if (reference && !references.has(reference)) references.set(reference, node.loc?.start.line ?? 1);
  }

  function addAlias(target: Node, names: string[]): void {
    addReference(target, names);
    // An alias is worth keeping only if it names an operation, or would with one or two more parts, as `api.finance` would.
    const mayLeadToCall = [0, 1, 2].some((more) => namesToReference([...names, ...Array(more).fill("name")]));
    if (!mayLeadToCall) return;
    if (target.type === "Identifier") aliases.set(target.name, names);
    if (target.type === "ObjectPattern")
      for (const part of target.properties)
        if (part.type === "ObjectProperty") addAlias(part.value, [...names, staticKey(part.key, part.computed) ?? ""]);
  }

  for (const node of nodes.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))) {
    if (node.type === "VariableDeclarator" && node.init) addAlias(node.id, nameChain(node.init));
    if (node.type === "AssignmentExpression") addAlias(node.left, nameChain(node.right));
  }
  for (const node of nodes) if (node.type.endsWith("MemberExpression")) addReference(node, nameChain(node));
  return references;
}
