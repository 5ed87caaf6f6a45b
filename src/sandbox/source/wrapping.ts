// Code for `run` is the body of a function, but models often write a whole program instead: a `main`, a default export,
// a function that is called on the spot. Run as a body, such code would do nothing, or lose its result or its error, and
// still succeed. This rewrites it into a body that runs it, with every line where it was, or says why it cannot be run.
import { parse } from "@babel/parser";
import type { Node, Statement } from "@babel/types";
import { ENTRY, GLOBALS } from "../protocol.ts";
import {
  aliasesOf,
  type Chain,
  chainOf,
  functionsIn,
  holdsReturn,
  isFunction,
  mentions,
  neverStartsItsWork,
  onlyDeclares,
} from "./top-level.ts";

export type Unwrapped = { body: string } | { problem: string; line: number | undefined };

/** Replaces the text from `start` to `end`, or inserts where the two are equal. */
type Edit = [start: number, end: number, text: string];

const UNNAMED = "__unnamed";
const NAMELESS_AT_START = /^(?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*(?:async\s+)?function(?=\s*\()/;

const startOf = (node: Node) => node.start ?? 0;
const endOf = (node: Node) => node.end ?? 0;
const problemAt = (node: Node, problem: string): Unwrapped => ({ problem, line: node.loc?.start.line });

const around = (node: Node, before: string, after: string): Edit[] => [
  [startOf(node), startOf(node), before],
  [endOf(node), endOf(node), after],
];

function edited(source: string, edits: Edit[]): string {
  let [text, at] = ["", 0];
  for (const [start, end, replacement] of edits.toSorted(([a], [b]) => a - b)) {
    text += source.slice(at, start) + replacement + source.slice(start, end).replace(/[^\n]/g, "");
    at = end;
  }
  return text + source.slice(at);
}

/** Undefined for a text that does not parse. Running it as it is then reports the syntax error. */
function statementsOf(source: string): Statement[] | undefined {
  try {
    return parse(source, {
      sourceType: "module",
      plugins: ["typescript"],
      allowReturnOutsideFunction: true,
      errorRecovery: true,
    }).program.body;
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Takes `export` away, and names a function that has no name. `main` is the default export, or else "main". */
function withoutExports(source: string, statements: Statement[]): { text: string; main: string } {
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
  return { text: edited(source, edits), main };
}

/** The run's result becomes that of this call, and a handler that only prints the call's error no longer hides it. */
const asEntry = ({ whole, call, errorHandlers }: Chain): Edit[] => [
  ...around(whole, `${ENTRY}.chain(`, ")"),
  ...around(call, `${ENTRY}.call(`, ")"),
  ...errorHandlers.flatMap((handler) => around(handler, `${ENTRY}.onError(`, ")")),
];

function withEntry(source: string, statements: Statement[], main: string): Unwrapped {
  const functions = functionsIn(statements);
  const operations = [...GLOBALS, ...aliasesOf(statements, GLOBALS)];
  const acting = statements.filter((statement) => !onlyDeclares(statement));
  const working = acting.filter((statement) => mentions(statement, [...operations, ...functions.keys()]));
  const returns = acting.some(holdsReturn);
  const endsInReturn = acting.at(-1)?.type === "ReturnStatement";
  const uncalled = [...functions.values()].filter(
    ({ name, declaration }) => !statements.some((statement) => mentions(statement, [name], declaration)),
  );

  const likely = uncalled.length > 1 ? uncalled.filter(({ node }) => node.async) : uncalled;
  const lone = working.length === 0 && likely.length === 1 ? likely[0] : undefined;
  const entry = uncalled.find(({ name }) => name === main) ?? lone;
  // Only the run's input can be passed, and a second argument that is undefined could end up in a write.
  if (entry && !endsInReturn && (entry.name === main || entry.requiredParameters <= 1)) {
    const note = `Countersign: the code never called ${entry.name}, so it was called with the run's input.`;
    const logged = entry.name !== main && acting.length > 0 ? `console.log(${JSON.stringify(note)});` : "";
    return { body: `${source}\n;${logged}return ${entry.name}(input);` };
  }

  const forgotten = uncalled.find(
    ({ name, node }) => name === main || (mentions(node, operations) && (working.length === 0 || !returns)),
  );
  if (forgotten) {
    const name = forgotten.name === UNNAMED ? "a function" : forgotten.name;
    return problemAt(forgotten.node, `The code declares ${name} and never calls it. Call it, and return its result.`);
  }
  const [first] = statements;
  if (first && (acting.length === 0 || neverStartsItsWork(statements, operations)))
    return problemAt(first, "The code only declares things, and calls none of them. Call one, and return its result.");

  const chain = acting
    .flatMap((statement) => chainOf(statement, functions) ?? [])
    .findLast(
      ({ callee, statement, isAwaited }) =>
        callee === main ||
        (statement.type === "ReturnStatement" && callee === undefined) ||
        (!endsInReturn && (!isAwaited || working.every((each) => each === statement))),
    );
  return { body: chain ? `${edited(source, asEntry(chain))}\n;return ${ENTRY}.result();` : source };
}

/** Code that a model has put in quotes or single backticks. */
const QUOTED = /^\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`)\s*;?\s*$/s;

export function unwrap(given: string): Unwrapped {
  if (QUOTED.test(given)) return { problem: "The code is one quoted text. Send it without the quotes.", line: 1 };
  const source = given.replace(NAMELESS_AT_START, `$& ${UNNAMED}`);
  const written = statementsOf(source);
  if (!written) return { body: source };
  const { text, main } = withoutExports(source, written);
  const statements = text === source ? written : statementsOf(text);
  return statements ? withEntry(text, statements, main) : { body: text };
}
