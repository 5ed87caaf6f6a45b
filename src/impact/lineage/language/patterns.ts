import type {
  ClassMethod,
  ClassProperty,
  MemberExpression,
  Node,
  ObjectMember,
  OptionalMemberExpression,
} from "@babel/types";
import { Unfollowable } from "../values/analysis.ts";
import { glance, ownNeeds, sizeOf } from "../values/data.ts";
import { itemOf, makeList } from "../values/lists.ts";
import { member, store, textOf } from "../values/members.ts";
import { make, spread } from "../values/objects.ts";
import { containersOf, DELETED, kindOf, numberAtom, only, plus, present, type Value } from "../values/value.ts";
import type { Scope } from "./scope.ts";

export function keyOf(
  node: ObjectMember | ClassMethod | ClassProperty | MemberExpression | OptionalMemberExpression,
  scope: Scope,
): Value {
  const key = "key" in node ? node.key : node.property;
  if (key.type === "PrivateName") return only(`#${key.id.name}`);
  return !node.computed && key.type === "Identifier" ? only(key.name) : scope.run.evaluate(key, scope);
}

/** The expression inside type assertions. */
export function bare(node: Node): Node {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
      return bare(node.expression);
    default:
      return node;
  }
}

/** Gives a value to a name, a member or a destructuring pattern. */
export function bind(target: Node, value: Value, scope: Scope, how: "let" | "var" | "assign"): void {
  const { a, evaluate } = scope.run;
  const node = bare(target);
  const step = (at: Node, key: Value | string) => {
    a.node = at;
    a.line = at.loc?.start.line ?? a.line;
    return member(a, value, key);
  };
  a.spend(1);

  switch (node.type) {
    case "Identifier": {
      const known = how === "let" ? undefined : scope.find(node.name);
      a.flow.set(how === "assign" && known ? known : scope.declare(node.name, how !== "let"), value);
      return;
    }
    case "MemberExpression": {
      const object = evaluate(node.object, scope);
      a.require(object.needs);
      store(a, object, keyOf(node, scope), value);
      return;
    }
    case "AssignmentPattern": {
      const given = [...value.atoms].every((atom) => !["nullish", "data", "scalar"].includes(kindOf(atom)));
      // A default stands in for undefined only, so a field that is null passes through.
      const branches = [() => plus(present(value), 0n, ownNeeds(a, value)), () => evaluate(node.right, scope)];
      bind(node.left, given ? value : a.flow.fork(glance(a, value), branches), scope, how);
      return;
    }
    case "ObjectPattern": {
      a.require(value.needs);
      const taken: string[] = [];
      for (const property of node.properties) {
        if (property.type === "RestElement") {
          const contents = { fields: new Map<string, Value>() };
          spread(a, contents, value);
          for (const name of taken) contents.fields.set(name, only(DELETED));
          bind(property.argument, only(make(a, "object", contents, a.context.at(property))), scope, how);
        } else {
          const key = keyOf(property, scope);
          const name = textOf(key);
          if (name !== undefined) taken.push(name);
          bind(property.value, step(property, key), scope, how);
        }
      }
      return;
    }
    case "ArrayPattern": {
      a.require(value.needs);
      const indexed = containersOf(value).every(({ kind }) => kind !== "set" && kind !== "map");
      for (const [index, element] of node.elements.entries()) {
        if (element?.type === "RestElement") {
          const rest = makeList(a, itemOf(a, value), sizeOf(a, value), undefined, a.context.at(element));
          bind(element.argument, rest, scope, how);
        } else if (element)
          bind(element, indexed ? step(element, only(numberAtom(index))) : itemOf(a, value), scope, how);
      }
      return;
    }
    default:
      throw new Unfollowable(`The analysis does not follow this syntax (${node.type}).`);
  }
}
