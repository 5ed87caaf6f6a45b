// Operators, and what the outcome of a test reveals about which fields are present.
import type { BinaryExpression, Node, UnaryExpression } from "@babel/types";
import { hasKey } from "../library/objects.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { ReadSet } from "../recorder.ts";
import type { Analysis } from "../values/analysis.ts";
import { bareNeeds, ownNeeds, readAll, readDeep, readShallow } from "../values/data.ts";
import { NULLISH, NUMBER, PRIMITIVE, type Value } from "../values/domain.ts";
import { constantText, isNumber } from "../values/members.ts";
import {
  exactly,
  guardedIfFalse,
  guardedIfTrue,
  mayBe,
  nonNullish,
  primitive,
  soleAtom,
  withReads,
} from "../values/value.ts";
import type { Scope } from "./scope.ts";

type Branch = () => Value | undefined;

/** Interprets both branches of a test. A test that a field is present guards its branch against throwing. */
export function branch(analysis: Analysis, test: Value, ifTrue: Branch, ifFalse: Branch): Value {
  const guarding = (guarded: ReadSet, take: Branch) => () => {
    analysis.flow.guarded |= guarded;
    return take();
  };
  analysis.noteNullCheck(test);
  const branches = [guarding(guardedIfTrue(test), ifTrue), guarding(guardedIfFalse(test), ifFalse)];
  return analysis.flow.fork(readShallow(analysis, test), branches);
}

/** Interprets a short-circuit operator. `evaluate` evaluates the right operand. */
export function logical(analysis: Analysis, operator: "&&" | "||" | "??", left: Value, evaluate: () => Value): Value {
  let right = left;
  const second = () => {
    right = evaluate();
    return right;
  };
  if (operator === "&&") {
    const value = branch(analysis, left, second, () => exactly(PRIMITIVE, left.from, left.needs));
    const ifTrue = guardedIfTrue(left) | guardedIfTrue(right);
    return { ...value, ifTrue, ifFalse: guardedIfFalse(left) & guardedIfFalse(right) };
  }
  const test = operator === "??" ? withReads(left, 0n) : left;
  const value = branch(analysis, test, () => nonNullish(left), second);
  const fallsBackToFalsy = [...right.atoms].every((atom) => atom === "" || atom === NULLISH);
  const ifTrue = fallsBackToFalsy ? guardedIfTrue(left) : guardedIfTrue(left) & guardedIfTrue(right);
  return { ...value, ifTrue, ifFalse: guardedIfFalse(test) | guardedIfFalse(right) };
}

export function unary(analysis: Analysis, operator: UnaryExpression["operator"], value: Value): Value {
  if (operator === "!" || operator === "typeof") {
    analysis.noteNullCheck(value);
    const guarded =
      operator === "!" ? { ifTrue: guardedIfFalse(value), ifFalse: guardedIfTrue(value) } : { ifTrue: value.needs };
    return { ...primitive(readShallow(analysis, value)), ...guarded };
  }
  return operator === "void" ? exactly(NULLISH) : exactly(NUMBER, readDeep(analysis, value));
}

export function binary(node: BinaryExpression, scope: Scope): Value {
  const { analysis, evaluate } = scope.interpreter;
  const [left, right] = [evaluate(node.left, scope), evaluate(node.right, scope)];
  const { operator } = node;
  if (operator === "in") {
    analysis.requirePresent(right.needs);
    return hasKey(analysis, right, left);
  }
  if (!/^([!=]==?|[<>]=?|instanceof)$/.test(operator)) return arithmetic(analysis, operator, left, right);

  const ordered = /^[<>]/.test(operator)
    ? analysis.assumeNonNull(bareNeeds(analysis, left) | bareNeeds(analysis, right))
    : 0n;
  const result = primitive(readShallow(analysis, left) | readShallow(analysis, right) | ordered);
  if (!/^[!=]/.test(operator)) {
    // For `list.length < n`, an empty list passes the test, so it is the false branch that has an element.
    const emptyPasses = operator.startsWith("<") && isSize(node.left);
    return { ...result, [emptyPasses ? "ifFalse" : "ifTrue"]: guardedIfTrue(left) | guardedIfTrue(right) };
  }
  const [subject, subjectNode, other, otherNode] = isConstant(left)
    ? [right, node.right, left, node.left]
    : [left, node.left, right, node.right];
  if (!isConstant(other)) return result;
  const meansAbsent =
    other.atoms.has(NULLISH) ||
    constantText(other) === "undefined" ||
    (otherNode.type === "NumericLiteral" && otherNode.value === 0 && isSize(node.left));
  const isStrict = operator.length === 3;
  const isNull = otherNode.type === "NullLiteral";
  let guarded = guardedIfTrue(subject);
  if (!analysis.forNulls) guarded = isStrict && isNull ? 0n : guarded;
  // `typeof null` is "object", so comparing with "object" or "undefined" does not rule out null.
  else if (isTypeOf(subjectNode) && /^(object|undefined)$/.test(constantText(other) ?? "")) guarded = 0n;
  else if (other.atoms.has(NULLISH) && isStrict && !isNull) guarded &= ~ownNeeds(analysis, subject);
  else if (other.atoms.has(NULLISH)) analysis.noteNullCheck(subject);
  return { ...result, [meansAbsent === operator.startsWith("!") ? "ifTrue" : "ifFalse"]: guarded };
}

const isTypeOf = (node: Node) => node.type === "UnaryExpression" && node.operator === "typeof";

/** Reads the parts that a string or number is computed from. A null in any of them makes the result wrong. */
const readOperands = (analysis: Analysis, parts: Value[]) =>
  parts.reduce((reads, { needs }) => reads | analysis.assumeNonNull(needs), readAll(analysis, parts));

const isConstant = (value: Value) => value.from === 0n && !mayBe(value, "data");

const isSize = (node: Node) =>
  "property" in node && node.property.type === "Identifier" && node.property.name === "length";

export function arithmetic(analysis: Analysis, operator: string, left: Value, right: Value): Value {
  if (operator === "+" && !(isNumber(left) && isNumber(right))) return concatenate(analysis, [left, right]);
  return exactly(NUMBER, readOperands(analysis, [left, right]));
}

/** Interprets concatenation. A string made of constants stays a constant, since it may be used as a key. */
export function concatenate(analysis: Analysis, parts: Value[]): Value {
  const texts = parts
    .map(soleAtom)
    .map((atom) => (typeof atom === "object" && "index" in atom ? `${atom.index}` : atom));
  const text = texts.every((part) => typeof part === "string") ? texts.join("") : undefined;
  const atom = text !== undefined && text.length <= LINEAGE_LIMITS.keyLength ? text : PRIMITIVE;
  return exactly(atom, readOperands(analysis, parts));
}
