import type { Loop, Node, Statement, SwitchStatement, TryStatement } from "@babel/types";
import { Unfollowable } from "../values/analysis.ts";
import { glance } from "../values/data.ts";
import type { Target } from "../values/flow.ts";
import { each, keysOf, loop } from "../values/lists.ts";
import { metIfTrue, NOTHING, NULLISH, only, type Value } from "../values/value.ts";
import { branch } from "./conditions.ts";
import { classOf, closure } from "./functions.ts";
import { bind } from "./patterns.ts";
import type { Exit, Scope } from "./scope.ts";

const declarationIn = (node: Statement) =>
  node.type === "ExportNamedDeclaration" || node.type === "ExportDefaultDeclaration" ? node.declaration : node;

export function execute(statements: Statement[], scope: Scope): void {
  scope.run.a.spend(statements.length);
  for (const node of statements.map(declarationIn))
    if (node?.type === "FunctionDeclaration" && node.id) bind(node.id, closure(node, scope), scope, "let");
  for (const node of statements) statement(node, scope);
}

function statement(node: Node, scope: Scope, labels: string[] = []): undefined {
  const { a, evaluate } = scope.run;
  const { flow } = a;
  if (!flow.live) return;
  a.spend(1);
  a.node = node;
  a.line = node.loc?.start.line ?? a.line;

  switch (node.type) {
    case "ExpressionStatement":
      return void evaluate(node.expression, scope);
    case "VariableDeclaration":
      for (const { id, init } of node.declare ? [] : node.declarations) {
        if (init) bind(id, evaluate(init, scope), scope, node.kind === "var" ? "var" : "let");
        else if (node.kind !== "var") bind(id, only(NULLISH), scope, "let");
        else if (id.type === "Identifier") scope.declare(id.name, true);
      }
      return;
    case "BlockStatement":
      return void execute(node.body, scope.inner(node));
    case "IfStatement": {
      const { consequent, alternate } = node;
      const otherwise = () => (alternate ? statement(alternate, scope) : undefined);
      return void branch(a, evaluate(node.test, scope), () => statement(consequent, scope), otherwise);
    }
    case "ReturnStatement":
      return leave(scope, (exit) => exit.return, node.argument ? evaluate(node.argument, scope) : only(NULLISH));
    case "BreakStatement":
    case "ContinueStatement": {
      const { label } = node;
      const way = node.type === "BreakStatement" ? "break" : "continue";
      return leave(scope, (exit) =>
        (label ? exit.labels?.includes(label.name) : !exit.onlyByLabel) ? exit[way] : undefined,
      );
    }
    case "ThrowStatement":
      return a.raise(evaluate(node.argument, scope));
    case "LabeledStatement": {
      const names = [...labels, node.label.name];
      return void flow.block((end) =>
        statement(node.body, scope.inner(node, { labels: names, break: end, onlyByLabel: true }), names),
      );
    }
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
    case "ForOfStatement":
    case "ForInStatement":
      return void repeat(node, scope.inner(node), labels);
    case "SwitchStatement":
      return void choose(node, scope);
    case "TryStatement":
      return void attempt(node, scope);
    case "ClassDeclaration":
      return void (node.id && bind(node.id, classOf(node, scope), scope, "let"));
    case "TSEnumDeclaration":
      return void bind(node.id, evaluate(node, scope), scope, "let");
    case "ExportNamedDeclaration":
      if (node.declaration) statement(node.declaration, scope);
      return;
    case "ExportDefaultDeclaration":
      if (!node.declaration.type.startsWith("TS") || node.declaration.type.endsWith("Expression"))
        flow.set(scope.declare("default"), evaluate(node.declaration, scope));
      return;
    case "FunctionDeclaration":
    case "EmptyStatement":
    case "DebuggerStatement":
    case "ImportDeclaration":
    case "TSDeclareFunction":
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
      return;
    default:
      if ("declare" in node && node.declare) return;
      throw new Unfollowable(`The analysis does not follow this syntax (${node.type}).`);
  }
}

function leave(scope: Scope, targetOf: (exit: Exit) => Target | undefined, value?: Value): undefined {
  for (let { exit } = scope; exit; exit = exit.outer) {
    const target = targetOf(exit);
    if (target) return scope.run.a.flow.jump(target, value);
    exit.finally?.();
  }
}

function repeat(node: Loop, scope: Scope, labels: string[]): void {
  const { a, evaluate } = scope.run;
  const { flow } = a;
  const body = (end: Target, enter?: (inner: Scope) => void) =>
    flow.block((next) => {
      const inner = scope.inner(node, { labels, break: end, continue: next });
      enter?.(inner);
      return statement(node.body, inner);
    });

  if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
    const { left } = node;
    const subject = evaluate(node.right, scope);
    if (node.type === "ForOfStatement") a.require(subject.needs);
    const [target, how] =
      left.type === "VariableDeclaration"
        ? ([left.declarations[0]?.id ?? left, left.kind === "var" ? "var" : "let"] as const)
        : ([left, "assign"] as const);
    const list = node.type === "ForOfStatement" ? subject : keysOf(a, subject);
    each(a, list, (item, _, end) => body(end, (inner) => bind(target, item, inner, how)));
    return;
  }

  const { test } = node;
  const check = (end: Target) => {
    if (test && !(test.type === "BooleanLiteral" && test.value))
      branch(
        a,
        evaluate(test, scope),
        () => NOTHING,
        () => flow.jump(end),
      );
  };
  if (node.type === "ForStatement" && node.init?.type === "VariableDeclaration") statement(node.init, scope);
  else if (node.type === "ForStatement" && node.init) evaluate(node.init, scope);
  loop(a, (end) => {
    if (node.type !== "DoWhileStatement") check(end);
    body(end);
    if (node.type === "DoWhileStatement") check(end);
    if (node.type === "ForStatement" && node.update) evaluate(node.update, scope);
  });
}

function choose({ discriminant, cases }: SwitchStatement, scope: Scope): void {
  const { a, evaluate } = scope.run;
  const subject = evaluate(discriminant, scope);
  const condition = cases.reduce(
    (reads, { test }) => reads | (test ? glance(a, evaluate(test, scope)) : 0n),
    glance(a, subject),
  );
  a.flow.block((end) => {
    const inner = scope.inner(discriminant, { break: end });
    const nullCase = a.forNulls ? cases.find(({ test }) => test?.type === "NullLiteral") : undefined;
    if (nullCase) a.checksForNull(subject);
    const branches = cases.map(({ test }, first) => () => {
      if (test?.type === "StringLiteral" || (nullCase && test !== nullCase.test)) a.flow.met |= metIfTrue(subject);
      for (let at = first; at < cases.length && a.flow.live; at++) execute(cases[at]?.consequent ?? [], inner);
      return NOTHING;
    });
    return a.flow.fork(condition, cases.every(({ test }) => test) ? [...branches, () => NOTHING] : branches);
  });
}

function attempt(node: TryStatement, outer: Scope): void {
  const { a } = outer.run;
  const { block, handler, finalizer } = node;
  const finish = () => (finalizer ? statement(finalizer, outer) : undefined);
  const scope = outer.inner(node, { finally: finish });
  const body = () => {
    if (!handler) return statement(block, scope);
    return a.attempt(
      () => statement(block, scope),
      (error) => {
        const inner = scope.inner(handler);
        if (handler.param) bind(handler.param, error, inner, "let");
        return statement(handler.body, inner);
      },
    );
  };
  if (!finalizer) return void body();
  a.attempt(body, (error) => {
    finish();
    a.mayThrow(error.from);
    a.flow.live = false;
    return NOTHING;
  });
  finish();
}
