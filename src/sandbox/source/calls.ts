// Which operations and functions a source names. A function holds exactly these, so a name that is computed holds nothing.
import traverse, { type NodePath } from "@babel/traverse";
import type { File, Node } from "@babel/types";
import { GLOBALS, isBuiltIn } from "../protocol.ts";
import type { SourceNote } from "./notes.ts";

export interface Named {
  /** Such as `api.finance.getInvoice` or `functions.compareInvoice`. */
  name: string;
  line: number | undefined;
  /** As written in a built-in's input. */
  sourceId?: string | undefined;
}

const lineOf = ({ node }: NodePath) => node.loc?.start.line;

function keyOf(key: Node, computed: boolean): string | undefined {
  if (key.type === "StringLiteral") return key.value;
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

const isWhole = ([first, second, third]: string[]) =>
  third !== undefined ||
  first === "organizations" ||
  (second !== undefined && (first === "functions" || isBuiltIn(first) || /^list[A-Z]/.test(second)));

type Found = Named | SourceNote;

function sourceIdAt({ parent }: NodePath): string | undefined {
  const [input] = parent.type === "CallExpression" ? parent.arguments : [];
  for (const each of input?.type === "ObjectExpression" ? input.properties : [])
    if (each.type === "ObjectProperty" && keyOf(each.key, each.computed) === "sourceId") return keyOf(each.value, true);
  return undefined;
}

const whole = (at: NodePath, parts: string[]): Found[] => [
  { name: parts.join("."), line: lineOf(at), sourceId: sourceIdAt(at) },
];

function lost(at: NodePath, parts: string[]): Found[] {
  const message = `What is taken from ${parts.join(".")} here cannot be told from the source, so the function will not hold it. Write the name out.`;
  return [{ message, line: lineOf(at) }];
}

function bound(target: NodePath, parts: string[]): Found[] {
  if (isWhole(parts)) return whole(target, parts);
  const binding = target.isIdentifier() ? target.scope.getBinding(target.node.name) : undefined;
  if (binding?.constant) return binding.referencePaths.flatMap((use) => followed(use, parts));
  if (!target.isObjectPattern()) return lost(target, parts);
  return target.get("properties").flatMap((property) => {
    const key = property.isObjectProperty() ? keyOf(property.node.key, property.node.computed) : undefined;
    return key !== undefined && property.isObjectProperty()
      ? bound(property.get("value"), [...parts, key])
      : lost(property, parts);
  });
}

function followed(at: NodePath, parts: string[]): Found[] {
  const { parentPath: parent, parent: node } = at;
  if (isWhole(parts)) return whole(at, parts);
  if (!parent || node.type === "TSTypeQuery" || node.type === "TSQualifiedName") return [];
  if (node.type === "TSAsExpression" || node.type === "TSNonNullExpression") return followed(parent, parts);
  if (parent.isVariableDeclarator()) return bound(parent.get("id"), parts);
  const isMember = node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
  const key = isMember && node.object === at.node ? keyOf(node.property, node.computed) : undefined;
  return key === undefined ? lost(at, parts) : followed(parent, [...parts, key]);
}

export function namesIn(file: File): { named: Named[]; computed: SourceNote[]; refused: SourceNote[] } {
  const found: Found[] = [];
  const refused: SourceNote[] = [];
  const refuse = (message: string) => (at: NodePath) => void refused.push({ message, line: lineOf(at) });
  const noImport = refuse("There is no import here. Call another function as functions.name().");
  traverse(file, {
    ReferencedIdentifier(at) {
      const { name } = at.node;
      if (GLOBALS.includes(name) && !at.scope.getBinding(name)) found.push(...followed(at, [name]));
    },
    ImportDeclaration: noImport,
    ImportExpression: noImport,
    TSEnumDeclaration: refuse("An enum cannot be used here. Use a union of strings."),
    TSParameterProperty: refuse("A parameter property cannot be used here. Assign the field in the constructor."),
  });
  return {
    named: found.filter((each) => "name" in each),
    computed: found.filter((each) => "message" in each),
    refused,
  };
}
