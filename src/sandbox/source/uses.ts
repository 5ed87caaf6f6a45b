// Finds where a value is used, through the variables and the type annotations that stand between.
import type { NodePath } from "@babel/traverse";
import { staticKey } from "./syntax.ts";

export const lineOf = ({ node }: NodePath): number | undefined => node.loc?.start.line;

/** Whether the node only gives a type to the expression inside it. */
export const isTypeWrapper = (at: NodePath) =>
  at.isTSAsExpression() || at.isTSSatisfiesExpression() || at.isTSNonNullExpression() || at.isTSTypeAssertion();

/** The key of the member that is read from this value, if it is written out, as `total` is in `invoice.total`. */
export function keyReadFrom({ node, parent }: NodePath): string | undefined {
  const isMember = parent.type === "MemberExpression" || parent.type === "OptionalMemberExpression";
  return isMember && parent.object === node ? staticKey(parent.property, parent.computed) : undefined;
}

/** The call in which this value is what is called, if there is one. */
const callOf = ({ key, parentPath }: NodePath): NodePath | undefined =>
  key === "callee" && (parentPath?.isCallExpression() || parentPath?.isOptionalCallExpression())
    ? parentPath
    : undefined;

/** The uses of the variable to which this value is given, if the variable never holds another. */
export function usesOfVariable({ key, parent, parentPath, scope }: NodePath): NodePath[] | undefined {
  const isAssigned = parent.type === "AssignmentExpression" && parent.operator === "=" && key === "right";
  const target = isAssigned ? parent.left : parent.type === "VariableDeclarator" && key === "init" && parent.id;
  const binding = target && target.type === "Identifier" ? scope.getBinding(target.name) : undefined;
  if (!binding) return undefined;
  const { node: declared } = binding.path;
  const others = binding.constantViolations.filter(({ node }) => node !== parentPath?.node);
  const hasOtherValue = isAssigned && (declared.type !== "VariableDeclarator" || Boolean(declared.init));
  return others.length > 0 || hasOtherValue ? undefined : binding.referencePaths;
}

/** The calls of an operation, given a place at which the source completes its name. */
export function callsOf(name: NodePath, seen = new Set<NodePath>()): NodePath[] {
  const { parentPath: parent } = name;
  if (!parent || seen.has(name)) return [];
  seen.add(name);
  const call = callOf(name);
  if (call) return [call];
  if (isTypeWrapper(parent) || keyReadFrom(name) === "page") return callsOf(parent, seen);
  const binding = name.isIdentifier() ? name.scope.getBinding(name.node.name) : undefined;
  const isDestructured = binding?.constant && binding.identifier === name.node;
  return (isDestructured ? binding.referencePaths : (usesOfVariable(name) ?? [])).flatMap((use) => callsOf(use, seen));
}
