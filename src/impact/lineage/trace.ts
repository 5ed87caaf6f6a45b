// Tracers combine the stored lineages of a resource and the functions that it calls, to find what it depends on.
import { flattenChain, type Link } from "./chain.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import { failsOnNull, type Lineage, type Location } from "./lineage.ts";
import { createAbsenceFinder, type FindAbsence } from "./outputs.ts";
import { ANY_KEY, ancestorPaths, formatPath, formatRead, LENGTH } from "./paths.ts";
import { type Demand, type Finding, Query, type Worklist } from "./query.ts";

/** A field of an operation's response that a resource depends on. */
export interface Dependence {
  /** The key of an operation. */
  operation: string;
  /** The field's path, such as "due_date", "lines[].amount", "[].id" or "byId.*.name". */
  path: string;
  /** False where the analysis could not follow the value: anything at or under `path` may be read. */
  certain: boolean;
  /** The path ends in `length`, which is a field if the response has one of that name, and otherwise a size. */
  mayBeSize?: true;
  /** Where the traced resource itself reads the field or passes it on. */
  line?: number;
  stage?: string;
  /** The functions in between, nearest first. The list is empty if the resource reads the field itself. */
  readonly via: Link[];
}

/** An output that is read, and that the function does not return. */
export interface AbsentOutput extends Pick<Dependence, "path" | "certain" | "line" | "stage" | "via"> {
  function: string;
  /** The path of the object that lacks the output, and the outputs that this object does have. */
  parent: string;
  outputs: string[];
  passedOnFrom: string[];
}

/** A field of an operation's response that must not be null. */
export type NonNullField = Pick<Dependence, "operation" | "path">;

type Tracer<Result> = (lineage: Lineage) => Result[];

type LineageLookup = (functionName: string) => Lineage | undefined;

/**
 * Creates a tracer that finds a resource's dependences. Every tracer caches its results for each function, so create a
 * new one when a live version changes.
 */
export function createTracer(lineageOf: LineageLookup): Tracer<Dependence> {
  const solve = createSolver(lineageOf, {});
  return (lineage) => toDependences(solve(lineage, "whole"));
}

/** Creates a tracer that finds the absent outputs that a resource reads, directly or through other functions. */
export function createOutputTracer(lineageOf: LineageLookup, findLoss?: FindAbsence): Tracer<AbsentOutput> {
  const findAbsence = createAbsenceFinder(lineageOf);
  // If the source also shows that a lost output is absent, prefer that finding, which says where the object came from.
  const explainLoss: FindAbsence = (name, path) => {
    const loss = findLoss?.(name, path);
    return loss && (findAbsence(name, path) ?? loss);
  };
  const solve = createSolver(lineageOf, { findAbsence, findLoss: explainLoss });
  return (lineage) => solve(lineage, "whole").flatMap(toAbsentOutput);
}

/** Creates a tracer that finds the fields in which a resource cannot handle null. It takes each lineage's `nulls`. */
export function createNullTracer(nullsOf: LineageLookup): Tracer<NonNullField> {
  const solve = createSolver(nullsOf, {});
  return (nulls) =>
    solve(nulls, "passed").flatMap(({ operation, use, path }) => {
      // Passing an object along does not name any of its fields.
      const isNamed = path.length > 0 && !(use === "passed" && path.at(-1) === ANY_KEY);
      return operation !== undefined && failsOnNull(use) && isNamed ? [{ operation, path: formatPath(path) }] : [];
    });
}

function createSolver(lineageOf: LineageLookup, finders: Pick<Worklist, "findAbsence" | "findLoss">) {
  const functions = new Map<string, { lineage: Lineage | undefined; queries: Map<string, Query> }>();
  const tasks: (() => void)[] = [];
  const unsettled: Query[] = [];
  const demandKey = ({ path, use }: Demand) => `${use} ${path.join(".")}`;

  const worklist: Worklist = {
    ...finders,
    enqueue: (task) => void tasks.push(task),
    queryFor(name, wanted) {
      const known = functions.get(name) ?? { lineage: lineageOf(name), queries: new Map<string, Query>() };
      functions.set(name, known);
      const { lineage, queries } = known;
      if (!lineage) return undefined;
      const tooMany = queries.size >= LINEAGE_LIMITS.pathsPerFunction && !queries.has(demandKey(wanted));
      const demand: Demand = tooMany && wanted.path.length > 0 ? { path: [], use: "unknown" } : wanted;
      const shared = queries.get(demandKey(demand));
      if (shared) return shared;
      const query = new Query(lineage, worklist);
      queries.set(demandKey(demand), query);
      unsettled.push(query);
      tasks.push(() => query.ask(demand));
      return query;
    },
  };

  return (lineage: Lineage, use: "whole" | "passed"): Finding[] => {
    const query = new Query(lineage, worklist);
    query.askAll(use);
    while (tasks.length > 0) for (const task of tasks.splice(0)) task();
    // Shared queries outlive this call. Their working state would too, and the garbage collector would have to copy it.
    for (const each of unsettled.splice(0)) each.settle();
    return [...query.findings.values()];
  };
}

const pickLocation = (where: Location | undefined): Location => ({
  ...(where?.line !== undefined && { line: where.line }),
  ...(where?.stage !== undefined && { stage: where.stage }),
});

function toAbsentOutput({ absent, certain, where, chain }: Finding): AbsentOutput[] {
  if (!absent) return [];
  const parent = absent.path.slice(0, -1);
  const output = {
    function: absent.function,
    path: formatPath(absent.path),
    parent: formatPath(parent),
    outputs: absent.siblings.map((step) => formatPath([...parent, step])),
    passedOnFrom: absent.passedOnFrom,
    certain,
    ...pickLocation(where),
    get via() {
      return flattenChain(chain);
    },
  };
  return [output];
}

function toDependences(findings: Finding[]): Dependence[] {
  const fields = findings.flatMap(({ operation, use, ...finding }) => {
    if (operation === undefined) return [];
    const opaque = use === "unknown";
    const field = { ...finding, operation, path: formatRead(finding.path), opaque, mayBeSize: false };
    if (finding.path.at(-1) !== LENGTH || !finding.certain) return [field];
    return [field, { ...field, path: formatPath(finding.path), mayBeSize: true }];
  });
  const certain = fields.filter((field) => field.certain && !field.mayBeSize);
  const parents = new Set(
    certain.flatMap(({ operation, path }) => ancestorPaths(path).map((at) => `${operation} ${at}`)),
  );
  const read = new Set(certain.map(({ operation, path }) => `${operation} ${path}`));

  const dependences = new Map<string, Dependence>();
  for (const { operation, path, certain, opaque, mayBeSize, where, chain } of fields) {
    const name = `${operation} ${path}`;
    // A possible read adds nothing to a certain read of the same field, unless the field's contents escape too.
    const implied = !opaque && (path === "" || parents.has(name) || (!certain && read.has(name)));
    if (implied || dependences.has(`${certain} ${name}`)) continue;
    dependences.set(`${certain} ${name}`, {
      operation,
      path,
      certain,
      ...(mayBeSize && { mayBeSize }),
      ...pickLocation(where),
      // The chain is flattened lazily. Few are ever shown, and flattening all would take time quadratic in their depth.
      get via() {
        return flattenChain(chain);
      },
    });
  }
  return [...dependences.values()];
}
