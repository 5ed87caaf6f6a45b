import { type Chain, extend } from "./chain.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import type { Built, Composite, Lineage, Passed, Place, Sketch, Use, Where } from "./lineage.ts";
import { ANY_KEY, COMPUTED_KEY, ELEMENT, failsOnNull, isWildcard, LENGTH, stepOf } from "./lineage.ts";
import type { Absence, FindAbsence } from "./outputs.ts";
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

/** A field of an operation's response, an output that a function does not return, or else a field of the input. */
export interface Finding extends Demand, Route {
  operation?: string;
  absent?: Absence & { function: string };
}

export interface Agenda {
  /** Work is queued rather than nested, so neither a cycle nor a deep chain of calls can exhaust the stack. */
  later(task: () => void): void;
  /** The shared inquiry into a function; none if it has no live version. */
  into(name: string, demand: Demand): Inquiry | undefined;
  findAbsence?: FindAbsence;
  /** Finds an output that a function used to return, whatever is asked of it. */
  findLoss?: FindAbsence;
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
  askAll(use: "whole" | "passed"): void {
    this.#reads(this.#lineage.reads.keys(), { certain: true, chain: undefined, output: null });
    this.ask({ path: [], use });
  }

  #reads(positions: Iterable<number> | undefined, outer: Route, use?: Use): void {
    for (const position of positions ?? []) {
      const read = this.#lineage.reads[position];
      if (!read) continue;
      const route = { ...outer, where: read, inOutput: false };
      this.#place(read.source, { path: read.path, use: use ?? read.use }, route);
      if (read.named && this.#agenda.findAbsence) this.#place(read.source, { path: read.path, use: "named" }, route);
    }
  }

  #built(sketch: Sketch, built: Built | undefined, demand: Demand, route: Route): void {
    if (!built) return;
    if (demand.use !== "named")
      this.#reads(built.from, demand.use === "unknown" ? { ...route, certain: false } : route);
    // A value that may come from several places names a field of none.
    else if ((built.is?.length ?? 0) + (built.objects?.length ?? 0) > 1) return;
    if (demand.use === "assumed" && demand.path.length === 0) this.#reads(built.nullWith, route, "assumed");
    for (const place of built.is ?? []) this.#place(place.source, demandOn(place, demand), route);
    for (const position of built.objects ?? []) {
      const object = sketch.objects?.[position];
      if (object && this.#isNew(object, demand, route))
        this.#agenda.later(() => this.#composite(sketch, object, demand, route));
    }
  }

  #composite(sketch: Sketch, object: Composite, demand: Demand, outer: Route): void {
    const [step, ...path] = demand.path;
    if (step === undefined && ["value", "assumed", "named"].includes(demand.use)) return;
    const route = step === COMPUTED_KEY ? { ...outer, certain: false } : outer;
    const all = step === undefined || isWildcard(step);
    const down = (key: string) =>
      step === undefined && route.inOutput && route.output ? { ...route, output: [...route.output, key] } : route;

    if ((all || step === LENGTH) && demand.use !== "named")
      this.#reads(object.size, demand.use === "unknown" ? { ...route, certain: false } : route);
    const fields = (object.fields ?? []).filter(({ key }) => all || stepOf(key) === step);
    const reachesBase = all || fields.every(({ open }) => open);
    const candidates = [...fields, object.others, reachesBase && object.base].filter(Boolean);
    if (demand.use === "named" && candidates.length > 1) return;
    for (const { key, value } of fields)
      this.#built(sketch, value, { path, use: demand.use }, down(/^\d+$/.test(key) ? ELEMENT : stepOf(key)));
    if (step !== LENGTH || path.length > 0)
      this.#built(sketch, object.others, { path, use: demand.use }, down(ELEMENT));
    if (reachesBase) this.#built(sketch, object.base, demand, route);
  }

  #place(source: Place["source"], wanted: Demand, route: Route): void {
    const end = endOf(wanted.path);
    if (wanted.use === "named" && end !== undefined) return;
    const { path, use }: Demand = end === undefined ? wanted : { path: wanted.path.slice(0, end), use: "unknown" };
    const demand = { path, use };
    if (!this.#isNew(source, demand, route)) return;
    if (use === "named") {
      this.#named(source, path, route);
      return;
    }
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
      const found = use === "unknown" || failsOnNull(use) ? use : "value";
      this.#find({ ...route, operation: call.operation, path, use: found, certain, where });
      return;
    }

    const loss = this.#agenda.findLoss?.(call.function, path);
    if (loss)
      this.#find({ ...route, absent: { ...loss, function: call.function }, path: loss.path, use: "named", where });
    const hear = (finding: Finding) => {
      const link = { function: call.function, output: finding.output && spell(finding.output) };
      const chain = extend(route.chain, extend(link, finding.chain));
      const onward = { certain: route.certain && finding.certain, chain, output: route.output };
      if (finding.operation !== undefined || finding.absent) this.#find({ ...finding, ...onward, where });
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

  /** Whether a field of the input exists is for the caller to find out. */
  #named(source: Place["source"], path: string[], route: Route): void {
    const call = source === "input" ? undefined : this.#lineage.calls[source];
    if (source === "input" && this.#inputs <= LINEAGE_LIMITS.pathsPerFunction)
      this.#find({ ...route, path, use: "named" });
    if (!call || "operation" in call) return;
    const absence = this.#agenda.findAbsence?.(call.function, path);
    if (absence)
      this.#find({ ...route, absent: { ...absence, function: call.function }, path: absence.path, use: "named" });
  }

  #find(finding: Finding): void {
    const { operation, absent, use, certain, path } = finding;
    const name = `${operation ?? absent?.function ?? ""} ${use} ${certain} ${path.join(".")}`;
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

/** Where the field has been checked for null, only what lies inside it is still handed on unchecked. */
function demandOn({ path: start, notNull }: Passed, { path: rest, use }: Demand): Demand {
  const path = [...start, ...rest];
  if (!failsOnNull(use) || !notNull?.includes(rest.join("."))) return { path, use };
  return use === "passed" ? { path: [...path, ANY_KEY], use } : { path, use: "value" };
}

function namesNoOutput(chain: Chain): boolean {
  while (chain && "near" in chain) chain = chain.near;
  return chain?.output === null;
}
