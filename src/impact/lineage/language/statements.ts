import type { Loop, Node, Statement, SwitchStatement, TryStatement } from "@babel/types";
import { unsupportedSyntax } from "../values/analysis.ts";
import { readShallow } from "../values/data.ts";
import { BOTTOM, NULLISH, type Value } from "../values/domain.ts";
import type { JumpTarget } from "../values/flow.ts";
import { forEachItem, listKeys, loop } from "../values/lists.ts";
import { exactly, guardedIfTrue } from "../values/value.ts";
import { branch } from "./conditions.ts";
import { closure, evaluateClass } from "./functions.ts";
import { bind } from "./patterns.ts";
import type { Exit, Scope } from "./scope.ts";

const withoutExport = (node: Statement) =>
  node.type === "ExportNamedDeclaration" || node.type === "ExportDefaultDeclaration" ? node.declaration : node;

/** Interprets a list of statements. Function declarations are hoisted. */
export function execute(statements: Statement[], scope: Scope): void {
  scope.interpreter.analysis.spend(statements.length);
  for (const node of statements.map(withoutExport))
    if (node?.type === "FunctionDeclaration" && node.id) bind(node.id, closure(node, scope), scope, "let");
  for (const node of statements) executeOne(node, scope);
}

function executeOne(node: Node, scope: Scope, labels: string[] = []): undefined {
  const { analysis, evaluate } = scope.interpreter;
  const { flow } = analysis;
  if (!flow.reachable) return;
  analysis.spend(1);
  analysis.moveTo(node);

  switch (node.type) {
    case "ExpressionStatement":
      return void evaluate(node.expression, scope);
    case "VariableDeclaration":
      for (const { id, init } of node.declare ? [] : node.declarations) {
        if (init) bind(id, evaluate(init, scope), scope, node.kind === "var" ? "var" : "let");
        else if (node.kind !== "var") bind(id, exactly(NULLISH), scope, "let");
        else if (id.type === "Identifier") scope.declare(id.name, true);
      }
      return;
    case "BlockStatement":
      return void execute(node.body, scope.inner(node));
    case "IfStatement": {
      const { consequent, alternate } = node;
      const otherwise = () => (alternate ? executeOne(alternate, scope) : undefined);
      return void branch(analysis, evaluate(node.test, scope), () => executeOne(consequent, scope), otherwise);
    }
    case "ReturnStatement":
      return jumpOut(scope, (exit) => exit.return, node.argument ? evaluate(node.argument, scope) : exactly(NULLISH));
    case "BreakStatement":
    case "ContinueStatement": {
      const { label } = node;
      const jumpKind = node.type === "BreakStatement" ? "break" : "continue";
      return jumpOut(scope, (exit) =>
        (label ? exit.labels?.includes(label.name) : !exit.onlyByLabel) ? exit[jumpKind] : undefined,
      );
    }
    case "ThrowStatement":
      return analysis.raise(evaluate(node.argument, scope));
    case "LabeledStatement": {
      const names = [...labels, node.label.name];
      return void flow.block((end) =>
        executeOne(node.body, scope.inner(node, { labels: names, break: end, onlyByLabel: true }), names),
      );
    }
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
    case "ForOfStatement":
    case "ForInStatement":
      return void executeLoop(node, scope.inner(node), labels);
    case "SwitchStatement":
      return void executeSwitch(node, scope);
    case "TryStatement":
      return void executeTry(node, scope);
    case "ClassDeclaration":
      return void (node.id && bind(node.id, evaluateClass(node, scope), scope, "let"));
    case "TSEnumDeclaration":
      return void bind(node.id, evaluate(node, scope), scope, "let");
    case "ExportNamedDeclaration":
      if (node.declaration) executeOne(node.declaration, scope);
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
      throw unsupportedSyntax(node);
  }
}

/** Jumps to the innermost matching target, and runs each `finally` block on the way. */
function jumpOut(scope: Scope, targetOf: (exit: Exit) => JumpTarget | undefined, value?: Value): undefined {
  for (let { exit } = scope; exit; exit = exit.outer) {
    const target = targetOf(exit);
    if (target) return scope.interpreter.analysis.flow.jump(target, value);
    exit.finally?.();
  }
}

function executeLoop(node: Loop, scope: Scope, labels: string[]): void {
  const { analysis, evaluate } = scope.interpreter;
  const { flow } = analysis;
  const body = (end: JumpTarget, enter?: (inner: Scope) => void) =>
    flow.block((next) => {
      const inner = scope.inner(node, { labels, break: end, continue: next });
      enter?.(inner);
      return executeOne(node.body, inner);
    });

  if (node.type === "ForOfStatement" || node.type === "ForInStatement") {
    const { left } = node;
    const subject = evaluate(node.right, scope);
    if (node.type === "ForOfStatement") analysis.requirePresent(subject.needs);
    const [target, how] =
      left.type === "VariableDeclaration"
        ? ([left.declarations[0]?.id ?? left, left.kind === "var" ? "var" : "let"] as const)
        : ([left, "assign"] as const);
    const list = node.type === "ForOfStatement" ? subject : listKeys(analysis, subject);
    forEachItem(analysis, list, (item, _, end) => body(end, (inner) => bind(target, item, inner, how)));
    return;
  }

  const { test } = node;
  const check = (end: JumpTarget) => {
    if (!test || (test.type === "BooleanLiteral" && test.value)) return;
    const exit = () => flow.jump(end);
    branch(analysis, evaluate(test, scope), () => BOTTOM, exit);
  };
  if (node.type === "ForStatement" && node.init?.type === "VariableDeclaration") executeOne(node.init, scope);
  else if (node.type === "ForStatement" && node.init) evaluate(node.init, scope);
  loop(analysis, (end) => {
    if (node.type !== "DoWhileStatement") check(end);
    body(end);
    if (node.type === "DoWhileStatement") check(end);
    if (node.type === "ForStatement" && node.update) evaluate(node.update, scope);
  });
}

function executeSwitch({ discriminant, cases }: SwitchStatement, scope: Scope): void {
  const { analysis, evaluate } = scope.interpreter;
  const subject = evaluate(discriminant, scope);
  const condition = cases.reduce(
    (reads, { test }) => reads | (test ? readShallow(analysis, evaluate(test, scope)) : 0n),
    readShallow(analysis, subject),
  );
  analysis.flow.block((end) => {
    const inner = scope.inner(discriminant, { break: end });
    const nullCase = analysis.forNulls ? cases.find(({ test }) => test?.type === "NullLiteral") : undefined;
    if (nullCase) analysis.noteNullCheck(subject);
    const branches = cases.map(({ test }, first) => () => {
      if (test?.type === "StringLiteral" || (nullCase && test !== nullCase.test))
        analysis.flow.guarded |= guardedIfTrue(subject);
      for (let at = first; at < cases.length && analysis.flow.reachable; at++)
        execute(cases[at]?.consequent ?? [], inner);
      return BOTTOM;
    });
    return analysis.flow.fork(condition, cases.every(({ test }) => test) ? [...branches, () => BOTTOM] : branches);
  });
}

function executeTry(node: TryStatement, outer: Scope): void {
  const { analysis } = outer.interpreter;
  const { block, handler, finalizer } = node;
  const finish = () => (finalizer ? executeOne(finalizer, outer) : undefined);
  const scope = outer.inner(node, { finally: finish });
  const body = () => {
    if (!handler) return executeOne(block, scope);
    return analysis.tryCatch(
      () => executeOne(block, scope),
      (error) => {
        const inner = scope.inner(handler);
        if (handler.param) bind(handler.param, error, inner, "let");
        return executeOne(handler.body, inner);
      },
    );
  };
  if (!finalizer) return void body();
  analysis.tryCatch(body, (error) => {
    finish();
    analysis.mayThrow(error.from);
    analysis.flow.reachable = false;
    return BOTTOM;
  });
  finish();
}
