import type { Node } from "@babel/types";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { AccessPath, KeyResolver, Use } from "../lineage.ts";
import { type ReadSet, Recorder, readIndexes } from "../recorder.ts";
import { type Arguments, BOTTOM, type Callable, type Cell, type Container, type Global, type Value } from "./domain.ts";
import { Flow, type JumpTarget } from "./flow.ts";
import { exactly, untracked } from "./value.ts";

/** Aborts the analysis of a function. Everything that the function calls is then reported as not followed. */
export class AnalysisAborted extends Error {}

export const unsupportedSyntax = ({ type }: Node) =>
  new AnalysisAborted(`The analysis does not follow this syntax (${type}).`);

/**
 * An allocation site: a position in the code, reached through one chain of calls. A site creates its container,
 * callable or cell only once, however often a loop passes it. That keeps the heap finite, so every loop reaches a fixed
 * point.
 */
export class Site {
  container?: Container;
  callable?: Callable;
  readonly cell: Cell = { value: BOTTOM };
  #children?: Map<unknown, Site>;

  at(key: unknown): Site {
    this.#children ??= new Map();
    const site = this.#children.get(key) ?? new Site();
    this.#children.set(key, site);
    return site;
  }
}

type Invoke = (analysis: Analysis, callee: Value, args: Arguments, self?: Value) => Value;

/** The state of the analysis of one function. */
export class Analysis {
  readonly recorder = new Recorder();
  readonly flow: Flow;
  /** True in the analysis for nulls, where a value's `needs` are about fields being null instead of missing. */
  readonly forNulls: boolean;
  readonly keyOf: KeyResolver;
  /** Calls a value. It is passed in because library/, which implements it, imports this folder. */
  readonly invoke: (callee: Value, args: Arguments, self?: Value) => Value;
  /** The calling context, and the current syntax node within it. */
  context = new Site();
  node: unknown;
  line = 1;
  /** The innermost catch block. */
  handler: JumpTarget | undefined;
  /** Summary containers that, in this iteration of a loop, stand for only the current object. */
  recent = new Set<Container>();
  readonly #globals = new Map<string, Global>();
  #steps = 0;

  constructor(keyOf: KeyResolver, invoke: Invoke, forNulls: boolean) {
    this.forNulls = forNulls;
    this.flow = new Flow((steps) => this.spend(steps), forNulls);
    this.invoke = (callee, args, self) => invoke(this, callee, args, self);
    this.keyOf = keyOf;
    this.flow.control = this.recorder.read({ source: "input", path: [] }, "called", {});
  }

  get site(): Site {
    return this.context.at(this.node);
  }

  /** Moves to a syntax node. Reads are then reported on the line where `lineNode` starts. */
  moveTo(node: Node, lineNode: Node = node): void {
    this.node = node;
    this.line = lineNode.loc?.start.line ?? this.line;
  }

  /** Charges work against the budget of steps, and aborts the analysis when the budget is used up. */
  spend(steps: number): void {
    // Sets of reads get slower as they grow.
    this.#steps += steps * (1 + this.recorder.reads.length / 2_000);
    if (this.#steps > LINEAGE_LIMITS.steps) throw new AnalysisAborted("The function is too involved to follow.");
  }

  /** Runs code in another calling context, and then restores the current position. */
  inContext<T>(context: Site, interpreter: () => T): T {
    const { context: outer, node, line } = this;
    this.context = context;
    const result = interpreter();
    Object.assign(this, { context: outer, node, line });
    return result;
  }

  read(place: AccessPath, use: Use): ReadSet {
    this.spend(1 + place.path.length / 2);
    return this.recorder.read(place, use, { line: this.line });
  }

  global(names: string[]): Value {
    const atom = this.#globals.get(names.join(".")) ?? { kind: "global", names };
    this.#globals.set(names.join("."), atom);
    return exactly(atom);
  }

  /** Records that the code throws here if one of these fields is missing and has not been checked. */
  requirePresent(needs: ReadSet): void {
    const unguarded = needs & ~this.flow.guarded;
    if (unguarded === 0n || !this.flow.reachable) return;
    this.mayThrow(this.forNulls ? this.assumeNonNull(unguarded) : this.recorder.behind(unguarded));
    this.flow.guarded |= unguarded;
  }

  /** Records that the code goes wrong here if one of these fields is null and unchecked. Returns the recorded reads. */
  assumeNonNull(needs: ReadSet, use: "assumed" | "passed" = "assumed"): ReadSet {
    const unchecked = this.forNulls && this.flow.reachable ? this.recorder.direct(needs) & ~this.flow.guarded : 0n;
    if (unchecked === 0n) return 0n;
    this.recorder.classified |= unchecked;
    const places = readIndexes(unchecked).flatMap((position) => this.recorder.reads[position] ?? []);
    return places.reduce((reads, place) => reads | this.read(place, use), 0n);
  }

  /** Records that the code tests this value for null. */
  noteNullCheck(value: Value): void {
    this.recorder.classified |= value.needs;
  }

  /** Interprets a `throw`. */
  raise(error: Value): undefined {
    if (this.handler) return this.flow.jump(this.handler, error);
    if (this.flow.reachable) this.recorder.throws |= this.flow.control;
    this.flow.reachable = false;
  }

  /** Interprets try and catch. Any code may throw for reasons of its own, so the catch block is always analysed. */
  tryCatch(body: () => Value | undefined, recover: (error: Value) => Value | undefined): Value {
    const { flow, handler } = this;
    return flow.block((done) => {
      const error = flow.block((caught) => {
        this.handler = caught;
        this.mayThrow(0n);
        const value = body();
        this.mayThrow(0n);
        this.handler = handler;
        return flow.jump(done, value);
      });
      return recover(error);
    });
  }

  /** Records that the code may throw here, depending on these reads. */
  mayThrow(reads: ReadSet): void {
    const { handler } = this;
    if (handler) this.flow.fork(reads, [() => this.flow.jump(handler, untracked(reads)), () => BOTTOM]);
    else this.recorder.throws |= reads;
  }
}
