// Code for `run` is the body of a function, but models often write a whole program instead: a `main`, a default export,
// or an immediately invoked function. Run as a body, such code would do nothing, or lose its result or its error, and
// still succeed. This file rewrites it into a body that runs it, with the same line numbers, or says why it cannot run.
import type { Node, Statement } from "@babel/types";
import { ENTRY } from "../protocol.ts";
import { tryParse } from "./syntax.ts";
import {
  type CallChain,
  containsReturn,
  declaredFunctions,
  findAliases,
  isFunction,
  mentions,
  neverStartsItsWork,
  onlyDeclares,
  parseCallChain,
} from "./top-level.ts";

export type Unwrapped = { body: string } | { problem: string; line: number | undefined };

/** Replaces the text from `start` to `end`, or inserts where the two are equal. */
type Edit = [start: number, end: number, text: string];

const UNNAMED = "__unnamed";
const NAMELESS_AT_START = /^(?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*(?:async\s+)?function(?=\s*\()/;

const startOf = (node: Node) => node.start ?? 0;
const endOf = (node: Node) => node.end ?? 0;
const problemAt = (node: Node, problem: string): Unwrapped => ({ problem, line: node.loc?.start.line });

const surround = (node: Node, before: string, after: string): Edit[] => [
  [startOf(node), startOf(node), before],
  [endOf(node), endOf(node), after],
];

/** Applies the edits, and keeps the line breaks of replaced text so that line numbers stay the same. */
function applyEdits(source: string, edits: Edit[]): string {
  let [text, at] = ["", 0];
  for (const [start, end, replacement] of edits.toSorted(([a], [b]) => a - b)) {
    text += source.slice(at, start) + replacement + source.slice(start, end).replace(/[^\n]/g, "");
    at = end;
  }
  return text + source.slice(at);
}

const parseStatements = (source: string) => tryParse(source)?.program.body;

/** Removes `export` keywords and names an anonymous function. `main` is the default export's name, or else "main". */
function removeExports(source: string, statements: Statement[]): { text: string; main: string } {
  const edits: Edit[] = [];
  let main = "main";
  for (const statement of statements) {
    const start = startOf(statement);
    if (statement.type === "ExportNamedDeclaration" && !statement.source) {
      const { declaration } = statement;
      edits.push([start, declaration ? startOf(declaration) : endOf(statement), ";"]);
    } else if (statement.type === "ExportDefaultDeclaration") {
      const { declaration } = statement;
      const name = declaration.type === "FunctionDeclaration" ? declaration.id?.name : undefined;
      const keywordsEnd = source.indexOf("default", start) + "default".length;
      main = declaration.type === "Identifier" ? declaration.name : (name ?? UNNAMED);
      if (declaration.type === "Identifier") edits.push([start, endOf(statement), ";"]);
      else if (name) edits.push([start, keywordsEnd, ";"]);
      else edits.push([start, keywordsEnd, `;const ${UNNAMED} =`], [endOf(statement), endOf(statement), ";"]);
    } else if (statement === statements.at(-1) && statement.type === "ExpressionStatement") {
      if (!isFunction(statement.expression)) continue;
      main = UNNAMED;
      edits.push([start, start, `;const ${UNNAMED} = `]);
    }
  }
  return { text: applyEdits(source, edits), main };
}

/** Makes this call's result the run's result, and stops a handler that only prints the call's error from hiding it. */
const entryEdits = ({ whole, call, errorHandlers }: CallChain): Edit[] => [
  ...surround(whole, `${ENTRY}.chain(`, ")"),
  ...surround(call, `${ENTRY}.call(`, ")"),
  ...errorHandlers.flatMap((handler) => surround(handler, `${ENTRY}.onError(`, ")")),
];

/** Finds the function that the code is meant to run, and returns a body that calls it and returns its result. */
function addEntryCall(source: string, statements: Statement[], main: string, globals: string[]): Unwrapped {
  const functions = declaredFunctions(statements);
  const operations = [...globals, ...findAliases(statements, globals)];
  const executable = statements.filter((statement) => !onlyDeclares(statement));
  const withCalls = executable.filter((statement) => mentions(statement, [...operations, ...functions.keys()]));
  const returns = executable.some(containsReturn);
  const endsInReturn = executable.at(-1)?.type === "ReturnStatement";
  const uncalled = [...functions.values()].filter(
    ({ name, declaration }) => !statements.some((statement) => mentions(statement, [name], declaration)),
  );

  const candidates = uncalled.length > 1 ? uncalled.filter(({ node }) => node.async) : uncalled;
  const onlyCandidate = withCalls.length === 0 && candidates.length === 1 ? candidates[0] : undefined;
  const entry = uncalled.find(({ name }) => name === main) ?? onlyCandidate;
  // Only the run's input can be passed. A second required parameter would be undefined, and could end up in a write.
  if (entry && !endsInReturn && (entry.name === main || entry.requiredParameters <= 1)) {
    const note = `Countersign: the code never called ${entry.name}, so it was called with the run's input.`;
    const logged = entry.name !== main && executable.length > 0 ? `console.log(${JSON.stringify(note)});` : "";
    return { body: `${source}\n;${logged}return ${entry.name}(input);` };
  }

  const forgotten = uncalled.find(
    ({ name, node }) => name === main || (mentions(node, operations) && (withCalls.length === 0 || !returns)),
  );
  if (forgotten) {
    const name = forgotten.name === UNNAMED ? "a function" : forgotten.name;
    return problemAt(forgotten.node, `The code declares ${name} and never calls it. Call it, and return its result.`);
  }
  const [first] = statements;
  if (first && (executable.length === 0 || neverStartsItsWork(statements, operations)))
    return problemAt(first, "The code only declares things, and calls none of them. Call one, and return its result.");

  const chain = executable
    .flatMap((statement) => parseCallChain(statement, functions) ?? [])
    .findLast(
      ({ callee, statement, isAwaited }) =>
        callee === main ||
        (statement.type === "ReturnStatement" && callee === undefined) ||
        (!endsInReturn && (!isAwaited || withCalls.every((each) => each === statement))),
    );
  return { body: chain ? `${applyEdits(source, entryEdits(chain))}\n;return ${ENTRY}.result();` : source };
}

/** Matches code that a model has put in quotes or single backticks. */
const QUOTED = /^\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)\s*;?\s*$/s;

/** Rewrites code as a function's body, or returns the problem that keeps it from running. */
export function unwrap(code: string, globals: string[]): Unwrapped {
  if (QUOTED.test(code)) return { problem: "The code is one quoted text. Send it without the quotes.", line: 1 };
  const source = code.replace(NAMELESS_AT_START, `$& ${UNNAMED}`);
  const original = parseStatements(source);
  if (!original) return { body: source };
  const { text, main } = removeExports(source, original);
  const statements = text === source ? original : parseStatements(text);
  return statements ? addEntryCall(text, statements, main, globals) : { body: text };
}
