import type { Expression, Node, Statement } from "@babel/types";
import type { Analysis, Site } from "../values/analysis.ts";
import type { Target } from "../values/flow.ts";
import type { Cell, Value } from "../values/value.ts";

/** A statement that a jump may leave or have to pass. */
export interface Exit {
  outer?: Exit;
  labels?: string[];
  break?: Target;
  continue?: Target;
  return?: Target;
  /** The list that a generator fills. */
  yield?: Value;
  /** Only a break that names it leaves it. */
  onlyByLabel?: boolean;
  finally?: () => void;
}

/** Expressions and statements hold each other, so each is handed the other. */
export interface Interpreter {
  a: Analysis;
  evaluate(node: Expression | Node, scope: Scope): Value;
  execute(statements: Statement[], scope: Scope): void;
}

/** The variables in view, and the statements that enclose the code. */
export class Scope {
  readonly run: Interpreter;
  readonly exit: Exit | undefined;
  readonly #site: Site;
  readonly #parent: Scope | undefined;
  readonly #isFunction: boolean;
  readonly #cells = new Map<string, Cell>();

  constructor(run: Interpreter, site: Site, parent?: Scope, exit?: Exit) {
    this.run = run;
    this.#site = site;
    this.#parent = parent;
    this.#isFunction = !parent || exit?.return !== undefined;
    this.exit = this.#isFunction ? exit : exit ? { ...exit, outer: parent?.exit } : parent?.exit;
  }

  inner(node: Node, exit?: Exit): Scope {
    return new Scope(this.run, this.run.a.context.at(node).at("variables"), this, exit);
  }

  /** A `var` is hoisted to its function. */
  declare(name: string, hoisted = false): Cell {
    if (hoisted && !this.#isFunction && this.#parent) return this.#parent.declare(name, true);
    const { cell } = this.#site.at(name);
    this.#cells.set(name, cell);
    return cell;
  }

  find(name: string): Cell | undefined {
    return this.#cells.get(name) ?? this.#parent?.find(name);
  }
}
