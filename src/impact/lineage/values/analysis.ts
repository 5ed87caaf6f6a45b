import { Ledger, positionsOf, type Reads } from "../ledger.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { KeyOf, Place, Use } from "../lineage.ts";
import { Flow, type Target } from "./flow.ts";
import {
  type Arguments,
  type Callable,
  type Cell,
  type Container,
  type Global,
  NOTHING,
  only,
  scalar,
  type Value,
} from "./value.ts";

/** Ends the analysis of a function; what it calls is then reported as not followed. */
export class Unfollowable extends Error {}

/**
 * A spot in the code, as reached through one chain of helper calls. Whatever is made there is made once, however often
 * a loop comes by, which is why every loop reaches a fixed point.
 */
export class Site {
  container?: Container;
  callable?: Callable;
  readonly cell: Cell = { value: NOTHING };
  #within?: Map<unknown, Site>;

  at(key: unknown): Site {
    this.#within ??= new Map();
    const site = this.#within.get(key) ?? new Site();
    this.#within.set(key, site);
    return site;
  }
}

/** The state of the analysis of one function. */
export class Analysis {
  readonly ledger = new Ledger();
  readonly flow: Flow;
  /** In this analysis a value's `needs` are the fields that spoil it by being null, rather than by being missing. */
  readonly forNulls: boolean;
  readonly keyOf: KeyOf;
  readonly invoke: (callee: Value, args: Arguments, self?: Value) => Value;
  /** The chain of calls that is running, and the syntax node within it. */
  context = new Site();
  node: unknown;
  line = 1;
  /** The nearest catch. */
  handler: Target | undefined;
  /** Containers that stand for many objects, but in this pass of a loop for the one at hand. */
  atHand = new Set<Container>();
  readonly #globals = new Map<string, Global>();
  #steps = 0;

  constructor(
    keyOf: KeyOf,
    invoke: (a: Analysis, callee: Value, args: Arguments, self?: Value) => Value,
    forNulls: boolean,
  ) {
    this.forNulls = forNulls;
    this.flow = new Flow((steps) => this.spend(steps), forNulls);
    this.invoke = (callee, args, self) => invoke(this, callee, args, self);
    this.keyOf = keyOf;
    this.flow.control = this.ledger.read({ source: "input", path: [] }, "called", {});
  }

  get site(): Site {
    return this.context.at(this.node);
  }

  spend(steps: number): void {
    // Sets of reads get slower as they grow.
    this.#steps += steps * (1 + this.ledger.reads.length / 2_000);
    if (this.#steps > LINEAGE_LIMITS.steps) throw new Unfollowable("The function is too involved to follow.");
  }

  /** Runs code in another context, and comes back to the current spot. */
  within<T>(context: Site, run: () => T): T {
    const { context: outer, node, line } = this;
    this.context = context;
    const result = run();
    Object.assign(this, { context: outer, node, line });
    return result;
  }

  read(place: Place, use: Use): Reads {
    this.spend(1 + place.path.length / 2);
    return this.ledger.read(place, use, { line: this.line });
  }

  global(names: string[]): Value {
    const atom = this.#globals.get(names.join(".")) ?? { kind: "global", names };
    this.#globals.set(names.join("."), atom);
    return only(atom);
  }

  /** The code throws here unless these needs are met. */
  require(needs: Reads): void {
    const unmet = needs & ~this.flow.met;
    if (unmet === 0n || !this.flow.live) return;
    this.mayThrow(this.forNulls ? this.relyOn(unmet) : this.ledger.behind(unmet));
    this.flow.met |= unmet;
  }

  /** The code goes wrong here if one of these needs is null and has not been checked. Gives the reads that say so. */
  relyOn(needs: Reads, use: "assumed" | "passed" = "assumed"): Reads {
    const unchecked = this.forNulls && this.flow.live ? this.ledger.direct(needs) & ~this.flow.met : 0n;
    if (unchecked === 0n) return 0n;
    this.ledger.explained |= unchecked;
    const places = positionsOf(unchecked).flatMap((position) => this.ledger.reads[position] ?? []);
    return places.reduce((reads, place) => reads | this.read(place, use), 0n);
  }

  /** The code tests whether this value is there. */
  checksForNull(value: Value): void {
    this.ledger.explained |= value.needs;
  }

  raise(error: Value): undefined {
    if (this.handler) return this.flow.jump(this.handler, error);
    if (this.flow.live) this.ledger.throws |= this.flow.control;
    this.flow.live = false;
  }

  /** try and catch. Any code may throw for reasons of its own, so the catch is always followed. */
  attempt(body: () => Value | undefined, recover: (error: Value) => Value | undefined): Value {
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

  mayThrow(reads: Reads): void {
    const { handler } = this;
    if (handler) this.flow.fork(reads, [() => this.flow.jump(handler, scalar(reads)), () => NOTHING]);
    else this.ledger.throws |= reads;
  }
}
