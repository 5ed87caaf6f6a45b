import { type Chain, extend } from "./chain.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import type { Built, Composite, Lineage, Place, Sketch, Use, Where } from "./lineage.ts";
import { COMPUTED_KEY, ELEMENT, isWildcard, LENGTH, stepOf } from "./lineage.ts";
import { endOf, spell } from "./paths.ts";

export interface Demand {
  path: string[];
  use: Use;
}

/** How an inquiry got to where it is. */
interface Route {
  certain: boolean;
  chain: Chain;
  where?: Where;
  /** The output being explained, and whether the route is still inside it. Null for a throw or a call. */
  output: string[] | null;
  inOutput?: boolean;
}

/** A field of an operation's response or, with no operation, of the function's input. */
export interface Finding extends Demand, Route {
  operation?: string;
}

export interface Agenda {
  /** Work is queued rather than nested, so neither a cycle nor a deep chain of calls can exhaust the stack. */
  later(task: () => void): void;
  /** The shared inquiry into a function; none if it has no live version. */
  into(name: string, demand: Demand): Inquiry | undefined;
}

/** Works out what one part of one resource rests on, and tells its listeners of each finding once. */
export class Inquiry {
  readonly findings = new Map<string, Finding>();
  readonly #listeners: ((finding: Finding) => void)[] = [];
  readonly #seen = new Map<Composite | Place["source"], Set<string>>();
  readonly #lineage: Lineage;
  readonly #agenda: Agenda;
  #inputs = 0;

  constructor(lineage: Lineage, agenda: Agenda) {
    this.#lineage = lineage;
    this.#agenda = agenda;
  }

  /** What a caller depends on by making this demand. */
  ask({ path, use }: Demand): void {
    const { output } = this.#lineage;
    const route = { certain: true, chain: undefined };
    if (use === "throws" || use === "sends") this.#reads(this.#lineage[use], { ...route, output: null });
    else this.#built(output, output.value, { path, use }, { ...route, output: path, inOutput: true });
  }

  /** What the resource itself depends on: all that it reads, and all that it hands back. */
  askAll(): void {
    this.#reads(this.#lineage.reads.keys(), { certain: true, chain: undefined, output: null });
    this.ask({ path: [], use: "whole" });
  }

  #reads(positions: Iterable<number> | undefined, route: Route): void {
    for (const position of positions ?? []) {
      const read = this.#lineage.reads[position];
      if (read) this.#place(read.source, read, { ...route, where: read, inOutput: false });
    }
  }

  #built(sketch: Sketch, built: Built | undefined, demand: Demand, route: Route): void {
    if (!built) return;
    this.#reads(built.from, demand.use === "unknown" ? { ...route, certain: false } : route);
    for (const { source, path } of built.is ?? [])
      this.#place(source, { path: [...path, ...demand.path], use: demand.use }, route);
    for (const position of built.objects ?? []) {
      const object = sketch.objects?.[position];
      if (object && this.#isNew(object, demand, route))
        this.#agenda.later(() => this.#composite(sketch, object, demand, route));
    }
  }

  #composite(sketch: Sketch, object: Composite, demand: Demand, outer: Route): void {
    const [step, ...path] = demand.path;
    if (step === undefined && demand.use === "value") return;
    const route = step === COMPUTED_KEY ? { ...outer, certain: false } : outer;
    const all = step === undefined || isWildcard(step);
    const down = (key: string) =>
      step === undefined && route.inOutput && route.output ? { ...route, output: [...route.output, key] } : route;

    if (all || step === LENGTH)
      this.#reads(object.size, demand.use === "unknown" ? { ...route, certain: false } : route);
    const fields = (object.fields ?? []).filter(({ key }) => all || stepOf(key) === step);
    for (const { key, value } of fields)
      this.#built(sketch, value, { path, use: demand.use }, down(/^\d+$/.test(key) ? ELEMENT : stepOf(key)));
    if (step !== LENGTH || path.length > 0)
      this.#built(sketch, object.others, { path, use: demand.use }, down(ELEMENT));
    if (all || fields.every(({ open }) => open)) this.#built(sketch, object.base, demand, route);
  }

  #place(source: Place["source"], wanted: Demand, route: Route): void {
    const end = endOf(wanted.path);
    const { path, use }: Demand = end === undefined ? wanted : { path: wanted.path.slice(0, end), use: "unknown" };
    const demand = { path, use };
    if (!this.#isNew(source, demand, route)) return;
    if (source === "input") {
      const tooMany = ++this.#inputs > LINEAGE_LIMITS.pathsPerFunction && use !== "called";
      this.#find(tooMany ? { ...route, path: [], use: "unknown" } : { ...route, path, use });
      return;
    }

    const call = this.#lineage.calls[source];
    if (!call) return;
    const where = route.where ?? call;
    if ("operation" in call) {
      const certain = route.certain && use !== "unknown" && !path.includes(COMPUTED_KEY);
      this.#find({ ...route, operation: call.operation, path, use: use === "unknown" ? use : "value", certain, where });
      return;
    }

    const hear = (finding: Finding) => {
      const link = { function: call.function, output: finding.output && spell(finding.output) };
      const chain = extend(route.chain, extend(link, finding.chain));
      const onward = { certain: route.certain && finding.certain, chain, output: route.output };
      if (finding.operation !== undefined) this.#find({ ...finding, ...onward, where });
      else if (finding.use === "called") this.#reads(call.under, onward);
      else for (const input of call.inputs) this.#built(input, input.value, finding, { ...onward, where: call });
    };
    const callee = this.#agenda.into(call.function, demand);
    if (!callee) {
      this.#agenda.later(() => hear({ path: [], use: "unknown", certain: false, chain: undefined, output: null }));
      return;
    }
    callee.#listeners.push(hear);
    for (const finding of callee.findings.values()) this.#agenda.later(() => hear(finding));
  }

  #find(finding: Finding): void {
    const { operation, use, certain, path } = finding;
    const name = `${operation ?? ""} ${use} ${certain} ${path.join(".")}`;
    const known = this.findings.get(name);
    // A chain that names an output says more than one that does not.
    if (known && !(namesNoOutput(known.chain) && !namesNoOutput(finding.chain))) return;
    this.findings.set(name, finding);
    if (!known) for (const hear of this.#listeners) this.#agenda.later(() => hear(finding));
  }

  #isNew(subject: Composite | Place["source"], { path, use }: Demand, { certain }: Route): boolean {
    const seen = this.#seen.get(subject) ?? new Set();
    this.#seen.set(subject, seen);
    return seen.size < seen.add(`${use} ${certain} ${path.join(".")}`).size;
  }
}

function namesNoOutput(chain: Chain): boolean {
  while (chain && "near" in chain) chain = chain.near;
  return chain?.output === null;
}
