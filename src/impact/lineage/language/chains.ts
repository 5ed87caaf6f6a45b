import type { CallExpression, NewExpression, Node, OptionalCallExpression } from "@babel/types";
import { callMethod } from "../library/invoke.ts";
import type { ReadSet } from "../recorder.ts";
import { readSize } from "../values/data.ts";
import { type Arguments, BOTTOM, NULLISH, type Value } from "../values/domain.ts";
import { anyItem, tupleItems } from "../values/lists.ts";
import { constantText, getMember } from "../values/members.ts";
import { exactly, join, nonNullish, withReads } from "../values/value.ts";
import { evaluateKey, isMember, unwrapTypes } from "./patterns.ts";
import type { Scope } from "./scope.ts";

/** One part of a chain such as `a?.b.c()`. If a field in `skips` is missing, the rest of the chain is skipped. */
interface ChainPart {
  value: Value;
  skips: ReadSet;
}

/** Evaluates a chain of member accesses and calls. */
export function evaluateChain(node: Node, scope: Scope): Value {
  const { value, skips } = evaluatePart(node, scope);
  if (skips === 0n) return value;
  return { ...withReads(value, 0n, skips), ifTrue: (value.ifTrue ?? value.needs) | skips };
}

function evaluatePart(node: Node, scope: Scope): ChainPart {
  const { analysis, evaluate } = scope.interpreter;
  const receiver = (object: Node, optional: boolean | null | undefined): ChainPart => {
    const inner = unwrapTypes(object);
    const continues = node.type.startsWith("Optional") && inner.type.startsWith("Optional");
    const { value, skips } = continues ? evaluatePart(inner, scope) : { value: evaluate(inner, scope), skips: 0n };
    if (optional) analysis.noteNullCheck(value);
    else analysis.requirePresent(value.needs & ~skips);
    return { value: nonNullish(value), skips: optional ? skips | value.needs : skips };
  };
  const unlessSkipped = ({ skips }: ChainPart, call: () => Value): ChainPart => {
    if (skips === 0n) return { value: call(), skips };
    let value = BOTTOM;
    const whenPresent = () => {
      analysis.flow.guarded |= skips;
      value = call();
      return BOTTOM;
    };
    analysis.flow.fork(analysis.recorder.behind(skips), [whenPresent, () => BOTTOM]);
    return { value: withReads(value, analysis.recorder.behind(skips)), skips };
  };

  if (isMember(node)) {
    const { value, skips } = receiver(node.object, "optional" in node && node.optional);
    const key = evaluateKey(node, scope);
    analysis.moveTo(node, node.property);
    return { value: getMember(analysis, value, node.computed ? key : (constantText(key) ?? key)), skips };
  }
  if (node.type !== "CallExpression" && node.type !== "OptionalCallExpression")
    return { value: evaluate(node, scope), skips: 0n };

  const callee = unwrapTypes(node.callee);
  if (callee.type === "Super") return { value: exactly(NULLISH, join(evaluateArguments(node, scope)).from), skips: 0n };
  if (!isMember(callee)) {
    const target = receiver(callee, "optional" in node && node.optional);
    return unlessSkipped(target, () => {
      const args = evaluateArguments(node, scope);
      analysis.moveTo(node);
      return analysis.invoke(target.value, args);
    });
  }

  if (!callee.computed && callee.property.type === "Identifier" && callee.property.name === "catch") {
    const recover = (error: Value) => {
      const [handler = BOTTOM] = evaluateArguments(node, scope);
      analysis.moveTo(node);
      return analysis.invoke(handler, [error]);
    };
    return { value: analysis.tryCatch(() => evaluate(callee.object, scope), recover), skips: 0n };
  }

  const self = receiver(callee.object, "optional" in callee && callee.optional);
  return unlessSkipped(self, () => {
    const key = evaluateKey(callee, scope);
    const args = evaluateArguments(node, scope);
    analysis.moveTo(node, callee.property);
    return callMethod(analysis, self.value, key, args);
  });
}

export const evaluateArguments = (node: CallExpression | OptionalCallExpression | NewExpression, scope: Scope) =>
  evaluateItems(node.arguments, scope);

/** Evaluates arguments or list items. After a spread of unknown length, positions are unknown too. */
export function evaluateItems(nodes: (Node | null)[], scope: Scope): Arguments & { size: ReadSet } {
  const { analysis, evaluate } = scope.interpreter;
  const items: Value[] = [];
  const more: Value[] = [];
  let size = 0n;
  for (const node of nodes) {
    if (node?.type !== "SpreadElement") {
      (more.length > 0 ? more : items).push(node ? evaluate(node, scope) : exactly(NULLISH));
      continue;
    }
    const list = evaluate(node.argument, scope);
    analysis.requirePresent(list.needs);
    analysis.node = node;
    const tuple = more.length === 0 && tupleItems(list);
    size |= readSize(analysis, list);
    if (tuple) items.push(...tuple);
    else more.push(withReads(anyItem(analysis, list), readSize(analysis, list)));
  }
  return Object.assign(items, { size, more: more.length > 0 ? join(more) : undefined });
}
