// Reads a function's description from its comment, and its input schema from its parameter's type or pattern.
import type { File, Node, Statement, TSTypeElement } from "@babel/types";
import type { JsonObject } from "../../platform/json.ts";
import { staticKey } from "./syntax.ts";
import { findUndeclaredInputs } from "./undeclared.ts";

const MAX_DEPTH = 6;
const TYPE_BY_KEYWORD: Record<string, string> = {
  TSStringKeyword: "string",
  TSNumberKeyword: "number",
  TSBooleanKeyword: "boolean",
  TSNullKeyword: "null",
};

function leadingComment({ leadingComments }: Node): string {
  const comment = leadingComments?.at(-1)?.value ?? "";
  return comment
    .split(/\r?\n/)
    .map((line) => line.trim().replace(/^\*+ ?/, ""))
    .join("\n")
    .trim();
}

function declarationsByName(statements: Statement[]): Map<string, Node> {
  const declared = new Map<string, Node>();
  for (const statement of statements) {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (node?.type === "TSTypeAliasDeclaration") declared.set(node.id.name, node.typeAnnotation);
    if (node?.type === "TSInterfaceDeclaration") declared.set(node.id.name, node.body);
    if (node?.type === "FunctionDeclaration" && node.id) declared.set(node.id.name, node);
    for (const { id, init } of node?.type === "VariableDeclaration" ? node.declarations : [])
      if (id.type === "Identifier" && init) declared.set(id.name, init);
  }
  return declared;
}

function schemaFromType(root: Node | null | undefined, declared: Map<string, Node>): JsonObject {
  // The budget bounds the schema's size, which grows exponentially if each type refers to the next several times.
  let budget = 2000;

  function objectSchema(members: TSTypeElement[], depth: number): JsonObject {
    const fields = members.flatMap((member) => {
      if (member.type !== "TSPropertySignature") return [];
      const { key, optional, typeAnnotation } = member;
      const name = staticKey(key);
      const schema = { ...toSchema(typeAnnotation, depth + 1), description: leadingComment(member) || undefined };
      return name === undefined ? [] : [{ name, optional, schema }];
    });
    return {
      type: "object",
      properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
      required: fields.filter(({ optional }) => !optional).map(({ name }) => name),
    };
  }

  function toSchema(node: Node | null | undefined, depth: number): JsonObject {
    if (!node || depth > MAX_DEPTH || budget-- < 0) return {};
    switch (node.type) {
      case "TSTypeAnnotation":
        return toSchema(node.typeAnnotation, depth);
      case "TSTypeLiteral":
        return objectSchema(node.members, depth);
      case "TSInterfaceBody":
        return objectSchema(node.body, depth);
      case "TSArrayType":
        return { type: "array", items: toSchema(node.elementType, depth + 1) };
      case "TSLiteralType":
        return "value" in node.literal ? { enum: [node.literal.value] } : {};
      case "TSUnionType": {
        const options = node.types
          .filter(({ type }) => type !== "TSUndefinedKeyword")
          .map((type) => toSchema(type, depth + 1));
        return options.every((option) => option.enum)
          ? { enum: options.flatMap((option) => option.enum) }
          : { anyOf: options };
      }
      case "TSTypeReference": {
        const name = node.typeName.type === "Identifier" ? node.typeName.name : "";
        if (name === "Array") return { type: "array", items: toSchema(node.typeArguments?.params[0], depth + 1) };
        return toSchema(declared.get(name), depth + 1);
      }
      default:
        return node.type in TYPE_BY_KEYWORD ? { type: TYPE_BY_KEYWORD[node.type] } : {};
    }
  }
  return toSchema(root, 0);
}

function schemaFromPattern(pattern: Node | undefined): JsonObject {
  const names = (pattern?.type === "ObjectPattern" ? pattern.properties : []).flatMap((property) =>
    property.type === "ObjectProperty" && property.key.type === "Identifier" ? [property.key.name] : [],
  );
  return { type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) };
}

/** Returns the description and input schema of the default export, or undefined if the source has none. */
export function describeEntry({ program }: File) {
  const exported = program.body.find((statement) => statement.type === "ExportDefaultDeclaration");
  if (!exported) return undefined;
  const declared = declarationsByName(program.body);
  const { declaration } = exported;
  const main = (declaration.type === "Identifier" && declared.get(declaration.name)) || declaration;
  const first = "params" in main && Array.isArray(main.params) ? main.params[0] : undefined;
  const parameter = first?.type === "AssignmentPattern" ? first.left : first;
  const typed = schemaFromType(parameter && "typeAnnotation" in parameter ? parameter.typeAnnotation : null, declared);
  return {
    description: (leadingComment(exported) || leadingComment(main)).slice(0, 2000),
    inputSchema: typed.type === "object" ? typed : schemaFromPattern(parameter),
    undeclared: findUndeclaredInputs(parameter, program.body),
  };
}
