import type { AssignmentExpression, Node, ObjectExpression } from "@babel/types";
import { append } from "../library/lists.ts";
import { Unfollowable } from "../values/analysis.ts";
import { consume, sizeOf } from "../values/data.ts";
import { itemOf, makeList, makeTuple } from "../values/lists.ts";
import { member, store } from "../values/members.ts";
import { make, makeObject, put, spread } from "../values/objects.ts";
import {
  allOf,
  DELETED,
  join,
  kindOf,
  knownNotNull,
  NOTHING,
  NULLISH,
  NUMBER,
  numberAtom,
  only,
  plus,
  primitive,
  scalar,
  type Value,
} from "../values/value.ts";
import { argumentsOf, chain, itemsOf } from "./chains.ts";
import { arithmetic, binary, branch, concatenate, logical, unary } from "./conditions.ts";
import { classOf, closure } from "./functions.ts";
import { bare, bind, keyOf } from "./patterns.ts";
import type { Scope } from "./scope.ts";

export function evaluate(node: Node, scope: Scope): Value {
  const { a } = scope.run;
  if (!a.flow.live) return NOTHING;
  const { node: outer, line } = a;
  a.spend(1);
  a.node = node;
  a.line = node.loc?.start.line ?? line;
  const value = expression(bare(node), scope);
  a.node = outer;
  a.line = line;
  // The value may be stored, and used where the checks that led here are no longer in view.
  return a.forNulls ? knownNotNull(value, a.flow.met) : value;
}

function expression(node: Node, scope: Scope): Value {
  const { a } = scope.run;
  switch (node.type) {
    case "Identifier":
      if (node.name === "arguments") throw new Unfollowable("The analysis does not follow `arguments`.");
      return scope.find(node.name)?.value ?? (node.name === "undefined" ? only(NULLISH) : a.global([node.name]));
    case "ThisExpression":
      return scope.find("this")?.value ?? only(NULLISH);
    case "StringLiteral":
      return only(node.value);
    case "NumericLiteral":
      return only(numberAtom(node.value));
    case "NullLiteral":
      return only(NULLISH);
    case "BooleanLiteral":
      return primitive();
    case "BigIntLiteral":
    case "RegExpLiteral":
      return scalar();
    case "TemplateLiteral": {
      const parts = node.quasis.flatMap(({ value }, at) => {
        const inner = node.expressions[at];
        return [only(value.cooked ?? ""), ...(inner ? [evaluate(inner, scope)] : [])];
      });
      return concatenate(a, parts);
    }
    case "TaggedTemplateExpression":
      return a.invoke(evaluate(node.tag, scope), [
        scalar(),
        ...node.quasi.expressions.map((part) => evaluate(part, scope)),
      ]);
    case "ArrayExpression": {
      const items = itemsOf(node.elements, scope);
      const site = a.context.at(node);
      return items.more
        ? makeList(a, join(allOf(items)), items.size, 0n, site)
        : plus(makeTuple(a, items, site), items.size);
    }
    case "ObjectExpression":
      return object(node, scope);
    case "TSEnumDeclaration": {
      const fields = node.body.members.map(({ id, initializer }) => [
        id.type === "Identifier" ? id.name : id.value,
        initializer ? evaluate(initializer, scope) : only(NUMBER),
      ]);
      return makeObject(a, Object.fromEntries(fields));
    }
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression":
      return closure(node, scope);
    case "ClassExpression":
      return classOf(node, scope);
    case "MemberExpression":
    case "OptionalMemberExpression":
    case "CallExpression":
    case "OptionalCallExpression":
      return chain(node, scope);
    case "NewExpression": {
      const callee = evaluate(node.callee, scope);
      const args = argumentsOf(node, scope);
      a.node = node;
      if ([...callee.atoms].every((atom) => kindOf(atom) !== "callable")) return a.invoke(callee, args);
      const self = makeObject(a, {});
      return join([self, a.invoke(callee, args, self)]);
    }
    case "AwaitExpression":
      return evaluate(node.argument, scope);
    case "YieldExpression": {
      const value = node.argument ? evaluate(node.argument, scope) : only(NULLISH);
      let { exit } = scope;
      while (exit?.outer) exit = exit.outer;
      append(
        a,
        exit?.yield ?? NOTHING,
        node.delegate ? itemOf(a, value) : value,
        node.delegate ? sizeOf(a, value) : 0n,
      );
      return scalar();
    }
    case "SequenceExpression":
      return node.expressions.reduce((_, part) => evaluate(part, scope), NOTHING);
    case "ConditionalExpression":
      return branch(
        a,
        evaluate(node.test, scope),
        () => evaluate(node.consequent, scope),
        () => evaluate(node.alternate, scope),
      );
    case "LogicalExpression":
      return logical(a, node.operator, evaluate(node.left, scope), () => evaluate(node.right, scope));
    case "BinaryExpression":
      return binary(node, scope);
    case "UnaryExpression": {
      const target = bare(node.argument);
      if (
        node.operator !== "delete" ||
        (target.type !== "MemberExpression" && target.type !== "OptionalMemberExpression")
      )
        return unary(a, node.operator, evaluate(target, scope));
      const owner = evaluate(target.object, scope);
      if (target.type === "MemberExpression") a.require(owner.needs);
      store(a, owner, keyOf(target, scope), only(DELETED));
      return scalar();
    }
    case "UpdateExpression": {
      const { get, set } = reference(node.argument, scope);
      return set(only(NUMBER, consume(a, get())));
    }
    case "AssignmentExpression":
      return assign(node, scope);
    default:
      throw new Unfollowable(`The analysis does not follow this syntax (${node.type}).`);
  }
}

function object(node: ObjectExpression, scope: Scope): Value {
  const { a } = scope.run;
  const contents = { fields: new Map<string, Value>() };
  for (const property of node.properties) {
    if (property.type === "SpreadElement") spread(a, contents, evaluate(property.argument, scope));
    else {
      const key = keyOf(property, scope);
      put(
        a,
        contents,
        key,
        property.type === "ObjectMethod" ? closure(property, scope) : evaluate(property.value, scope),
      );
    }
  }
  return only(make(a, "object", contents));
}

/** The left of an assignment, evaluated once though it is both read and written. */
function reference(target: Node, scope: Scope) {
  const { a } = scope.run;
  const node = bare(target);
  const owner = node.type === "MemberExpression" && { object: evaluate(node.object, scope), key: keyOf(node, scope) };
  if (owner) a.require(owner.object.needs);
  return {
    get: () => (owner ? member(a, owner.object, owner.key) : evaluate(node, scope)),
    set(value: Value) {
      if (owner) store(a, owner.object, owner.key, value);
      else bind(node, value, scope, "assign");
      return value;
    },
  };
}

function assign({ operator, left, right }: AssignmentExpression, scope: Scope): Value {
  const { a } = scope.run;
  const { get, set } = reference(left, scope);
  const plain = operator.slice(0, -1);
  if (plain === "") return set(evaluate(right, scope));
  if (plain === "&&" || plain === "||" || plain === "??")
    return logical(a, plain, get(), () => set(evaluate(right, scope)));
  return set(arithmetic(a, plain, get(), evaluate(right, scope)));
}
