// Demand-driven analysis across functions. A query follows one demand backwards through a resource's lineage, and
// starts further queries in the functions that the resource calls.
import { keyToStep } from "../../platform/field-paths.ts";
import { type Chain, concatChains } from "./chain.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import {
  type AccessPath,
  type Alias,
  failsOnNull,
  functionCallAt,
  type Lineage,
  type Location,
  type ObjectNode,
  type Use,
  type ValueGraph,
  type ValueNode,
} from "./lineage.ts";
import type { Absence, FindAbsence } from "./outputs.ts";
import {
  ANY_KEY,
  beforeWriteStep,
  COMPUTED_KEY,
  cutoffIndex,
  ELEMENT,
  formatRead,
  isIndex,
  isWildcard,
  isWriteStep,
  LENGTH,
  WRITE_ID,
} from "./paths.ts";

/** What a caller wants from a function: a path into its output, and how the caller uses it. */
export interface Demand {
  path: string[];
  use: Use;
}

/** How a query reached its current position. */
interface Route {
  certain: boolean;
  chain: Chain;
  where?: Location;
  /** The output being traced, or null for a throw or a call. `inOutput` is true while the route is still inside it. */
  output: string[] | null;
  inOutput?: boolean;
}

/** One result of a query: a field of a response, an output that a function does not return, or a field of the input. */
export interface Finding extends Demand, Route {
  operation?: string;
  absent?: Absence & { function: string };
}

/** The worklist and the lookups that all the queries of one tracer share. */
export interface Worklist {
  /** Queues a task instead of nesting it, so neither a cycle nor a deep chain of calls overflows the stack. */
  enqueue(task: () => void): void;
  /** Returns the memoized query for a demand on a function, or undefined if the function has no live version. */
  queryFor(name: string, demand: Demand): Query | undefined;
  findAbsence?: FindAbsence;
  /** Finds an output that a function has lost, whatever the demand's use is. */
  findLoss?: FindAbsence;
}

/** Finds what one part of one resource depends on, and reports each finding to its listeners once. */
export class Query {
  readonly findings = new Map<string, Finding>();
  /** Undefined once the query is settled, since it then has nothing more to report. */
  #listeners: ((finding: Finding) => void)[] | undefined = [];
  readonly #seen = new Map<ObjectNode | AccessPath["source"], Set<string>>();
  readonly #lineage: Lineage;
  readonly #worklist: Worklist;
  #inputCount = 0;

  constructor(lineage: Lineage, worklist: Worklist) {
    this.#lineage = lineage;
    this.#worklist = worklist;
  }

  /** Finds what a caller depends on by making this demand. */
  ask({ path, use }: Demand): void {
    const { output } = this.#lineage;
    const route = { certain: true, chain: undefined };
    if (use === "throws" || use === "sends") this.#visitReads(this.#lineage[use], { ...route, output: null });
    else this.#visitValue(output, output.value, { path, use }, { ...route, output: path, inOutput: true });
  }

  /** Finds what the resource itself depends on: everything that it reads and everything that it returns. */
  askAll(use: "whole" | "passed"): void {
    this.#visitReads(this.#lineage.reads.keys(), { certain: true, chain: undefined, output: null });
    this.ask({ path: [], use });
  }

  /** Drops all but the findings. Call it when the worklist is empty, because no further finding can then arrive. */
  settle(): void {
    this.#listeners = undefined;
    this.#seen.clear();
  }

  #visitReads(positions: Iterable<number> | undefined, outer: Route, use?: Use): void {
    for (const position of positions ?? []) {
      const read = this.#lineage.reads[position];
      if (!read) continue;
      const route = { ...outer, where: read, inOutput: false };
      this.#visitPath(read.source, { path: read.path, use: use ?? read.use }, route);
      if (read.named && this.#worklist.findAbsence)
        this.#visitPath(read.source, { path: read.path, use: "named" }, route);
    }
  }

  #visitValue(graph: ValueGraph, node: ValueNode | undefined, demand: Demand, route: Route): void {
    if (!node) return;
    if (demand.use !== "named") this.#visitReads(node.from, routeForDemand(route, demand));
    // If a value may come from several places, a read of it does not require the field of any one of them.
    else if ((node.is?.length ?? 0) + (node.objects?.length ?? 0) > 1) return;
    if (demand.use === "assumed" && demand.path.length === 0) this.#visitReads(node.nullWith, route, "assumed");
    for (const place of node.is ?? []) this.#visitPath(place.source, demandOnAlias(place, demand), route);
    for (const position of node.objects ?? []) {
      const object = graph.objects?.[position];
      if (object && this.#isNew(object, demand, route))
        this.#worklist.enqueue(() => this.#visitObject(graph, object, demand, route));
    }
  }

  #visitObject(graph: ValueGraph, object: ObjectNode, demand: Demand, outer: Route): void {
    const [step, ...path] = demand.path;
    if (step === undefined && ["value", "assumed", "named"].includes(demand.use)) return;
    if (step !== undefined && isWriteStep(step)) {
      // An object that code has built names a write by its id.
      this.#visitObject(graph, object, { ...demand, path: [WRITE_ID, ...demand.path] }, outer);
      return;
    }
    const route = step === COMPUTED_KEY ? { ...outer, certain: false } : outer;
    const all = step === undefined || isWildcard(step);
    const descend = (key: string) =>
      step === undefined && route.inOutput && route.output ? { ...route, output: [...route.output, key] } : route;

    if ((all || step === LENGTH) && demand.use !== "named")
      this.#visitReads(object.size, routeForDemand(route, demand));
    const fields = (object.fields ?? []).filter(({ key }) => all || keyToStep(key) === step);
    const reachesBase = all || fields.every(({ open }) => open);
    const candidates = [...fields, object.others, reachesBase && object.base].filter(Boolean);
    if (demand.use === "named" && candidates.length > 1) return;
    for (const { key, value } of fields)
      this.#visitValue(graph, value, { path, use: demand.use }, descend(isIndex(key) ? ELEMENT : keyToStep(key)));
    if (step !== LENGTH || path.length > 0)
      this.#visitValue(graph, object.others, { path, use: demand.use }, descend(ELEMENT));
    if (reachesBase) this.#visitValue(graph, object.base, demand, route);
  }

  #visitPath(source: AccessPath["source"], wanted: Demand, route: Route): void {
    const end = cutoffIndex(wanted.path);
    if (wanted.use === "named" && end !== undefined) return;
    const { path, use }: Demand = end === undefined ? wanted : { path: wanted.path.slice(0, end), use: "unknown" };
    const demand = { path, use };
    if (!this.#isNew(source, demand, route)) return;
    if (use === "named") {
      this.#checkExists(source, beforeWriteStep(path), route);
      return;
    }
    if (source === "input") {
      const tooMany = ++this.#inputCount > LINEAGE_LIMITS.pathsPerFunction && use !== "called";
      this.#report(tooMany ? { ...route, path: [], use: "unknown" } : { ...route, path, use });
      return;
    }

    const call = this.#lineage.calls[source];
    if (!call) return;
    const where = route.where ?? call;
    if ("operation" in call) {
      const certain = route.certain && use !== "unknown" && !path.includes(COMPUTED_KEY);
      const found = use === "unknown" || failsOnNull(use) ? use : "value";
      this.#report({ ...route, operation: call.operation, path, use: found, certain, where });
      return;
    }

    const loss = this.#worklist.findLoss?.(call.function, path);
    if (loss)
      this.#report({ ...route, absent: { ...loss, function: call.function }, path: loss.path, use: "named", where });
    const onFinding = (finding: Finding) => {
      const link = { function: call.function, output: finding.output && formatRead(beforeWriteStep(finding.output)) };
      const chain = concatChains(route.chain, concatChains(link, finding.chain));
      const onward = { certain: route.certain && finding.certain, chain, output: route.output };
      if (finding.operation !== undefined || finding.absent) this.#report({ ...finding, ...onward, where });
      else if (finding.use === "called") this.#visitReads(call.under, onward);
      else for (const input of call.inputs) this.#visitValue(input, input.value, finding, { ...onward, where: call });
    };
    const callee = this.#worklist.queryFor(call.function, demand);
    if (!callee) {
      this.#worklist.enqueue(() =>
        onFinding({ path: [], use: "unknown", certain: false, chain: undefined, output: null }),
      );
      return;
    }
    callee.#listeners?.push(onFinding);
    for (const finding of callee.findings.values()) this.#worklist.enqueue(() => onFinding(finding));
  }

  /** Checks that a named field exists. For a field of the input, the check is passed on to the caller. */
  #checkExists(source: AccessPath["source"], path: string[], route: Route): void {
    const call = functionCallAt(this.#lineage.calls, source);
    if (source === "input" && this.#inputCount <= LINEAGE_LIMITS.pathsPerFunction)
      this.#report({ ...route, path, use: "named" });
    if (!call) return;
    const absence = this.#worklist.findAbsence?.(call.function, path);
    if (absence)
      this.#report({ ...route, absent: { ...absence, function: call.function }, path: absence.path, use: "named" });
  }

  #report(finding: Finding): void {
    const { operation, absent, use, certain, path } = finding;
    const name = `${operation ?? absent?.function ?? ""} ${use} ${certain} ${path.join(".")}`;
    const known = this.findings.get(name);
    // A chain that names an output explains more, so it replaces one that does not.
    if (known && !(namesNoOutput(known.chain) && !namesNoOutput(finding.chain))) return;
    this.findings.set(name, finding);
    if (!known) for (const onFinding of this.#listeners ?? []) this.#worklist.enqueue(() => onFinding(finding));
  }

  #isNew(subject: ObjectNode | AccessPath["source"], { path, use }: Demand, { certain }: Route): boolean {
    const seen = this.#seen.get(subject) ?? new Set();
    this.#seen.set(subject, seen);
    return seen.size < seen.add(`${use} ${certain} ${path.join(".")}`).size;
  }
}

/** Moves a demand onto an alias. If the field was checked for null, only its contents are still passed on unchecked. */
function demandOnAlias({ path: start, notNull }: Alias, { path: rest, use }: Demand): Demand {
  const path = [...start, ...rest];
  if (!failsOnNull(use) || !notNull?.includes(rest.join("."))) return { path, use };
  return use === "passed" ? { path: [...path, ANY_KEY], use } : { path, use: "value" };
}

const routeForDemand = (route: Route, { use }: Demand) => (use === "unknown" ? { ...route, certain: false } : route);

function namesNoOutput(chain: Chain): boolean {
  while (chain && "near" in chain) chain = chain.near;
  return chain?.output === null;
}
