// Finds the calls whose promise the source uses as if it were the result. A promise that goes anywhere else, such as to a
// function of the source's own, may be awaited there, and is not reported.
import type { NodePath } from "@babel/traverse";
import type { Node } from "@babel/types";
import type { SourceNote } from "./notes.ts";
import { staticKey } from "./syntax.ts";
import { isTypeWrapper, keyReadFrom, lineOf, usesOfVariable } from "./uses.ts";

export interface MissingAwait extends SourceNote {
  /** False if the source may be right, as where the value is a promise only in some cases. */
  isCertain: boolean;
}

/** What is being followed: a call's promise, or an object or list that has it inside. */
interface Followed {
  at: NodePath;
  isInside: boolean;
  isCertain: boolean;
}

const PROMISE_MEMBERS = ["then", "catch", "finally", "constructor"];
const IDENTITY_OPERATORS = ["===", "!==", "==", "!=", "instanceof", "in"];
/** Global functions that read their argument at once. */
const READERS =
  /^(JSON\.stringify|Object\.(keys|values|entries)|Array\.from|Number|String|parse(Int|Float)|Math\.\w+|writes\.ref)$/;

/** The name of the global function that a call calls, such as `JSON.stringify`. */
export function globalCallee({ node, scope }: NodePath): string | undefined {
  if (node.type !== "CallExpression") return undefined;
  const { callee } = node;
  const root = callee.type === "MemberExpression" ? callee.object : callee;
  if (root.type !== "Identifier" || scope.getBinding(root.name)) return undefined;
  return callee.type === "MemberExpression" ? `${root.name}.${staticKey(callee.property, callee.computed)}` : root.name;
}

/** The function that returns this value, if one does. */
function returningFunction(at: NodePath): NodePath | undefined {
  if (at.parent.type === "ReturnStatement") return at.getFunctionParent() ?? undefined;
  return at.key === "body" && at.parentPath?.isArrowFunctionExpression() ? at.parentPath : undefined;
}

/** Whether this is the default export, and nothing else in the source calls it. */
function isEntry(at: NodePath): boolean {
  const isExport = ({ type }: Node) => type === "ExportDefaultDeclaration";
  const name = at.isFunctionDeclaration() ? at.node.id?.name : undefined;
  const uses = (name ? at.parentPath?.scope.getBinding(name)?.referencePaths : usesOfVariable(at)) ?? [];
  return (
    (isExport(at.parent) || uses.length > 0) && uses.every(({ node, parent }) => isExport(node) || isExport(parent))
  );
}

const isAssignedTo = (member: NodePath | null) =>
  member?.key === "left" && member.parent.type === "AssignmentExpression";

/** Says how the source takes a promise for its result at this place, if it does. */
function misuseOfPromise(at: NodePath): string | undefined {
  const { parent, parentPath, key } = at;
  const field = keyReadFrom(at);
  if (field !== undefined) return PROMISE_MEMBERS.includes(field) ? undefined : `reads ${field} from`;
  if (parent.type === "MemberExpression" && key === "object")
    return parent.property.type === "NumericLiteral" ? "reads an item from" : undefined;
  const target =
    parent.type === "VariableDeclarator" ? parent.id : parent.type === "AssignmentExpression" && parent.left;
  if (target && (target.type === "ObjectPattern" || target.type === "ArrayPattern")) return "destructures";
  if (parentPath?.isForXStatement() && key === "right") return "loops over";
  if (parent.type === "SpreadElement") return "spreads";
  if (parent.type === "TemplateLiteral" && parentPath?.key !== "quasi") return "makes a text of";
  if (parent.type === "BinaryExpression" && !IDENTITY_OPERATORS.includes(parent.operator)) return "computes with";
  return undefined;
}

/** `calls` are all the source's calls that leave the sandbox, whose input is encoded at once. */
export function findMissingAwaits(name: string, call: NodePath, calls: Set<Node>): MissingAwait[] {
  function misuse({ at, isInside }: Followed): string | undefined {
    const callee = at.listKey === "arguments" && at.key === 0 ? at.parentPath : undefined;
    if (callee && calls.has(callee.node)) return "passes on";
    const reader = (callee && globalCallee(callee)) ?? "";
    if (isInside ? reader === "JSON.stringify" : READERS.test(reader)) return `gives ${reader}`;
    if (!isInside) return misuseOfPromise(at);
    const returning = returningFunction(at);
    return returning && isEntry(returning) ? "returns an object or a list that holds" : undefined;
  }

  /** The places to which the value goes on. */
  function onwards(followed: Followed): Followed[] {
    const { at, isInside } = followed;
    const { parent, parentPath, key } = at;
    if (!parentPath) return [];
    if (isTypeWrapper(parentPath)) return [{ ...followed, at: parentPath }];
    if (
      (parent.type === "ConditionalExpression" && key !== "test") ||
      (parent.type === "LogicalExpression" && key === "right")
    )
      return [{ ...followed, at: parentPath, isCertain: false }];
    const holder = parent.type === "ObjectProperty" && key === "value" ? parentPath.parentPath : parentPath;
    if (holder?.isObjectExpression() || holder?.isArrayExpression())
      return [{ ...followed, at: holder, isInside: true }];
    const mapping = returningFunction(at)?.parentPath;
    const [method] = mapping?.isCallExpression() ? [mapping.node.callee] : [];
    if (mapping && method?.type === "MemberExpression" && staticKey(method.property, method.computed) === "map")
      return [{ at: mapping, isInside: true, isCertain: false }];

    const uses = (usesOfVariable(at) ?? []).map((use) => ({ ...followed, at: use }));
    // Through any other use, the promise inside an object may have been replaced by its result.
    const mayHaveChanged = isInside
      ? uses.some((use) => !misuse(use))
      : uses.some((use) => isAssignedTo(use.at.parentPath));
    return mayHaveChanged ? [] : uses;
  }

  const queue = new Map<Node, Followed>([[call.node, { at: call, isInside: false, isCertain: true }]]);
  for (const followed of queue.values()) {
    const what = misuse(followed);
    const usedAt = lineOf(followed.at);
    if (what) {
      const where = usedAt === lineOf(call) ? "The code" : `Line ${usedAt}`;
      const remedy = followed.isInside
        ? "Put await before the call, or await a list of calls with Promise.all."
        : "Put await before the call.";
      const message = `${name} is not awaited. ${where} ${what} its promise, which is not its result. ${remedy}`;
      return [{ message, line: lineOf(call), isCertain: followed.isCertain }];
    }
    for (const next of onwards(followed)) if (!queue.has(next.at.node)) queue.set(next.at.node, next);
  }
  return [];
}
