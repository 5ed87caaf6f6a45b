// Finds the operations and functions that a source names. A function holds exactly these, so it holds nothing that it
// reaches by a computed name.

import traverse, { type NodePath } from "@babel/traverse";
import type { File } from "@babel/types";
import type { Globals } from "../protocol.ts";
import { inputOf, type WrittenValue } from "./inputs.ts";
import type { SourceNote } from "./notes.ts";
import { findMissingAwaits, globalCallee, type MissingAwait } from "./promises.ts";
import { staticKey } from "./syntax.ts";
import { callsOf, lineOf } from "./uses.ts";

/** An operation or function that the source names. */
export interface Named {
  /** The full name, such as `api.finance.getInvoice` or `functions.compareInvoice`. */
  name: string;
  line: number | undefined;
  /**
   * The `sourceId` that is written as a literal in the call's input. A built-in's call chooses its connection by it.
   */
  sourceId?: string | undefined;
  /** The input of each call that is made by this mention of the name. */
  inputs: WrittenValue[];
}

const isComplete = ([first = "", second, third]: string[], { builtIns }: Globals) =>
  third !== undefined ||
  first === "organizations" ||
  (second !== undefined && (first === "functions" || builtIns.includes(first) || /^list[A-Z]/.test(second)));

/** The sandbox's own functions that return a promise. */
const AWAITED_GLOBALS = /^(writes\.(outcome|get)|results\.get|files\.(text|base64|create))$/;

type Found = (Omit<Named, "inputs"> & { calls: NodePath[] }) | SourceNote;

function literalSourceId({ parent }: NodePath): string | undefined {
  const [input] = parent.type === "CallExpression" ? parent.arguments : [];
  for (const each of input?.type === "ObjectExpression" ? input.properties : [])
    if (each.type === "ObjectProperty" && staticKey(each.key, each.computed) === "sourceId")
      return staticKey(each.value, true);
  return undefined;
}

const completeName = (at: NodePath, parts: string[]): Found[] => [
  { name: parts.join("."), line: lineOf(at), sourceId: literalSourceId(at), calls: callsOf(at) },
];

function computedNameWarning(at: NodePath, parts: string[]): Found[] {
  const message = `The source does not show which member of ${parts.join(".")} is used here, so the function will not hold it. Write the full name.`;
  return [{ message, line: lineOf(at) }];
}

/** Follows a partial name into the variable or destructuring pattern that it is assigned to. */
function followBinding(target: NodePath, parts: string[], globals: Globals): Found[] {
  if (isComplete(parts, globals)) return completeName(target, parts);
  const binding = target.isIdentifier() ? target.scope.getBinding(target.node.name) : undefined;
  if (binding?.constant) return binding.referencePaths.flatMap((use) => followName(use, parts, globals));
  if (!target.isObjectPattern()) return computedNameWarning(target, parts);
  return target.get("properties").flatMap((property) => {
    const key = property.isObjectProperty() ? staticKey(property.node.key, property.node.computed) : undefined;
    return key !== undefined && property.isObjectProperty()
      ? followBinding(property.get("value"), [...parts, key], globals)
      : computedNameWarning(property, parts);
  });
}

/** Follows a partial name such as `api.finance` outwards through member accesses, until the name is complete. */
function followName(at: NodePath, parts: string[], globals: Globals): Found[] {
  const { parentPath: parent, parent: node } = at;
  if (isComplete(parts, globals)) return completeName(at, parts);
  if (!parent || node.type === "TSTypeQuery" || node.type === "TSQualifiedName") return [];
  if (node.type === "TSAsExpression" || node.type === "TSNonNullExpression") return followName(parent, parts, globals);
  if (parent.isVariableDeclarator()) return followBinding(parent.get("id"), parts, globals);
  const isMember = node.type === "MemberExpression" || node.type === "OptionalMemberExpression";
  const key = isMember && node.object === at.node ? staticKey(node.property, node.computed) : undefined;
  return key === undefined ? computedNameWarning(at, parts) : followName(parent, [...parts, key], globals);
}

/**
 * Returns the calls that a source names, warnings about computed names, errors for unsupported syntax, and the results
 * that it does not await.
 */
export function findCalls(
  file: File,
  globals: Globals,
): { named: Named[]; computed: SourceNote[]; refused: SourceNote[]; missingAwaits: MissingAwait[] } {
  const found: Found[] = [];
  const refused: SourceNote[] = [];
  const ofGlobals: { name: string; calls: NodePath[] }[] = [];
  const refuse = (message: string) => (at: NodePath) => void refused.push({ message, line: lineOf(at) });
  const noImport = refuse("There is no import here. Call another function as functions.name().");
  traverse(file, {
    ReferencedIdentifier(at) {
      const { name } = at.node;
      if (globals.names.includes(name) && !at.scope.getBinding(name)) found.push(...followName(at, [name], globals));
    },
    CallExpression(at) {
      const name = globalCallee(at) ?? "";
      if (AWAITED_GLOBALS.test(name)) ofGlobals.push({ name, calls: [at] });
    },
    ImportDeclaration: noImport,
    ImportExpression: noImport,
    TSEnumDeclaration: refuse("An enum cannot be used here. Use a union of strings."),
    TSParameterProperty: refuse("A parameter property cannot be used here. Assign the field in the constructor."),
  });
  const named = found.filter((each) => "name" in each);
  const promised = [...named, ...ofGlobals].flatMap(({ name, calls }) => calls.map((call) => ({ name, call })));
  const work = { steps: 0 };
  const nodes = new Set(promised.map(({ call }) => call.node));
  return {
    named: named.map(({ calls, ...rest }) => ({ ...rest, inputs: calls.map((call) => inputOf(call, work)) })),
    missingAwaits: promised.flatMap(({ name, call }) => findMissingAwaits(name, call, nodes)),
    computed: found.filter((each) => "message" in each),
    refused,
  };
}
