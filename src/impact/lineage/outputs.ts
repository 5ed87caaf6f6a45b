// Which outputs a function returns. An output counts as absent only if it is absent on every branch, and never where the
// source leaves it open: computed keys, an operation's answer or the input passed on, or a value that is not followed.
import { LINEAGE_LIMITS } from "./limits.ts";
import { ANY_KEY, type Built, ELEMENT, isWildcard, LENGTH, type Lineage, stepOf } from "./lineage.ts";

export interface Absence {
  /** The path that was asked for, up to the first step that does not exist. */
  path: string[];
  /** The steps that do exist beside that one. */
  siblings: string[];
  /** The functions whose results make up the object that lacks it, nearest first. */
  passedOnFrom: string[];
}

/** A value in the output of the function that `lineage` belongs to. */
interface Output {
  lineage: Lineage;
  built: Built;
}

/** The fields of all that a value may be. A list's elements are under `[]`. */
interface Fields {
  byStep: Map<string, Set<Output>>;
  passedOnFrom: Set<string>;
}

/** Gives nothing if any part is unknown. */
function merged(parts: (Fields | undefined)[]): Fields | undefined {
  const all: Fields = { byStep: new Map(), passedOnFrom: new Set() };
  for (const part of parts) {
    if (!part) return undefined;
    for (const [step, outputs] of part.byStep) all.byStep.set(step, outputs.union(all.byStep.get(step) ?? new Set()));
    all.passedOnFrom = all.passedOnFrom.union(part.passedOnFrom);
  }
  return all;
}

const outputsAt = ({ byStep }: Fields, step: string): Output[] =>
  [...byStep].flatMap(([key, outputs]) => (key === step || step === ANY_KEY ? [...outputs] : []));

export type FindAbsence = (functionName: string, path: string[]) => Absence | undefined;

/** It remembers what it learns of each function, so make a new one when a live version changes. */
export function createAbsenceFinder(lineageOf: (functionName: string) => Lineage | undefined): FindAbsence {
  const known = new Map<Built, Fields | undefined>();
  let depth = 0;

  function fieldsOfObject(lineage: Lineage, position: number): Fields | undefined {
    const { closed, base, fields = [], others } = lineage.output.objects?.[position] ?? {};
    const all = closed && merged(base ? [fieldsOf({ lineage, built: base })] : []);
    if (!all) return undefined;
    const add = (step: string, built: Built) =>
      all.byStep.set(step, new Set(all.byStep.get(step)).add({ lineage, built }));
    for (const { key, value, open, removed } of fields) {
      if (!open) all.byStep.delete(stepOf(key));
      if (removed) continue;
      add(stepOf(key), value);
      if (/^\d+$/.test(key)) add(ELEMENT, value);
    }
    if (others) add(ELEMENT, others);
    return all;
  }

  function fieldsOf({ lineage, built }: Output): Fields | undefined {
    if (!built.complete || depth >= LINEAGE_LIMITS.outputDepth) return undefined;
    if (known.has(built)) return known.get(built);
    // A function that returns its own result meets this entry, and is then unknown.
    known.set(built, undefined);
    depth++;
    const passedOn = (built.is ?? []).map(({ source, path }) => {
      const call = source === "input" ? undefined : lineage.calls[source];
      if (!call || "operation" in call) return undefined;
      const fields = fieldsAt(call.function, path);
      return fields && { ...fields, passedOnFrom: new Set([call.function, ...fields.passedOnFrom]) };
    });
    const fields = merged([...passedOn, ...(built.objects ?? []).map((at) => fieldsOfObject(lineage, at))]);
    depth--;
    known.set(built, fields);
    return fields;
  }

  function fieldsAt(name: string, path: string[]): Fields | undefined {
    const lineage = lineageOf(name);
    let fields = lineage && fieldsOf({ lineage, built: lineage.output.value });
    for (const step of path) {
      const outputs = fields ? outputsAt(fields, step) : [];
      // Nothing is known of the elements of a list that is always empty.
      fields = outputs.length > 0 ? merged(outputs.map(fieldsOf)) : undefined;
    }
    return fields;
  }

  return (name, path) => {
    for (const [at, step] of path.entries()) {
      const fields = fieldsAt(name, path.slice(0, at));
      if (!fields) return undefined;
      if (isWildcard(step) || step === LENGTH || /^\d+$/.test(step) || fields.byStep.has(step)) continue;
      const siblings = [...fields.byStep.keys()].filter((key) => !/^\d+$/.test(key));
      return { path: path.slice(0, at + 1), siblings, passedOnFrom: [...fields.passedOnFrom] };
    }
    return undefined;
  };
}
