import type { Method, Node, Property } from "@babel/types";
import { unsupportedSyntax } from "../values/analysis.ts";
import { ownNeeds, readShallow } from "../values/data.ts";
import { DELETED, numberAtom, type Value } from "../values/domain.ts";
import { anyItem, copyList } from "../values/lists.ts";
import { constantText, getMember, setMember } from "../values/members.ts";
import { allocate, spread } from "../values/objects.ts";
import { containersOf, exactly, kindOf, nonNullish, withReads } from "../values/value.ts";
import type { Scope } from "./scope.ts";

type Member = Extract<Node, { type: "MemberExpression" | "OptionalMemberExpression" }>;

export const isMember = (node: Node) => node.type === "MemberExpression" || node.type === "OptionalMemberExpression";

/** Evaluates the key of a property or of a member access. */
export function evaluateKey(node: Method | Property | Member, scope: Scope): Value {
  const key = "key" in node ? node.key : node.property;
  if (key.type === "PrivateName") return exactly(`#${key.id.name}`);
  const isComputed = "computed" in node && node.computed;
  return !isComputed && key.type === "Identifier" ? exactly(key.name) : scope.interpreter.evaluate(key, scope);
}

/** Returns the expression inside any type assertions. */
export function unwrapTypes(node: Node): Node {
  switch (node.type) {
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
    case "TSInstantiationExpression":
      return unwrapTypes(node.expression);
    default:
      return node;
  }
}

/** Assigns a value to a variable, a member or a destructuring pattern. */
export function bind(target: Node, value: Value, scope: Scope, how: "let" | "var" | "assign"): void {
  const { analysis, evaluate } = scope.interpreter;
  const node = unwrapTypes(target);
  const readMember = (at: Node, key: Value | string) => {
    analysis.moveTo(at);
    return getMember(analysis, value, key);
  };
  analysis.spend(1);

  switch (node.type) {
    case "Identifier": {
      const known = how === "let" ? undefined : scope.find(node.name);
      analysis.flow.set(how === "assign" && known ? known : scope.declare(node.name, how !== "let"), value);
      return;
    }
    case "MemberExpression": {
      const object = evaluate(node.object, scope);
      analysis.requirePresent(object.needs);
      setMember(analysis, object, evaluateKey(node, scope), value);
      return;
    }
    case "AssignmentPattern": {
      const isDefined = [...value.atoms].every((atom) => !["nullish", "data", "scalar"].includes(kindOf(atom)));
      // A default replaces only undefined, so a field that is null passes through.
      const keepValue = () => withReads(nonNullish(value), 0n, ownNeeds(analysis, value));
      const branches = [keepValue, () => evaluate(node.right, scope)];
      bind(node.left, isDefined ? value : analysis.flow.fork(readShallow(analysis, value), branches), scope, how);
      return;
    }
    case "ObjectPattern": {
      analysis.requirePresent(value.needs);
      const taken: string[] = [];
      for (const property of node.properties) {
        if (property.type === "RestElement") {
          const contents = { fields: new Map<string, Value>() };
          spread(analysis, contents, value);
          for (const name of taken) contents.fields.set(name, exactly(DELETED));
          const rest = allocate(analysis, "object", contents, analysis.context.at(property));
          bind(property.argument, exactly(rest), scope, how);
        } else {
          const key = evaluateKey(property, scope);
          const name = constantText(key);
          if (name !== undefined) taken.push(name);
          bind(property.value, readMember(property, key), scope, how);
        }
      }
      return;
    }
    case "ArrayPattern": {
      analysis.requirePresent(value.needs);
      const indexed = containersOf(value).every(({ kind }) => kind !== "set" && kind !== "map");
      for (const [index, element] of node.elements.entries()) {
        if (element?.type === "RestElement") {
          bind(element.argument, copyList(analysis, value, undefined, analysis.context.at(element)), scope, how);
        } else if (element) {
          const item = indexed ? readMember(element, exactly(numberAtom(index))) : anyItem(analysis, value);
          bind(element, item, scope, how);
        }
      }
      return;
    }
    default:
      throw unsupportedSyntax(node);
  }
}
