// Questions about the top-level statements of code for `run`: what they declare, mention and call.
import type { ArrowFunctionExpression, FunctionDeclaration, FunctionExpression, Node, Statement } from "@babel/types";

type FunctionNode = FunctionDeclaration | FunctionExpression | ArrowFunctionExpression;

export interface Declared {
  name: string;
  node: FunctionNode;
  /** The function together with its name. */
  declaration: Node;
  requiredParameters: number;
}

/** A call of one of the code's own functions, with the `.then`, `.catch` and `.finally` that follow it. */
export interface Chain {
  statement: Statement;
  whole: Node;
  call: Node;
  /** Undefined for a function that is written and called on the spot. */
  callee: string | undefined;
  errorHandlers: Node[];
  isAwaited: boolean;
}

export const isFunction = (node: Node): node is FunctionNode =>
  node.type === "FunctionDeclaration" || node.type === "FunctionExpression" || node.type === "ArrowFunctionExpression";

const hasOwnBody = (node: Node) => isFunction(node) || node.type === "ObjectMethod" || node.type === "ClassBody";

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null && "type" in value;

/** The `b` of `a.b` or `{ b: 1 }` is left out, since it names no variable. */
function childrenOf(node: Node): Node[] {
  const isPlainName = (key: string) => (key === "property" || key === "key") && "computed" in node && !node.computed;
  return Object.entries(node).flatMap(([key, value]) => (isPlainName(key) ? [] : [value].flat().filter(isNode)));
}

/** Whether the node, or any within it, passes the test. It does not look into those that it `skips`. */
function contains(root: Node, test: (node: Node) => boolean, skips: (node: Node) => boolean): boolean {
  const queue = [root];
  for (const node of queue) {
    if (skips(node)) continue;
    if (test(node)) return true;
    for (const child of childrenOf(node)) queue.push(child);
  }
  return false;
}

export const mentions = (root: Node, names: string[], except?: Node): boolean =>
  contains(
    root,
    (node) => node.type === "Identifier" && names.includes(node.name),
    (node) => node === except,
  );

export const holdsReturn = (statement: Statement): boolean =>
  contains(statement, ({ type }) => type === "ReturnStatement", hasOwnBody);

export const onlyDeclares = (statement: Statement): boolean =>
  (statement.type.endsWith("Declaration") || statement.type === "EmptyStatement") &&
  !contains(statement, ({ type }) => /(Call|New|Await)Expression$/.test(type), hasOwnBody);

function declared(name: string, node: FunctionNode, declaration: Node): Declared {
  const required = node.params.filter(
    (parameter) =>
      parameter.type === "ObjectPattern" ||
      parameter.type === "ArrayPattern" ||
      (parameter.type === "Identifier" && !parameter.optional),
  );
  return { name, node, declaration, requiredParameters: required.length };
}

export function functionsIn(statements: Statement[]): Map<string, Declared> {
  const found = statements.flatMap((statement) => {
    if (statement.type === "FunctionDeclaration" && statement.id)
      return [declared(statement.id.name, statement, statement)];
    return (statement.type === "VariableDeclaration" ? statement.declarations : []).flatMap((declarator) => {
      const { id, init } = declarator;
      return id.type === "Identifier" && init && isFunction(init) ? [declared(id.name, init, declarator)] : [];
    });
  });
  return new Map(found.map((each) => [each.name, each]));
}

/** Which argument of each method of a promise is called with an error. */
const ERROR_HANDLER_AT = new Map([
  ["then", 1],
  ["catch", 0],
  ["finally", undefined],
]);

export function chainOf(statement: Statement, functions: Map<string, Declared>): Chain | undefined {
  const written =
    statement.type === "ExpressionStatement"
      ? statement.expression
      : statement.type === "ReturnStatement" && statement.argument;
  if (!written) return undefined;
  const whole = written.type === "AwaitExpression" || written.type === "UnaryExpression" ? written.argument : written;
  const found = { statement, whole, isAwaited: written.type === "AwaitExpression" };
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

const namesIn = (root: Node): string[] =>
  root.type === "Identifier" ? [root.name] : childrenOf(root).flatMap(namesIn);

/** The variables that stand for one of these names or a part of it, as in `const { pay } = api.finance`. */
export const aliasesOf = (statements: Statement[], names: string[]): string[] =>
  statements
    .flatMap((statement) =>
      statement.type === "VariableDeclaration" && onlyDeclares(statement) ? statement.declarations : [],
    )
    .flatMap(({ id, init }) => (init && !isFunction(init) && mentions(init, names) ? namesIn(id) : []));

const isMethod = (node: Node) =>
  node.type === "ObjectMethod" ||
  node.type === "ClassPrivateMethod" ||
  (node.type === "ClassMethod" && node.kind !== "constructor");

const runsOnlyWhenCalled = (node: Node) => isFunction(node) || isMethod(node);

/** Such as `if (require.main === module)`, which is never true in the sandbox. */
function asksForNode(node: Node): boolean {
  const test = node.type === "IfStatement" ? node.test : node.type === "LogicalExpression" && node.left;
  return test && mentions(test, ["require", "module", "process", "import"]);
}

const isConsoleMethod = (node: Node) =>
  node.type === "MemberExpression" && node.object.type === "Identifier" && node.object.name === "console";

/** Whether the code has functions that use these names, and yet calls nothing that could start one of them. */
export function neverStartsItsWork(statements: Statement[], names: string[]): boolean {
  const classes = statements.flatMap((each) => (each.type === "ClassDeclaration" && each.id ? [each.id.name] : []));
  const mayStartOne = (node: Node) =>
    node.type === "TaggedTemplateExpression" ||
    (node.type === "NewExpression" && !mentions(node.callee, classes)) ||
    ((node.type === "CallExpression" || node.type === "OptionalCallExpression") && !isConsoleMethod(node.callee));
  const holdsWork = (node: Node) => runsOnlyWhenCalled(node) && mentions(node, names);
  return (
    !statements.some((each) => contains(each, mayStartOne, (node) => runsOnlyWhenCalled(node) || asksForNode(node))) &&
    statements.some((each) => contains(each, holdsWork, () => false))
  );
}
