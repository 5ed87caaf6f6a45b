import { chosenBy, type Reads } from "../ledger.ts";
import { type Cell, covers, join, NOTHING, NULLISH, plus, soleAtom, type Value } from "./value.ts";

/** The state in which one path through the code arrives where paths meet. */
interface Arrival {
  changes: Map<Cell, Value>;
  value: Value;
  control: Reads;
  met: Reads;
}

/** Where a return, break, continue or throw goes. */
export interface Target {
  readonly mark: number;
}

/**
 * Follows every path through the code on one set of cells, by undoing a branch before it takes the next. Where paths
 * meet, a cell on which they disagree comes to depend on the conditions that parted them, and no other cell does.
 */
export class Flow {
  /** The reads that decide whether the current code runs. */
  control: Reads = 0n;
  /** The `needs` that have been checked on every path to here. */
  met: Reads = 0n;
  /** False after a jump, until paths meet again. */
  live = true;
  readonly #trail: { cell: Cell; was: Value }[] = [];
  readonly #jumps: (Arrival & { target: Target })[] = [];
  readonly #spend: (steps: number) => void;
  readonly #forNulls: boolean;

  constructor(spend: (steps: number) => void, forNulls: boolean) {
    this.#spend = spend;
    this.#forNulls = forNulls;
  }

  set(cell: Cell, value: Value): void {
    this.#spend(1 + value.atoms.size / 4);
    this.#trail.push({ cell, was: cell.value });
    cell.value = value;
  }

  add(cell: Cell, value: Value): void {
    this.set(cell, join([cell.value, value]));
  }

  /** Takes each branch under the condition, and gives what any of them gave. */
  fork(condition: Reads, branches: (() => Value | undefined)[]): Value {
    if (!this.live) return NOTHING;
    const { control, met } = this;
    const mark = this.#trail.length;
    const since = this.#jumps.length;
    const arrivals: Arrival[] = [];
    for (const branch of branches) {
      this.#resume(control | condition, met);
      const value = branch() ?? NOTHING;
      if (this.live) arrivals.push(this.#arrive(mark, value));
      this.#undo(mark);
    }
    return this.#meet(arrivals, control, since);
  }

  /** Runs code that may jump to its end. */
  block(body: (end: Target) => Value | undefined): Value {
    if (!this.live) return NOTHING;
    const { control } = this;
    const end = { mark: this.#trail.length };
    const since = this.#jumps.length;
    const value = body(end) ?? NOTHING;
    const arrivals: Arrival[] = [];
    this.#spend(this.#jumps.length - since);
    for (const jump of this.#jumps.splice(since)) (jump.target === end ? arrivals : this.#jumps).push(jump);
    if (arrivals.length === 0) return value;
    if (this.live) arrivals.push(this.#arrive(end.mark, value));
    this.#undo(end.mark);
    return this.#meet(arrivals, control, since);
  }

  jump(target: Target, value: Value = NOTHING): undefined {
    if (this.live) this.#jumps.push({ ...this.#arrive(target.mark, value), target });
    this.live = false;
  }

  /** Repeats a pass until another would change nothing; a pass asks for one more with `true`. Only a jump leaves. */
  repeat(pass: () => boolean | undefined): undefined {
    for (let again = true, first = true; again && this.live; first = false) {
      const { control, met } = this;
      const mark = this.#trail.length;
      again = pass() === true;
      if (!this.live) return;
      const { changes } = this.#arrive(mark, NOTHING);
      this.#undo(mark);
      const fresh = new Set([...changes.keys()].filter((cell) => cell.exists?.value === NOTHING));
      for (const [cell, value] of changes) {
        again ||= !covers(cell.value, value);
        this.set(cell, fresh.has(cell) ? value : join([cell.value, value]));
      }
      // Only a second pass shows that a changed cell depends on how many passes there are.
      again ||= this.control !== control || (first && changes.size > 0);
      this.met &= met;
    }
    this.live = false;
  }

  #resume(control: Reads, met: Reads): void {
    this.control = control;
    this.met = met;
    this.live = true;
  }

  #arrive(mark: number, value: Value): Arrival {
    this.#spend(1 + (this.#trail.length - mark) / 2);
    const changes = new Map<Cell, Value>();
    for (const { cell } of this.#trail.slice(mark)) changes.set(cell, cell.value);
    return { changes, value, control: this.control, met: this.met };
  }

  #undo(mark: number): void {
    for (const { cell, was } of this.#trail.splice(mark).reverse()) cell.value = was;
  }

  #meet(arrivals: Arrival[], control: Reads, since: number): Value {
    const parted = arrivals.reduce((reads, arrival) => reads | arrival.control, 0n) & ~control;
    const checked = this.#forNulls ? arrivals.reduce((reads, arrival) => reads | arrival.met, 0n) : 0n;
    /** In `due ? format(due) : null`, the path that the check for null chose gives a null of its own. */
    const needsOn = (path: Arrival, value: Value) =>
      (value.needs | (soleAtom(value) === NULLISH ? checked & path.control : 0n)) & ~path.met;
    const merge = (paths: Arrival[], valueOn: (path: Arrival) => Value) => {
      this.#spend(arrivals.length);
      const [first = NOTHING, ...rest] = paths.map(valueOn);
      if (rest.every((value) => value === first)) return first;
      const value = join(paths.map((path) => ({ ...valueOn(path), needs: needsOn(path, valueOn(path)) })));
      this.#spend((value.atoms.size * paths.length) / 8);
      return plus(value, parted, value.atoms.has(NULLISH) ? chosenBy(parted) : 0n);
    };

    const cells = new Set(arrivals.flatMap(({ changes }) => [...changes.keys()]));
    const merged = Array.from(cells, (cell) => {
      const { exists } = cell;
      const paths = exists?.value === NOTHING ? arrivals.filter(({ changes }) => changes.has(exists)) : arrivals;
      return { cell, value: merge(paths, ({ changes }) => changes.get(cell) ?? cell.value) };
    });
    for (const { cell, value } of merged) this.set(cell, value);

    // What follows runs only if none of the jumps that are still under way was taken.
    this.#spend(this.#jumps.length - since);
    this.control = this.#jumps.slice(since).reduce((reads, jump) => reads | jump.control, control);
    this.met = arrivals.reduce((met, arrival) => met & arrival.met, arrivals[0]?.met ?? 0n);
    this.live = arrivals.length > 0;
    return merge(arrivals, ({ value }) => value);
  }
}
