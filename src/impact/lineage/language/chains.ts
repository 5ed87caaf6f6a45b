import type { CallExpression, NewExpression, Node, OptionalCallExpression } from "@babel/types";
import type { Reads } from "../ledger.ts";
import { callMethod } from "../library/invoke.ts";
import { sizeOf } from "../values/data.ts";
import { itemOf, tupleOf } from "../values/lists.ts";
import { member, textOf } from "../values/members.ts";
import { type Arguments, join, NOTHING, NULLISH, only, plus, present, type Value } from "../values/value.ts";
import { bare, keyOf } from "./patterns.ts";
import type { Scope } from "./scope.ts";

/** A part of `a?.b.c()`, with the needs that, unmet, skip the rest of the chain. */
interface Link {
  value: Value;
  skips: Reads;
}

/** Member accesses and calls. */
export function chain(node: Node, scope: Scope): Value {
  const { value, skips } = link(node, scope);
  if (skips === 0n) return value;
  return { ...plus(value, 0n, skips), ifTrue: (value.ifTrue ?? value.needs) | skips };
}

function link(node: Node, scope: Scope): Link {
  const { a, evaluate } = scope.run;
  const at = (spot: Node) => {
    a.node = node;
    a.line = spot.loc?.start.line ?? a.line;
  };
  const receiver = (object: Node, optional: boolean | null | undefined): Link => {
    const inner = bare(object);
    const continues = node.type.startsWith("Optional") && inner.type.startsWith("Optional");
    const { value, skips } = continues ? link(inner, scope) : { value: evaluate(inner, scope), skips: 0n };
    if (optional) a.checksForNull(value);
    else a.require(value.needs & ~skips);
    return { value: present(value), skips: optional ? skips | value.needs : skips };
  };
  const unlessSkipped = ({ skips }: Link, call: () => Value): Link => {
    if (skips === 0n) return { value: call(), skips };
    let value = NOTHING;
    const made = () => {
      a.flow.met |= skips;
      value = call();
      return NOTHING;
    };
    a.flow.fork(a.ledger.behind(skips), [made, () => NOTHING]);
    return { value: plus(value, a.ledger.behind(skips)), skips };
  };

  if (node.type === "MemberExpression" || node.type === "OptionalMemberExpression") {
    const { value, skips } = receiver(node.object, "optional" in node && node.optional);
    const key = keyOf(node, scope);
    at(node.property);
    return { value: member(a, value, node.computed ? key : (textOf(key) ?? key)), skips };
  }
  if (node.type !== "CallExpression" && node.type !== "OptionalCallExpression")
    return { value: evaluate(node, scope), skips: 0n };

  const callee = bare(node.callee);
  if (callee.type === "Super") return { value: only(NULLISH, join(argumentsOf(node, scope)).from), skips: 0n };
  if (callee.type !== "MemberExpression" && callee.type !== "OptionalMemberExpression") {
    const target = receiver(callee, "optional" in node && node.optional);
    return unlessSkipped(target, () => {
      const args = argumentsOf(node, scope);
      at(node);
      return a.invoke(target.value, args);
    });
  }

  if (!callee.computed && callee.property.type === "Identifier" && callee.property.name === "catch") {
    const recover = (error: Value) => {
      const [handler = NOTHING] = argumentsOf(node, scope);
      at(node);
      return a.invoke(handler, [error]);
    };
    return { value: a.attempt(() => evaluate(callee.object, scope), recover), skips: 0n };
  }

  const self = receiver(callee.object, "optional" in callee && callee.optional);
  return unlessSkipped(self, () => {
    const key = keyOf(callee, scope);
    const args = argumentsOf(node, scope);
    at(callee.property);
    return callMethod(a, self.value, key, args);
  });
}

export const argumentsOf = (node: CallExpression | OptionalCallExpression | NewExpression, scope: Scope) =>
  itemsOf(node.arguments, scope);

/** Arguments or list items. Past a spread of unknown length, positions are unknown too. */
export function itemsOf(nodes: (Node | null)[], scope: Scope): Arguments & { size: Reads } {
  const { a, evaluate } = scope.run;
  const items: Value[] = [];
  const more: Value[] = [];
  let size = 0n;
  for (const node of nodes) {
    if (node?.type !== "SpreadElement") {
      (more.length > 0 ? more : items).push(node ? evaluate(node, scope) : only(NULLISH));
      continue;
    }
    const list = evaluate(node.argument, scope);
    a.require(list.needs);
    a.node = node;
    const tuple = more.length === 0 && tupleOf(list);
    size |= sizeOf(a, list);
    if (tuple) items.push(...tuple);
    else more.push(plus(itemOf(a, list), sizeOf(a, list)));
  }
  return Object.assign(items, { size, more: more.length > 0 ? join(more) : undefined });
}
