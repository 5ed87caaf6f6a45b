// Inspects the top-level statements of code sent to `run`: what they declare, mention and call.
import type { ArrowFunctionExpression, FunctionDeclaration, FunctionExpression, Node, Statement } from "@babel/types";

type FunctionNode = FunctionDeclaration | FunctionExpression | ArrowFunctionExpression;

/** A function that is declared at the top level. */
export interface DeclaredFunction {
  name: string;
  node: FunctionNode;
  /** The node that holds both the function and its name. */
  declaration: Node;
  requiredParameters: number;
}

/** A call of one of the code's own functions, with the `.then`, `.catch` and `.finally` that follow it. */
export interface CallChain {
  statement: Statement;
  whole: Node;
  call: Node;
  /** The function's name, or undefined for an immediately invoked function expression. */
  callee: string | undefined;
  errorHandlers: Node[];
  isAwaited: boolean;
}

export const isFunction = (node: Node): node is FunctionNode =>
  node.type === "FunctionDeclaration" || node.type === "FunctionExpression" || node.type === "ArrowFunctionExpression";

const hasOwnBody = (node: Node) => isFunction(node) || node.type === "ObjectMethod" || node.type === "ClassBody";

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "type" in value;

/** Returns a node's children, except the `b` of `a.b` or `{ b: 1 }`, which does not name a variable. */
function childrenOf(node: Node): Node[] {
  const isPlainName = (key: string) => (key === "property" || key === "key") && "computed" in node && !node.computed;
  return Object.entries(node).flatMap(([key, value]) => (isPlainName(key) ? [] : [value].flat().filter(isNode)));
}

/** Says whether a node or any of its descendants passes the test. Subtrees that match `skips` are left out. */
function contains(root: Node, test: (node: Node) => boolean, skips: (node: Node) => boolean): boolean {
  const queue = [root];
  for (const node of queue) {
    if (skips(node)) continue;
    if (test(node)) return true;
    for (const child of childrenOf(node)) queue.push(child);
  }
  return false;
}

/** Says whether any of the names occurs under `root`, outside the subtree `except`. */
export const mentions = (root: Node, names: string[], except?: Node): boolean =>
  contains(
    root,
    (node) => node.type === "Identifier" && names.includes(node.name),
    (node) => node === except,
  );

export const containsReturn = (statement: Statement): boolean =>
  contains(statement, ({ type }) => type === "ReturnStatement", hasOwnBody);

/** Says whether a statement is a declaration that calls and awaits nothing. */
export const onlyDeclares = (statement: Statement): boolean =>
  (statement.type.endsWith("Declaration") || statement.type === "EmptyStatement") &&
  !contains(statement, ({ type }) => /(Call|New|Await)Expression$/.test(type), hasOwnBody);

function toDeclared(name: string, node: FunctionNode, declaration: Node): DeclaredFunction {
  const required = node.params.filter(
    (parameter) =>
      parameter.type === "ObjectPattern" ||
      parameter.type === "ArrayPattern" ||
      (parameter.type === "Identifier" && !parameter.optional),
  );
  return { name, node, declaration, requiredParameters: required.length };
}

export function declaredFunctions(statements: Statement[]): Map<string, DeclaredFunction> {
  const found = statements.flatMap((statement) => {
    if (statement.type === "FunctionDeclaration" && statement.id)
      return [toDeclared(statement.id.name, statement, statement)];
    return (statement.type === "VariableDeclaration" ? statement.declarations : []).flatMap((declarator) => {
      const { id, init } = declarator;
      return id.type === "Identifier" && init && isFunction(init) ? [toDeclared(id.name, init, declarator)] : [];
    });
  });
  return new Map(found.map((each) => [each.name, each]));
}

/** The position of the error handler among the arguments of each promise method. */
const ERROR_HANDLER_AT = new Map([
  ["then", 1],
  ["catch", 0],
  ["finally", undefined],
]);

/** Returns the call chain that a statement consists of, or undefined for any other statement. */
export function parseCallChain(statement: Statement, functions: Map<string, DeclaredFunction>): CallChain | undefined {
  const expression =
    statement.type === "ExpressionStatement"
      ? statement.expression
      : statement.type === "ReturnStatement" && statement.argument;
  if (!expression) return undefined;
  const whole =
    expression.type === "AwaitExpression" || expression.type === "UnaryExpression" ? expression.argument : expression;
  const found = { statement, whole, isAwaited: expression.type === "AwaitExpression" };
  const errorHandlers: Node[] = [];
  for (let call: Node = whole; call.type === "CallExpression"; ) {
    const callee: Node = call.callee;
    if (isFunction(callee)) return { ...found, call, callee: undefined, errorHandlers };
    if (callee.type === "Identifier" && functions.has(callee.name))
      return { ...found, call, callee: callee.name, errorHandlers };
    if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier") return undefined;
    if (!ERROR_HANDLER_AT.has(callee.property.name)) return undefined;
    const handler = call.arguments[ERROR_HANDLER_AT.get(callee.property.name) ?? -1];
    if (handler) errorHandlers.push(handler);
    call = callee.object;
  }
  return undefined;
}

const identifiersIn = (root: Node): string[] =>
  root.type === "Identifier" ? [root.name] : childrenOf(root).flatMap(identifiersIn);

/** Returns the variables that alias one of these names or a member of it, as in `const { pay } = api.finance`. */
export const findAliases = (statements: Statement[], names: string[]): string[] =>
  statements
    .flatMap((statement) =>
      statement.type === "VariableDeclaration" && onlyDeclares(statement) ? statement.declarations : [],
    )
    .flatMap(({ id, init }) => (init && !isFunction(init) && mentions(init, names) ? identifiersIn(id) : []));

const isMethod = (node: Node) =>
  node.type === "ObjectMethod" ||
  node.type === "ClassPrivateMethod" ||
  (node.type === "ClassMethod" && node.kind !== "constructor");

const runsOnlyWhenCalled = (node: Node) => isFunction(node) || isMethod(node);

/** Recognizes a guard such as `if (require.main === module)`, which is never true in the sandbox. */
function isNodeGuard(node: Node): boolean {
  const test = node.type === "IfStatement" ? node.test : node.type === "LogicalExpression" && node.left;
  return test && mentions(test, ["require", "module", "process", "import"]);
}

const isConsoleMethod = (node: Node) =>
  node.type === "MemberExpression" && node.object.type === "Identifier" && node.object.name === "console";

/** Says whether the code has functions that use these names, but makes no call that could start any of them. */
export function neverStartsItsWork(statements: Statement[], names: string[]): boolean {
  const classes = statements.flatMap((each) => (each.type === "ClassDeclaration" && each.id ? [each.id.name] : []));
  const mayStartOne = (node: Node) =>
    node.type === "TaggedTemplateExpression" ||
    (node.type === "NewExpression" && !mentions(node.callee, classes)) ||
    ((node.type === "CallExpression" || node.type === "OptionalCallExpression") && !isConsoleMethod(node.callee));
  const usesNames = (node: Node) => runsOnlyWhenCalled(node) && mentions(node, names);
  return (
    !statements.some((each) => contains(each, mayStartOne, (node) => runsOnlyWhenCalled(node) || isNodeGuard(node))) &&
    statements.some((each) => contains(each, usesNames, () => false))
  );
}
