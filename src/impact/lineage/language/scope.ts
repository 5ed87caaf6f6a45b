import type { Expression, Node, Statement } from "@babel/types";
import type { Analysis, Site } from "../values/analysis.ts";
import type { Cell, Value } from "../values/domain.ts";
import type { JumpTarget } from "../values/flow.ts";

/** An enclosing statement that a jump may leave or pass through. */
export interface Exit {
  outer?: Exit;
  labels?: string[];
  break?: JumpTarget;
  continue?: JumpTarget;
  return?: JumpTarget;
  /** The list that a generator fills. */
  yield?: Value;
  /** Only a `break` with this statement's label leaves it. */
  onlyByLabel?: boolean;
  finally?: () => void;
}

/** Expressions and statements contain each other, so they call each other through this object instead of importing. */
export interface Interpreter {
  analysis: Analysis;
  evaluate(node: Expression | Node, scope: Scope): Value;
  execute(statements: Statement[], scope: Scope): void;
}

/** A lexical scope: the visible variables, and the statements that enclose the code. */
export class Scope {
  readonly interpreter: Interpreter;
  readonly exit: Exit | undefined;
  readonly #site: Site;
  readonly #parent: Scope | undefined;
  readonly #isFunction: boolean;
  readonly #cells = new Map<string, Cell>();

  constructor(interpreter: Interpreter, site: Site, parent?: Scope, exit?: Exit) {
    this.interpreter = interpreter;
    this.#site = site;
    this.#parent = parent;
    this.#isFunction = !parent || exit?.return !== undefined;
    this.exit = this.#isFunction ? exit : exit ? { ...exit, outer: parent?.exit } : parent?.exit;
  }

  inner(node: Node, exit?: Exit): Scope {
    return new Scope(this.interpreter, this.interpreter.analysis.context.at(node).at("variables"), this, exit);
  }

  /** Declares a variable and returns its cell. A `hoisted` variable, declared with `var`, belongs to its function. */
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
