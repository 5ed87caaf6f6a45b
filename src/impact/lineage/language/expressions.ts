import type { AssignmentExpression, Node, ObjectExpression } from "@babel/types";
import { append } from "../library/lists.ts";
import { AnalysisAborted, unsupportedSyntax } from "../values/analysis.ts";
import { readDeep, readSize } from "../values/data.ts";
import { BOTTOM, DELETED, NULLISH, NUMBER, numberAtom, type Value } from "../values/domain.ts";
import { anyItem, makeList, makeTuple } from "../values/lists.ts";
import { getMember, setMember } from "../values/members.ts";
import { addProperty, allocate, makeObject, spread } from "../values/objects.ts";
import { allArguments, exactly, join, knownNotNull, mayBe, primitive, untracked, withReads } from "../values/value.ts";
import { evaluateArguments, evaluateChain, evaluateItems } from "./chains.ts";
import { arithmetic, binary, branch, concatenate, logical, unary } from "./conditions.ts";
import { closure, evaluateClass } from "./functions.ts";
import { bind, evaluateKey, isMember, unwrapTypes } from "./patterns.ts";
import type { Scope } from "./scope.ts";

/** Returns the abstract value of an expression, and records its reads and side effects. */
export function evaluate(node: Node, scope: Scope): Value {
  const { analysis } = scope.interpreter;
  if (!analysis.flow.reachable) return BOTTOM;
  const { node: outer, line } = analysis;
  analysis.spend(1);
  analysis.moveTo(node);
  const value = evaluateByType(unwrapTypes(node), scope);
  analysis.node = outer;
  analysis.line = line;
  // The value carries the current guards with it, because it may be stored and used where they no longer apply.
  return analysis.forNulls ? knownNotNull(value, analysis.flow.guarded) : value;
}

function evaluateByType(node: Node, scope: Scope): Value {
  const { analysis } = scope.interpreter;
  switch (node.type) {
    case "Identifier":
      if (node.name === "arguments") throw new AnalysisAborted("The analysis does not follow `arguments`.");
      if (node.name === "undefined") return scope.find(node.name)?.value ?? exactly(NULLISH);
      return scope.find(node.name)?.value ?? analysis.global([node.name]);
    case "ThisExpression":
      return scope.find("this")?.value ?? exactly(NULLISH);
    case "StringLiteral":
      return exactly(node.value);
    case "NumericLiteral":
      return exactly(numberAtom(node.value));
    case "NullLiteral":
      return exactly(NULLISH);
    case "BooleanLiteral":
      return primitive();
    case "BigIntLiteral":
    case "RegExpLiteral":
      return untracked();
    case "TemplateLiteral": {
      const parts = node.quasis.flatMap(({ value }, at) => {
        const inner = node.expressions[at];
        return [exactly(value.cooked ?? ""), ...(inner ? [evaluate(inner, scope)] : [])];
      });
      return concatenate(analysis, parts);
    }
    case "TaggedTemplateExpression":
      return analysis.invoke(evaluate(node.tag, scope), [
        untracked(),
        ...node.quasi.expressions.map((part) => evaluate(part, scope)),
      ]);
    case "ArrayExpression": {
      const items = evaluateItems(node.elements, scope);
      const site = analysis.context.at(node);
      return items.more
        ? makeList(analysis, join(allArguments(items)), items.size, 0n, site)
        : withReads(makeTuple(analysis, items, site), items.size);
    }
    case "ObjectExpression":
      return evaluateObject(node, scope);
    case "TSEnumDeclaration": {
      const fields = node.body.members.map(({ id, initializer }) => [
        id.type === "Identifier" ? id.name : id.value,
        initializer ? evaluate(initializer, scope) : exactly(NUMBER),
      ]);
      return makeObject(analysis, Object.fromEntries(fields));
    }
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return closure(node, scope);
    case "ClassExpression":
      return evaluateClass(node, scope);
    case "MemberExpression":
    case "OptionalMemberExpression":
    case "CallExpression":
    case "OptionalCallExpression":
      return evaluateChain(node, scope);
    case "NewExpression": {
      const callee = evaluate(node.callee, scope);
      const args = evaluateArguments(node, scope);
      analysis.node = node;
      if (!mayBe(callee, "callable")) return analysis.invoke(callee, args);
      const self = makeObject(analysis, {});
      return join([self, analysis.invoke(callee, args, self)]);
    }
    case "AwaitExpression":
      return evaluate(node.argument, scope);
    case "YieldExpression": {
      const value = node.argument ? evaluate(node.argument, scope) : exactly(NULLISH);
      let { exit } = scope;
      while (exit?.outer) exit = exit.outer;
      const [items, size] = node.delegate ? [anyItem(analysis, value), readSize(analysis, value)] : [value, 0n];
      append(analysis, exit?.yield ?? BOTTOM, items, size);
      return untracked();
    }
    case "SequenceExpression":
      return node.expressions.reduce((_, part) => evaluate(part, scope), BOTTOM);
    case "ConditionalExpression":
      return branch(
        analysis,
        evaluate(node.test, scope),
        () => evaluate(node.consequent, scope),
        () => evaluate(node.alternate, scope),
      );
    case "LogicalExpression":
      return logical(analysis, node.operator, evaluate(node.left, scope), () => evaluate(node.right, scope));
    case "BinaryExpression":
      return binary(node, scope);
    case "UnaryExpression": {
      const target = unwrapTypes(node.argument);
      if (node.operator !== "delete" || !isMember(target))
        return unary(analysis, node.operator, evaluate(target, scope));
      const owner = evaluate(target.object, scope);
      if (target.type === "MemberExpression") analysis.requirePresent(owner.needs);
      setMember(analysis, owner, evaluateKey(target, scope), exactly(DELETED));
      return untracked();
    }
    case "UpdateExpression": {
      const { get, set } = assignmentTarget(node.argument, scope);
      return set(exactly(NUMBER, readDeep(analysis, get())));
    }
    case "AssignmentExpression":
      return assign(node, scope);
    default:
      throw unsupportedSyntax(node);
  }
}

function evaluateObject(node: ObjectExpression, scope: Scope): Value {
  const { analysis } = scope.interpreter;
  const contents = { fields: new Map<string, Value>() };
  for (const property of node.properties) {
    if (property.type === "SpreadElement") spread(analysis, contents, evaluate(property.argument, scope));
    else {
      const key = evaluateKey(property, scope);
      const value = property.type === "ObjectMethod" ? closure(property, scope) : evaluate(property.value, scope);
      addProperty(analysis, contents, key, value);
    }
  }
  return exactly(allocate(analysis, "object", contents));
}

/** Evaluates the target of an assignment once, although it may be both read and written. */
function assignmentTarget(target: Node, scope: Scope) {
  const { analysis } = scope.interpreter;
  const node = unwrapTypes(target);
  const owner = node.type === "MemberExpression" && {
    object: evaluate(node.object, scope),
    key: evaluateKey(node, scope),
  };
  if (owner) analysis.requirePresent(owner.object.needs);
  return {
    get: () => (owner ? getMember(analysis, owner.object, owner.key) : evaluate(node, scope)),
    set(value: Value) {
      if (owner) setMember(analysis, owner.object, owner.key, value);
      else bind(node, value, scope, "assign");
      return value;
    },
  };
}

function assign({ operator, left, right }: AssignmentExpression, scope: Scope): Value {
  const { analysis } = scope.interpreter;
  const { get, set } = assignmentTarget(left, scope);
  const baseOperator = operator.slice(0, -1);
  if (baseOperator === "") return set(evaluate(right, scope));
  if (baseOperator === "&&" || baseOperator === "||" || baseOperator === "??")
    return logical(analysis, baseOperator, get(), () => set(evaluate(right, scope)));
  return set(arithmetic(analysis, baseOperator, get(), evaluate(right, scope)));
}
