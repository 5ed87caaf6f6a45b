// What a function's source says of itself: its comment, and the input that its parameter's type or pattern asks for.
import type { File, Node, Statement, TSTypeElement } from "@babel/types";
import type { JsonObject } from "../../platform/json.ts";

const MAX_DEPTH = 6;
const KEYWORDS: Record<string, string> = {
  TSStringKeyword: "string",
  TSNumberKeyword: "number",
  TSBooleanKeyword: "boolean",
  TSNullKeyword: "null",
};

function commentOn({ leadingComments }: Node): string {
  const comment = leadingComments?.at(-1)?.value ?? "";
  return comment
    .split(/\r?\n/)
    .map((line) => line.trim().replace(/^\*+ ?/, ""))
    .join("\n")
    .trim();
}

function declarationsIn(statements: Statement[]): Map<string, Node> {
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

function schemaMaker(declared: Map<string, Node>) {
  // Types that each name the next many times over would otherwise multiply.
  let budget = 2000;

  function ofMembers(members: TSTypeElement[], depth: number): JsonObject {
    const fields = members.flatMap((member) => {
      if (member.type !== "TSPropertySignature") return [];
      const { key, optional, typeAnnotation } = member;
      const name = key.type === "Identifier" ? key.name : key.type === "StringLiteral" ? key.value : undefined;
      const schema = { ...of(typeAnnotation, depth + 1), description: commentOn(member) || undefined };
      return name === undefined ? [] : [{ name, optional, schema }];
    });
    return {
      type: "object",
      properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
      required: fields.filter(({ optional }) => !optional).map(({ name }) => name),
    };
  }

  function of(node: Node | null | undefined, depth: number): JsonObject {
    if (!node || depth > MAX_DEPTH || budget-- < 0) return {};
    switch (node.type) {
      case "TSTypeAnnotation":
        return of(node.typeAnnotation, depth);
      case "TSTypeLiteral":
        return ofMembers(node.members, depth);
      case "TSInterfaceBody":
        return ofMembers(node.body, depth);
      case "TSArrayType":
        return { type: "array", items: of(node.elementType, depth + 1) };
      case "TSLiteralType":
        return "value" in node.literal ? { enum: [node.literal.value] } : {};
      case "TSUnionType": {
        const options = node.types
          .filter(({ type }) => type !== "TSUndefinedKeyword")
          .map((type) => of(type, depth + 1));
        return options.every((option) => option.enum)
          ? { enum: options.flatMap((option) => option.enum) }
          : { anyOf: options };
      }
      case "TSTypeReference": {
        const name = node.typeName.type === "Identifier" ? node.typeName.name : "";
        if (name === "Array") return { type: "array", items: of(node.typeArguments?.params[0], depth + 1) };
        return of(declared.get(name), depth + 1);
      }
      default:
        return node.type in KEYWORDS ? { type: KEYWORDS[node.type] } : {};
    }
  }
  return (node: Node | null | undefined) => of(node, 0);
}

function patternSchema(pattern: Node | undefined): JsonObject {
  const names = (pattern?.type === "ObjectPattern" ? pattern.properties : []).flatMap((property) =>
    property.type === "ObjectProperty" && property.key.type === "Identifier" ? [property.key.name] : [],
  );
  return { type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) };
}

/** Undefined for a source with no default export. */
export function entryOf({ program: { body } }: File): { description: string; inputSchema: JsonObject } | undefined {
  const exported = body.find((statement) => statement.type === "ExportDefaultDeclaration");
  if (!exported) return undefined;
  const declared = declarationsIn(body);
  const { declaration } = exported;
  const main = (declaration.type === "Identifier" && declared.get(declaration.name)) || declaration;
  const first = "params" in main && Array.isArray(main.params) ? main.params[0] : undefined;
  const parameter = first?.type === "AssignmentPattern" ? first.left : first;
  const typed = schemaMaker(declared)(parameter && "typeAnnotation" in parameter ? parameter.typeAnnotation : null);
  return {
    description: (commentOn(exported) || commentOn(main)).slice(0, 2000),
    inputSchema: typed.type === "object" ? typed : patternSchema(parameter),
  };
}
