import type { Class, Function as FunctionNode } from "@babel/types";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { ReadSet } from "../recorder.ts";
import { type Analysis, AnalysisAborted, type Site } from "../values/analysis.ts";
import { type Arguments, BOTTOM, type Callable, NULLISH, type Value } from "../values/domain.ts";
import { makeList, makeTuple } from "../values/lists.ts";
import { setMember } from "../values/members.ts";
import { allArguments, argumentAt, exactly, join, kindOf, subsumes, untracked, withReads } from "../values/value.ts";
import { bind, evaluateKey } from "./patterns.ts";
import type { Scope } from "./scope.ts";

/** A call on the stack. A recursive call from the same position is merged into it instead of being interpreted. */
interface StackFrame {
  callable: Callable;
  node: unknown;
  args: Arguments;
  result: Value;
  control: ReadSet;
  recursive: boolean;
  grew: boolean;
}

const stacks = new WeakMap<Analysis, StackFrame[]>();

/** Returns a site's only callable, so that a loop creates no new ones. It closes over the latest scope. */
function callableAt(site: Site, call: Callable["call"]): Callable {
  site.callable = Object.assign(site.callable ?? { kind: "callable" as const }, { call });
  return site.callable;
}

/** Creates a closure. Its body is interpreted again for each call, so one caller's arguments never reach another. */
export function closure(node: FunctionNode, scope: Scope): Value {
  const { analysis } = scope.interpreter;
  if ("kind" in node && (node.kind === "get" || node.kind === "set"))
    throw new AnalysisAborted("The analysis does not follow getters and setters.");
  const stack = stacks.get(analysis) ?? [];
  stacks.set(analysis, stack);

  const callable: Callable = callableAt(analysis.context.at(node), (args, self) => {
    const outer = stack.find((call) => call.callable === callable && call.node === analysis.node);
    if (outer) return mergeRecursiveCall(analysis, outer, args);
    if (stack.length >= LINEAGE_LIMITS.helperDepth)
      throw new AnalysisAborted("Helpers call each other too deeply to follow.");
    const site = analysis.site.at(callable);
    const call = { callable, node: analysis.node, args, result: BOTTOM, control: 0n, recursive: false, grew: false };
    const runOnce = () => analysis.inContext(site, () => runBody(node, scope, exactly(callable), call.args, self));
    stack.push(call);
    const first = runOnce();
    const result = call.recursive ? solveRecursion(analysis, call, first, runOnce) : first;
    stack.pop();
    return result;
  });
  return exactly(callable);
}

/** Joins a recursive call's arguments into the running call, and returns the result that is known so far. */
function mergeRecursiveCall(analysis: Analysis, call: StackFrame, args: Arguments): Value {
  const length = Math.max(args.length, call.args.length);
  const wider: Arguments = Array.from({ length }, (_, at) => join([argumentAt(call.args, at), argumentAt(args, at)]));
  if (args.more || call.args.more) wider.more = join([args.more ?? BOTTOM, call.args.more ?? BOTTOM]);
  call.grew ||= allArguments(wider).some((value, at) => !subsumes(argumentAt(call.args, at), value));
  call.grew ||= (analysis.flow.control & ~call.control) !== 0n;
  call.args = wider;
  call.control |= analysis.flow.control;
  call.recursive = true;
  return withReads(call.result, 0n);
}

/** Runs a recursive function again until its arguments, its result and its side effects stop growing. */
function solveRecursion(analysis: Analysis, call: StackFrame, first: Value, runOnce: () => Value): Value {
  const { flow } = analysis;
  call.result = first;
  flow.block((end) =>
    flow.fixpoint(() => {
      call.grew = false;
      flow.fork(call.control, [() => flow.jump(end), () => BOTTOM]);
      const result = runOnce();
      call.grew ||= !subsumes(call.result, result);
      call.result = join([call.result, result]);
      return call.grew;
    }),
  );
  return withReads(call.result, 0n);
}

function runBody(node: FunctionNode, outer: Scope, itself: Value, args: Arguments, self?: Value): Value {
  const { analysis, evaluate, execute } = outer.interpreter;
  analysis.spend(4);
  const yielded = node.generator ? makeList(analysis, BOTTOM, 0n, undefined, analysis.context) : undefined;
  const returned = analysis.flow.block((end) => {
    const scope = outer.inner(node, { return: end, yield: yielded });
    if (node.type === "FunctionExpression" && node.id) bind(node.id, itself, scope, "let");
    if (self && node.type !== "ArrowFunctionExpression") analysis.flow.set(scope.declare("this"), self);
    const params = node.params.filter((param) => param.type !== "Identifier" || param.name !== "this");
    for (const [at, param] of params.entries()) {
      if (param.type === "RestElement") {
        const site = analysis.context.at(param);
        const rest = args.slice(at);
        const list = args.more
          ? makeList(analysis, join([...rest, args.more]), args.more.from, 0n, site)
          : makeTuple(analysis, rest, site);
        bind(param.argument, list, scope, "let");
      } else bind(param, argumentAt(args, at), scope, "let");
    }
    if (node.body.type !== "BlockStatement") return evaluate(node.body, scope);
    execute(node.body.body, scope);
    return exactly(NULLISH);
  });
  return yielded ?? returned;
}

/** Interprets a class as a function that fills in the object which `new` passes to it. */
export function evaluateClass(node: Class, outer: Scope): Value {
  const { analysis, evaluate } = outer.interpreter;
  const inherits =
    node.superClass && [...evaluate(node.superClass, outer).atoms].some((atom) => kindOf(atom) !== "global");
  if (inherits || node.body.body.some((part) => part.type === "StaticBlock" || ("static" in part && part.static)))
    throw new AnalysisAborted("The analysis does not follow inheritance or static members.");

  const callable = callableAt(analysis.context.at(node), (args, self = untracked()) =>
    analysis.inContext(analysis.site.at(callable), () => {
      const scope = outer.inner(node);
      analysis.flow.set(scope.declare("this"), self);
      // The only built-in class that people extend is Error.
      if (node.superClass) setMember(analysis, self, exactly("message"), join(allArguments(args)));
      let construct: Value | undefined;
      for (const part of node.body.body) {
        if (part.type === "ClassMethod" && part.kind === "constructor") construct = closure(part, scope);
        else if (part.type === "ClassMethod" || part.type === "ClassPrivateMethod")
          setMember(analysis, self, evaluateKey(part, scope), closure(part, scope));
        else if ((part.type === "ClassProperty" || part.type === "ClassPrivateProperty") && part.value)
          setMember(analysis, self, evaluateKey(part, scope), evaluate(part.value, scope));
      }
      if (construct) analysis.invoke(construct, args, self);
      return self;
    }),
  );
  return exactly(callable);
}
