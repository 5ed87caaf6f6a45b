import type { Class, Function as FunctionNode } from "@babel/types";
import type { Reads } from "../ledger.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import { type Analysis, type Site, Unfollowable } from "../values/analysis.ts";
import { makeList, makeTuple } from "../values/lists.ts";
import { store } from "../values/members.ts";
import type { Arguments, Callable, Value } from "../values/value.ts";
import { allOf, argumentAt, covers, join, kindOf, NOTHING, NULLISH, only, plus, scalar } from "../values/value.ts";
import { bind, keyOf } from "./patterns.ts";
import type { Scope } from "./scope.ts";

/** A call that is running. When the function comes round to the same call again, that one is folded into this. */
interface Running {
  callable: Callable;
  node: unknown;
  args: Arguments;
  result: Value;
  control: Reads;
  recursive: boolean;
  grew: boolean;
}

const stacks = new WeakMap<Analysis, Running[]>();

/** One callable for each site, so that a loop makes no new ones. It sees the scope in which it was last made. */
function callableAt(site: Site, call: Callable["call"]): Callable {
  site.callable = Object.assign(site.callable ?? { kind: "callable" as const }, { call });
  return site.callable;
}

/** A helper is followed anew for each call, so what one caller passes never reaches another. */
export function closure(node: FunctionNode, scope: Scope): Value {
  const { a } = scope.run;
  if ("kind" in node && (node.kind === "get" || node.kind === "set"))
    throw new Unfollowable("The analysis does not follow getters and setters.");
  const stack = stacks.get(a) ?? [];
  stacks.set(a, stack);

  const callable: Callable = callableAt(a.context.at(node), (args, self) => {
    const outer = stack.find((call) => call.callable === callable && call.node === a.node);
    if (outer) return fold(a, outer, args);
    if (stack.length >= LINEAGE_LIMITS.helperDepth)
      throw new Unfollowable("Helpers call each other too deeply to follow.");
    const site = a.site.at(callable);
    const call = { callable, node: a.node, args, result: NOTHING, control: 0n, recursive: false, grew: false };
    const once = () => a.within(site, () => runBody(node, scope, only(callable), call.args, self));
    stack.push(call);
    const first = once();
    const result = call.recursive ? settle(a, call, first, once) : first;
    stack.pop();
    return result;
  });
  return only(callable);
}

function fold(a: Analysis, call: Running, args: Arguments): Value {
  const length = Math.max(args.length, call.args.length);
  const wider: Arguments = Array.from({ length }, (_, at) => join([argumentAt(call.args, at), argumentAt(args, at)]));
  if (args.more || call.args.more) wider.more = join([args.more ?? NOTHING, call.args.more ?? NOTHING]);
  call.grew ||= allOf(wider).some((value, at) => !covers(argumentAt(call.args, at), value));
  call.grew ||= (a.flow.control & ~call.control) !== 0n;
  call.args = wider;
  call.control |= a.flow.control;
  call.recursive = true;
  return plus(call.result, 0n);
}

/** Runs a recursive helper again until its arguments, its result and what it changes stop growing. */
function settle(a: Analysis, call: Running, first: Value, once: () => Value): Value {
  const { flow } = a;
  call.result = first;
  flow.block((end) =>
    flow.repeat(() => {
      call.grew = false;
      flow.fork(call.control, [() => flow.jump(end), () => NOTHING]);
      const result = once();
      call.grew ||= !covers(call.result, result);
      call.result = join([call.result, result]);
      return call.grew;
    }),
  );
  return plus(call.result, 0n);
}

function runBody(node: FunctionNode, outer: Scope, itself: Value, args: Arguments, self?: Value): Value {
  const { a, evaluate, execute } = outer.run;
  a.spend(4);
  const yielded = node.generator ? makeList(a, NOTHING, 0n, undefined, a.context) : undefined;
  const returned = a.flow.block((end) => {
    const scope = outer.inner(node, { return: end, yield: yielded });
    if (node.type === "FunctionExpression" && node.id) bind(node.id, itself, scope, "let");
    if (self && node.type !== "ArrowFunctionExpression") a.flow.set(scope.declare("this"), self);
    const params = node.params.filter((param) => param.type !== "Identifier" || param.name !== "this");
    for (const [at, param] of params.entries()) {
      if (param.type === "RestElement") {
        const site = a.context.at(param);
        const rest = args.slice(at);
        const list = args.more
          ? makeList(a, join([...rest, args.more]), args.more.from, 0n, site)
          : makeTuple(a, rest, site);
        bind(param.argument, list, scope, "let");
      } else bind(param, argumentAt(args, at), scope, "let");
    }
    if (node.body.type !== "BlockStatement") return evaluate(node.body, scope);
    execute(node.body.body, scope);
    return only(NULLISH);
  });
  return yielded ?? returned;
}

/** A class is a function that fills in the object that `new` hands it. */
export function classOf(node: Class, outer: Scope): Value {
  const { a, evaluate } = outer.run;
  const inherits =
    node.superClass && [...evaluate(node.superClass, outer).atoms].some((atom) => kindOf(atom) !== "global");
  if (inherits || node.body.body.some((part) => part.type === "StaticBlock" || ("static" in part && part.static)))
    throw new Unfollowable("The analysis does not follow inheritance or static members.");

  const callable = callableAt(a.context.at(node), (args, self = scalar()) =>
    a.within(a.site.at(callable), () => {
      const scope = outer.inner(node);
      a.flow.set(scope.declare("this"), self);
      // The one built-in that people extend is Error.
      if (node.superClass) store(a, self, only("message"), join(allOf(args)));
      let construct: Value | undefined;
      for (const part of node.body.body) {
        if (part.type === "ClassMethod" && part.kind === "constructor") construct = closure(part, scope);
        else if (part.type === "ClassMethod") store(a, self, keyOf(part, scope), closure(part, scope));
        else if (part.type === "ClassPrivateMethod") store(a, self, only(`#${part.key.id.name}`), closure(part, scope));
        else if (part.type === "ClassProperty" && part.value)
          store(a, self, keyOf(part, scope), evaluate(part.value, scope));
        else if (part.type === "ClassPrivateProperty" && part.value)
          store(a, self, only(`#${part.key.id.name}`), evaluate(part.value, scope));
      }
      if (construct) a.invoke(construct, args, self);
      return self;
    }),
  );
  return only(callable);
}
