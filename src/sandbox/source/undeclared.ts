// Finds the names that a function takes from its input although the input's declared type lacks them.
import type { Node, Statement } from "@babel/types";
import { didYouMean } from "../../platform/spelling.ts";
import type { SourceNote } from "./notes.ts";
import { staticKey } from "./syntax.ts";

const MAX_NOTES = 10;

/** The body of each named type. An interface that inherits, or is declared twice, has more fields than a body shows. */
function namedTypes(statements: Statement[]): Map<string, Node | undefined> {
  const types = new Map<string, Node | undefined>();
  for (const statement of statements) {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (node?.type === "TSTypeAliasDeclaration") types.set(node.id.name, node.typeAnnotation);
    if (node?.type === "TSInterfaceDeclaration")
      types.set(node.id.name, node.extends?.length || types.has(node.id.name) ? undefined : node.body);
  }
  return types;
}

/** Returns the type of each field by name, or undefined unless the type lists all its fields. */
function fieldsOf(annotation: Node | null | undefined, types: Map<string, Node | undefined>) {
  const written = annotation?.type === "TSTypeAnnotation" ? annotation.typeAnnotation : undefined;
  const typeName = written?.type === "TSTypeReference" && written.typeName;
  const type = typeName ? types.get(staticKey(typeName) ?? "") : written;
  const members = type?.type === "TSTypeLiteral" ? type.members : type?.type === "TSInterfaceBody" && type.body;
  if (!members) return undefined;
  const fields = new Map<string, Node | null | undefined>();
  for (const member of members) {
    if (member.type !== "TSPropertySignature") return undefined;
    const name = staticKey(member.key, member.computed);
    if (name === undefined) return undefined;
    fields.set(name, member.typeAnnotation);
  }
  return fields;
}

export function findUndeclaredInputs(parameter: Node | undefined, statements: Statement[]): SourceNote[] {
  const types = namedTypes(statements);
  const notes: SourceNote[] = [];
  // The budget bounds the work, since a long pattern can name a long type many times.
  let budget = 200;
  function check(node: Node, annotation: Node | null | undefined, prefix: string) {
    const pattern = node.type === "AssignmentPattern" ? node.left : node;
    if (pattern.type !== "ObjectPattern" || budget-- < 0) return;
    const fields = fieldsOf(annotation, types);
    for (const property of pattern.properties) {
      if (!fields || property.type !== "ObjectProperty" || notes.length === MAX_NOTES) return;
      const name = staticKey(property.key, property.computed);
      if (name === undefined) continue;
      if (fields.has(name)) check(property.value, fields.get(name), `${prefix}${name}.`);
      else {
        const message = `The input's type has no ${prefix}${name}, so callers are not told to give it.${didYouMean(name, fields.keys())}`;
        notes.push({ message, line: property.loc?.start.line });
      }
    }
  }
  if (parameter?.type === "ObjectPattern") check(parameter, parameter.typeAnnotation, "");
  return notes;
}
