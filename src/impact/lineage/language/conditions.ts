import type { BinaryExpression, LogicalExpression, Node, UnaryExpression } from "@babel/types";
import { has } from "../library/objects.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { Analysis } from "../values/analysis.ts";
import { consume, consumeAll, glance } from "../values/data.ts";
import { isNumber, textOf } from "../values/members.ts";
import {
  kindOf,
  metIfFalse,
  metIfTrue,
  NULLISH,
  NUMBER,
  only,
  plus,
  present,
  SCALAR,
  scalar,
  soleAtom,
  type Value,
} from "../values/value.ts";
import type { Scope } from "./scope.ts";

type Branch = () => Value | undefined;

/** Follows both ways out of a test. A test that a field is there guards what it controls from throwing. */
export function branch(a: Analysis, test: Value, ifTrue: Branch, ifFalse: Branch): Value {
  const knowing = (met: bigint, take: Branch) => () => {
    a.flow.met |= met;
    return take();
  };
  return a.flow.fork(glance(a, test), [knowing(metIfTrue(test), ifTrue), knowing(metIfFalse(test), ifFalse)]);
}

export function logical(
  a: Analysis,
  operator: LogicalExpression["operator"],
  left: Value,
  evaluate: () => Value,
): Value {
  let right = left;
  const second = () => {
    right = evaluate();
    return right;
  };
  if (operator === "&&") {
    const value = branch(a, left, second, () => only(SCALAR, left.from, left.needs));
    return { ...value, ifTrue: metIfTrue(left) | metIfTrue(right), ifFalse: metIfFalse(left) & metIfFalse(right) };
  }
  const test = operator === "??" ? plus(left, 0n) : left;
  const value = branch(a, test, () => present(left), second);
  const fallsBackToFalsy = [...right.atoms].every((atom) => atom === "" || atom === NULLISH);
  return {
    ...value,
    ifTrue: fallsBackToFalsy ? metIfTrue(left) : metIfTrue(left) & metIfTrue(right),
    ifFalse: metIfFalse(test) | metIfFalse(right),
  };
}

export function unary(a: Analysis, operator: UnaryExpression["operator"], value: Value): Value {
  if (operator === "!") return { ...scalar(glance(a, value)), ifTrue: metIfFalse(value), ifFalse: metIfTrue(value) };
  if (operator === "typeof") return { ...scalar(glance(a, value)), ifTrue: value.needs };
  return operator === "void" ? only(NULLISH) : only(NUMBER, consume(a, value));
}

export function binary(node: BinaryExpression, scope: Scope): Value {
  const { a, evaluate } = scope.run;
  const [left, right] = [evaluate(node.left, scope), evaluate(node.right, scope)];
  const { operator } = node;
  if (operator === "in") {
    a.require(right.needs);
    return has(a, right, left);
  }
  if (!/^([!=]==?|[<>]=?|instanceof)$/.test(operator)) return arithmetic(a, operator, left, right);

  const result = scalar(glance(a, left) | glance(a, right));
  if (!/^[!=]/.test(operator)) {
    // An empty list has a length below anything, so there it is the failed test that shows an element.
    const emptyPasses = operator.startsWith("<") && isSize(node.left);
    return { ...result, [emptyPasses ? "ifFalse" : "ifTrue"]: metIfTrue(left) | metIfTrue(right) };
  }
  const [subject, other, otherNode] = isConstant(left) ? [right, left, node.left] : [left, right, node.right];
  if (!isConstant(other) || (otherNode.type === "NullLiteral" && operator.length === 3)) return result;
  const meansAbsent =
    other.atoms.has(NULLISH) ||
    textOf(other) === "undefined" ||
    (otherNode.type === "NumericLiteral" && otherNode.value === 0 && isSize(node.left));
  return { ...result, [meansAbsent === operator.startsWith("!") ? "ifTrue" : "ifFalse"]: metIfTrue(subject) };
}

const isConstant = (value: Value) => value.from === 0n && [...value.atoms].every((atom) => kindOf(atom) !== "data");

const isSize = (node: Node) =>
  "property" in node && node.property.type === "Identifier" && node.property.name === "length";

export function arithmetic(a: Analysis, operator: string, left: Value, right: Value): Value {
  if (operator === "+" && !(isNumber(left) && isNumber(right))) return concatenate(a, [left, right]);
  return only(NUMBER, consumeAll(a, [left, right]));
}

/** Text made of constants stays known, as it may be used for a key. */
export function concatenate(a: Analysis, parts: Value[]): Value {
  const texts = parts
    .map(soleAtom)
    .map((atom) => (typeof atom === "object" && "index" in atom ? `${atom.index}` : atom));
  const text = texts.every((part) => typeof part === "string") ? texts.join("") : undefined;
  return only(text !== undefined && text.length <= LINEAGE_LIMITS.keyLength ? text : SCALAR, consumeAll(a, parts));
}
