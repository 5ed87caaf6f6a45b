import { type Link, linksOf } from "./chain.ts";
import { type Agenda, type Demand, type Finding, Inquiry } from "./inquiry.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import { LENGTH, type Lineage } from "./lineage.ts";
import { parentsOf, spell } from "./paths.ts";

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

/** A tracer remembers what it learns of each function, so make a new one when a live version changes. */
export function createTracer(
  lineageOf: (functionName: string) => Lineage | undefined,
): (lineage: Lineage) => Dependence[] {
  const functions = new Map<string, { lineage: Lineage | undefined; inquiries: Map<string, Inquiry> }>();
  const tasks: (() => void)[] = [];
  const nameOf = ({ path, use }: Demand) => `${use} ${path.join(".")}`;

  const agenda: Agenda = {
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

  return (lineage) => {
    const inquiry = new Inquiry(lineage, agenda);
    inquiry.askAll();
    while (tasks.length > 0) for (const task of tasks.splice(0)) task();
    return dependencesOf([...inquiry.findings.values()]);
  };
}

function dependencesOf(findings: Finding[]): Dependence[] {
  const fields = findings.flatMap(({ operation, use, ...finding }) => {
    if (operation === undefined) return [];
    const field = { ...finding, operation, path: spell(finding.path), opaque: use === "unknown", mayBeSize: false };
    if (finding.path.at(-1) !== LENGTH || !finding.certain) return [field];
    return [field, { ...field, path: spell([...finding.path, LENGTH]), mayBeSize: true }];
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
      ...(where?.line !== undefined && { line: where.line }),
      ...(where?.stage !== undefined && { stage: where.stage }),
      // Few chains are ever drawn, and listing them all would cost the square of their depth.
      get via() {
        return linksOf(chain);
      },
    });
  }
  return [...dependences.values()];
}
