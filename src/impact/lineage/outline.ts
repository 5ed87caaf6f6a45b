import { type Node, VISITOR_KEYS } from "@babel/types";
import { referenceOf } from "./library/outside.ts";

/** Every operation and function that the source names, found without following any value. */
export function referencesIn(program: Node): Map<string, number> {
  const nodes = [program];
  for (const node of nodes)
    for (const key of VISITOR_KEYS[node.type] ?? [])
      for (const child of [Reflect.get(node, key)].flat()) if (child) nodes.push(child);

  const aliases = new Map<string, string[]>();
  const references = new Map<string, number>();
  const textOf = (key: Node, computed: boolean) =>
    key.type === "StringLiteral" ? key.value : key.type === "Identifier" && !computed ? key.name : "";

  function namesOf(node: Node, depth = 0): string[] {
    if (node.type === "Identifier") return aliases.get(node.name) ?? [node.name];
    if (depth > 4) return [""];
    if (node.type === "MemberExpression" || node.type === "OptionalMemberExpression")
      return [...namesOf(node.object, depth + 1), textOf(node.property, node.computed)];
    return node.type.startsWith("TS") && "expression" in node && typeof node.expression === "object" && node.expression
      ? namesOf(node.expression, depth + 1)
      : [""];
  }

  function note(node: Node, names: string[]): void {
    const reference = referenceOf(names);
    if (reference && !references.has(reference)) references.set(reference, node.loc?.start.line ?? 1);
  }

  function alias(target: Node, names: string[]): void {
    note(target, names);
    // Only a name that may lead to an operation is worth keeping.
    const leads = [0, 1, 2].some((more) => referenceOf([...names, ...Array(more).fill("name")]));
    if (!leads) return;
    if (target.type === "Identifier") aliases.set(target.name, names);
    if (target.type === "ObjectPattern")
      for (const part of target.properties)
        if (part.type === "ObjectProperty") alias(part.value, [...names, textOf(part.key, part.computed)]);
  }

  for (const node of nodes.sort((a, b) => (a.start ?? 0) - (b.start ?? 0))) {
    if (node.type === "VariableDeclarator" && node.init) alias(node.id, namesOf(node.init));
    if (node.type === "AssignmentExpression") alias(node.left, namesOf(node.right));
  }
  for (const node of nodes) if (node.type.endsWith("MemberExpression")) note(node, namesOf(node));
  return references;
}
