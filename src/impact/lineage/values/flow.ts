import { chosenBy, intersect, type ReadSet } from "../recorder.ts";
import { BOTTOM, type Cell, NULLISH, type Value } from "./domain.ts";
import { join, soleAtom, subsumes, withReads } from "./value.ts";

/** The state of one path through the code when it reaches a join point. */
interface PathState {
  changes: Map<Cell, Value>;
  value: Value;
  control: ReadSet;
  guarded: ReadSet;
}

/** The destination of a return, break, continue or throw. `mark` is a position in the undo log. */
export interface JumpTarget {
  readonly mark: number;
}

/**
 * Tracks control flow. All paths share one set of cells, and each branch is undone before the next is taken. At a join
 * point, only the cells on which the paths disagree come to depend on the conditions that separated the paths.
 */
export class Flow {
  /** The control dependence: the reads that decide whether the current code runs. */
  control: ReadSet = 0n;
  /** The `needs` that have been checked on every path to here. */
  guarded: ReadSet = 0n;
  /** False after a jump, until the next join point. */
  reachable = true;
  readonly #undoLog: { cell: Cell; previous: Value }[] = [];
  readonly #jumps: (PathState & { target: JumpTarget })[] = [];
  /** Charges the analysis's step budget. Cheap work counts as a fraction of a step. */
  readonly #spend: (steps: number) => void;
  /** True in the pass that looks for fields which are null instead of missing. */
  readonly #forNulls: boolean;

  constructor(spend: (steps: number) => void, forNulls: boolean) {
    this.#spend = spend;
    this.#forNulls = forNulls;
  }

  /** A strong update, which replaces the cell's value. */
  set(cell: Cell, value: Value): void {
    this.#spend(1 + value.atoms.size / 4);
    this.#undoLog.push({ cell, previous: cell.value });
    cell.value = value;
  }

  /** A weak update, which joins a value with the one that the cell holds. */
  add(cell: Cell, value: Value): void {
    this.set(cell, join([cell.value, value]));
  }

  /** Runs each branch under the condition, and returns the join of their results. */
  fork(condition: ReadSet, branches: (() => Value | undefined)[]): Value {
    if (!this.reachable) return BOTTOM;
    const { control, guarded } = this;
    const mark = this.#undoLog.length;
    const firstJump = this.#jumps.length;
    const states: PathState[] = [];
    for (const branch of branches) {
      this.#resume(control | condition, guarded);
      const value = branch() ?? BOTTOM;
      if (this.reachable) states.push(this.#capture(mark, value));
      this.#undo(mark);
    }
    return this.#joinPaths(states, control, firstJump);
  }

  /** Runs code that may jump to its end. */
  block(body: (end: JumpTarget) => Value | undefined): Value {
    if (!this.reachable) return BOTTOM;
    const { control } = this;
    const end = { mark: this.#undoLog.length };
    const firstJump = this.#jumps.length;
    const value = body(end) ?? BOTTOM;
    const states: PathState[] = [];
    this.#spend(this.#jumps.length - firstJump);
    for (const jump of this.#jumps.splice(firstJump)) (jump.target === end ? states : this.#jumps).push(jump);
    if (states.length === 0) return value;
    if (this.reachable) states.push(this.#capture(end.mark, value));
    this.#undo(end.mark);
    return this.#joinPaths(states, control, firstJump);
  }

  jump(target: JumpTarget, value: Value = BOTTOM): undefined {
    if (this.reachable) this.#jumps.push({ ...this.#capture(target.mark, value), target });
    this.reachable = false;
  }

  /** Repeats a pass until it changes nothing and does not return true. Only a jump leaves the loop. */
  fixpoint(pass: () => boolean | undefined): undefined {
    for (let again = true, first = true; again && this.reachable; first = false) {
      const { control, guarded } = this;
      const mark = this.#undoLog.length;
      again = pass() === true;
      if (!this.reachable) return;
      const { changes } = this.#capture(mark, BOTTOM);
      this.#undo(mark);
      const fresh = new Set([...changes.keys()].filter((cell) => cell.exists?.value === BOTTOM));
      for (const [cell, value] of changes) {
        again ||= !subsumes(cell.value, value);
        this.set(cell, fresh.has(cell) ? value : join([cell.value, value]));
      }
      // Only a second pass shows that a changed cell depends on the number of iterations.
      again ||= this.control !== control || (first && changes.size > 0);
      this.guarded &= guarded;
    }
    this.reachable = false;
  }

  #resume(control: ReadSet, guarded: ReadSet): void {
    this.control = control;
    this.guarded = guarded;
    this.reachable = true;
  }

  #capture(mark: number, value: Value): PathState {
    this.#spend(1 + (this.#undoLog.length - mark) / 2);
    const changes = new Map<Cell, Value>();
    for (const { cell } of this.#undoLog.slice(mark)) changes.set(cell, cell.value);
    return { changes, value, control: this.control, guarded: this.guarded };
  }

  #undo(mark: number): void {
    for (const { cell, previous } of this.#undoLog.splice(mark).reverse()) cell.value = previous;
  }

  #joinPaths(states: PathState[], control: ReadSet, firstJump: number): Value {
    const conditions = states.reduce((reads, state) => reads | state.control, 0n) & ~control;
    const checked = this.#forNulls ? states.reduce((reads, state) => reads | state.guarded, 0n) : 0n;
    /** In `due ? format(due) : null`, the result is null whenever `due` is, so the result still needs `due`. */
    const needsOn = (path: PathState, value: Value) =>
      (value.needs | (soleAtom(value) === NULLISH ? checked & path.control : 0n)) & ~path.guarded;
    const merge = (paths: PathState[], valueOn: (path: PathState) => Value) => {
      this.#spend(states.length);
      const [first = BOTTOM, ...rest] = paths.map(valueOn);
      if (rest.every((value) => value === first)) return first;
      const value = join(paths.map((path) => ({ ...valueOn(path), needs: needsOn(path, valueOn(path)) })));
      this.#spend((value.atoms.size * paths.length) / 8);
      return withReads(value, conditions, value.atoms.has(NULLISH) ? chosenBy(conditions) : 0n);
    };

    const cells = new Set(states.flatMap(({ changes }) => [...changes.keys()]));
    const merged = Array.from(cells, (cell) => {
      const { exists } = cell;
      const paths = exists?.value === BOTTOM ? states.filter(({ changes }) => changes.has(exists)) : states;
      return { cell, value: merge(paths, ({ changes }) => changes.get(cell) ?? cell.value) };
    });
    for (const { cell, value } of merged) this.set(cell, value);

    // The following code runs only if none of the pending jumps was taken.
    this.#spend(this.#jumps.length - firstJump);
    this.control = this.#jumps.slice(firstJump).reduce((reads, jump) => reads | jump.control, control);
    this.guarded = intersect(states.map(({ guarded }) => guarded));
    this.reachable = states.length > 0;
    return merge(states, ({ value }) => value);
  }
}
