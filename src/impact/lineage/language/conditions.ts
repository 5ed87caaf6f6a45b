import type { BinaryExpression, LogicalExpression, Node, UnaryExpression } from "@babel/types";
import { has } from "../library/objects.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { Analysis } from "../values/analysis.ts";
import { bareNeeds, consume, consumeAll, glance, ownNeeds } from "../values/data.ts";
import { isNumber, textOf } from "../values/members.ts";
import {
  kindOf,
  metIfFalse,
  metIfTrue,
  NULLISH,
  NUMBER,
  only,
  PRIMITIVE,
  plus,
  present,
  primitive,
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
  a.checksForNull(test);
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
    const value = branch(a, left, second, () => only(PRIMITIVE, left.from, left.needs));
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
  if (operator === "!" || operator === "typeof") {
    a.checksForNull(value);
    const met = operator === "!" ? { ifTrue: metIfFalse(value), ifFalse: metIfTrue(value) } : { ifTrue: value.needs };
    return { ...primitive(glance(a, value)), ...met };
  }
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

  const ordered = /^[<>]/.test(operator) ? a.relyOn(bareNeeds(a, left) | bareNeeds(a, right)) : 0n;
  const result = primitive(glance(a, left) | glance(a, right) | ordered);
  if (!/^[!=]/.test(operator)) {
    // An empty list has a length below anything, so there it is the failed test that shows an element.
    const emptyPasses = operator.startsWith("<") && isSize(node.left);
    return { ...result, [emptyPasses ? "ifFalse" : "ifTrue"]: metIfTrue(left) | metIfTrue(right) };
  }
  const [subject, subjectNode, other, otherNode] = isConstant(left)
    ? [right, node.right, left, node.left]
    : [left, node.left, right, node.right];
  if (!isConstant(other)) return result;
  const meansAbsent =
    other.atoms.has(NULLISH) ||
    textOf(other) === "undefined" ||
    (otherNode.type === "NumericLiteral" && otherNode.value === 0 && isSize(node.left));
  const isStrict = operator.length === 3;
  const isNull = otherNode.type === "NullLiteral";
  let met = metIfTrue(subject);
  if (!a.forNulls) met = isStrict && isNull ? 0n : met;
  // The type of null is "object", which is not "undefined" either.
  else if (isTypeOf(subjectNode) && /^(object|undefined)$/.test(textOf(other) ?? "")) met = 0n;
  else if (other.atoms.has(NULLISH) && isStrict && !isNull) met &= ~ownNeeds(a, subject);
  else if (other.atoms.has(NULLISH)) a.checksForNull(subject);
  return { ...result, [meansAbsent === operator.startsWith("!") ? "ifTrue" : "ifFalse"]: met };
}

const isTypeOf = (node: Node) => node.type === "UnaryExpression" && node.operator === "typeof";

/** The reads behind text or a number that is made of these parts. A null in any of them spoils it. */
const combine = (a: Analysis, parts: Value[]) =>
  parts.reduce((reads, { needs }) => reads | a.relyOn(needs), consumeAll(a, parts));

const isConstant = (value: Value) => value.from === 0n && [...value.atoms].every((atom) => kindOf(atom) !== "data");

const isSize = (node: Node) =>
  "property" in node && node.property.type === "Identifier" && node.property.name === "length";

export function arithmetic(a: Analysis, operator: string, left: Value, right: Value): Value {
  if (operator === "+" && !(isNumber(left) && isNumber(right))) return concatenate(a, [left, right]);
  return only(NUMBER, combine(a, [left, right]));
}

/** Text made of constants stays known, as it may be used for a key. */
export function concatenate(a: Analysis, parts: Value[]): Value {
  const texts = parts
    .map(soleAtom)
    .map((atom) => (typeof atom === "object" && "index" in atom ? `${atom.index}` : atom));
  const text = texts.every((part) => typeof part === "string") ? texts.join("") : undefined;
  return only(text !== undefined && text.length <= LINEAGE_LIMITS.keyLength ? text : PRIMITIVE, combine(a, parts));
}
