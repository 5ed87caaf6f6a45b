import { type Link, linksOf } from "./chain.ts";
import { type Agenda, type Demand, type Finding, Inquiry } from "./inquiry.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import { ANY_KEY, failsOnNull, LENGTH, type Lineage, type Where } from "./lineage.ts";
import { createAbsenceFinder, type FindAbsence } from "./outputs.ts";
import { parentsOf, spell, spellInFull } from "./paths.ts";

export interface Dependence {
  /** The key of an operation. */
  operation: string;
  /** A field of its response, such as "due_date", "lines[].amount", "[].id" or "byId.*.name". */
  path: string;
  /** False where the analysis could not follow the value: anything at or under `path` may be read. */
  certain: boolean;
  /** Its path ends in `length`, which is a field if the response has one of that name, and otherwise a size. */
  mayBeSize?: true;
  /** Where, in the traced resource itself, it is read or handed on. */
  line?: number;
  stage?: string;
  /** The functions in between, nearest first; empty when it reads the field itself. */
  readonly via: Link[];
}

/** An output that is read, and that the function does not return. */
export interface AbsentOutput extends Pick<Dependence, "path" | "certain" | "line" | "stage" | "via"> {
  function: string;
  /** The object that lacks it, and the outputs that this object has. */
  parent: string;
  outputs: string[];
  passedOnFrom: string[];
}

/** A field of an operation's response that must not be null. */
export type Reliance = Pick<Dependence, "operation" | "path">;

type LineageOf = (functionName: string) => Lineage | undefined;

/** A tracer remembers what it learns of each function, so make a new one when a live version changes. */
export function createTracer(lineageOf: LineageOf): (lineage: Lineage) => Dependence[] {
  const inquire = createInquirer(lineageOf, {});
  return (lineage) => dependencesOf(inquire(lineage, "whole"));
}

/** Finds the absent outputs that a resource reads, itself or through the functions that it calls. */
export function createOutputTracer(lineageOf: LineageOf, findLoss?: FindAbsence): (lineage: Lineage) => AbsentOutput[] {
  const findAbsence = createAbsenceFinder(lineageOf);
  // Where the source also shows that a lost output is absent, that finding names where it was passed on from.
  const explainLoss: FindAbsence = (name, path) => {
    const loss = findLoss?.(name, path);
    return loss && (findAbsence(name, path) ?? loss);
  };
  const inquire = createInquirer(lineageOf, { findAbsence, findLoss: explainLoss });
  return (lineage) => inquire(lineage, "whole").flatMap(absentOutputOf);
}

/** Finds the fields for which a resource does not allow for null. It works on the `nulls` of each lineage. */
export function createNullTracer(nullsOf: LineageOf): (nulls: Lineage) => Reliance[] {
  const inquire = createInquirer(nullsOf, {});
  return (nulls) =>
    inquire(nulls, "passed").flatMap(({ operation, use, path }) => {
      // Passing an object along names none of its fields.
      const isNamed = path.length > 0 && !(use === "passed" && path.at(-1) === ANY_KEY);
      return operation !== undefined && failsOnNull(use) && isNamed ? [{ operation, path: spellInFull(path) }] : [];
    });
}

function createInquirer(lineageOf: LineageOf, means: Pick<Agenda, "findAbsence" | "findLoss">) {
  const functions = new Map<string, { lineage: Lineage | undefined; inquiries: Map<string, Inquiry> }>();
  const tasks: (() => void)[] = [];
  const nameOf = ({ path, use }: Demand) => `${use} ${path.join(".")}`;

  const agenda: Agenda = {
    ...means,
    later: (task) => void tasks.push(task),
    into(name, wanted) {
      const known = functions.get(name) ?? { lineage: lineageOf(name), inquiries: new Map<string, Inquiry>() };
      functions.set(name, known);
      const { lineage, inquiries } = known;
      if (!lineage) return undefined;
      const tooMany = inquiries.size >= LINEAGE_LIMITS.pathsPerFunction && !inquiries.has(nameOf(wanted));
      const demand: Demand = tooMany && wanted.path.length > 0 ? { path: [], use: "unknown" } : wanted;
      const shared = inquiries.get(nameOf(demand));
      if (shared) return shared;
      const inquiry = new Inquiry(lineage, agenda);
      inquiries.set(nameOf(demand), inquiry);
      tasks.push(() => inquiry.ask(demand));
      return inquiry;
    },
  };

  return (lineage: Lineage, use: "whole" | "passed"): Finding[] => {
    const inquiry = new Inquiry(lineage, agenda);
    inquiry.askAll(use);
    while (tasks.length > 0) for (const task of tasks.splice(0)) task();
    return [...inquiry.findings.values()];
  };
}

const spotOf = (where: Where | undefined): Where => ({
  ...(where?.line !== undefined && { line: where.line }),
  ...(where?.stage !== undefined && { stage: where.stage }),
});

function absentOutputOf({ absent, certain, where, chain }: Finding): AbsentOutput[] {
  if (!absent) return [];
  const parent = absent.path.slice(0, -1);
  const output = {
    function: absent.function,
    path: spellInFull(absent.path),
    parent: spellInFull(parent),
    outputs: absent.siblings.map((step) => spellInFull([...parent, step])),
    passedOnFrom: absent.passedOnFrom,
    certain,
    ...spotOf(where),
    get via() {
      return linksOf(chain);
    },
  };
  return [output];
}

function dependencesOf(findings: Finding[]): Dependence[] {
  const fields = findings.flatMap(({ operation, use, ...finding }) => {
    if (operation === undefined) return [];
    const field = { ...finding, operation, path: spell(finding.path), opaque: use === "unknown", mayBeSize: false };
    if (finding.path.at(-1) !== LENGTH || !finding.certain) return [field];
    return [field, { ...field, path: spellInFull(finding.path), mayBeSize: true }];
  });
  const certain = fields.filter((field) => field.certain && !field.mayBeSize);
  const parents = new Set(certain.flatMap(({ operation, path }) => parentsOf(path).map((at) => `${operation} ${at}`)));
  const read = new Set(certain.map(({ operation, path }) => `${operation} ${path}`));

  const dependences = new Map<string, Dependence>();
  for (const { operation, path, certain, opaque, mayBeSize, where, chain } of fields) {
    const name = `${operation} ${path}`;
    // A field that may be read adds nothing to one that is, unless what lies under it is in doubt too.
    const implied = !opaque && (path === "" || parents.has(name) || (!certain && read.has(name)));
    if (implied || dependences.has(`${certain} ${name}`)) continue;
    dependences.set(`${certain} ${name}`, {
      operation,
      path,
      certain,
      ...(mayBeSize && { mayBeSize }),
      ...spotOf(where),
      // Few chains are ever drawn, and listing them all would cost the square of their depth.
      get via() {
        return linksOf(chain);
      },
    });
  }
  return [...dependences.values()];
}
