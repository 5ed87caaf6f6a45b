// Works out which outputs a function returns. An output counts as absent only if it is absent on every branch. No
// output counts as absent where the source leaves the fields open: with computed keys, with a response or the input
// that is passed on, or with a value that the analysis does not follow.
import { keyToStep } from "../../platform/field-paths.ts";
import { LINEAGE_LIMITS } from "./limits.ts";
import { functionCallAt, type Lineage, type ValueNode } from "./lineage.ts";
import { ANY_KEY, ELEMENT, isIndex, isWildcard, LENGTH } from "./paths.ts";

export interface Absence {
  /** The path that was asked for, up to the first step that does not exist. */
  path: string[];
  /** The steps that do exist next to the missing step. */
  siblings: string[];
  /** The functions whose results make up the object that lacks the output, nearest first. */
  passedOnFrom: string[];
}

/** A value in the output of the function that `lineage` belongs to. */
interface Output {
  lineage: Lineage;
  node: ValueNode;
}

/** The fields of everything that a value may be. A list's elements are under `[]`. */
interface Fields {
  byStep: Map<string, Set<Output>>;
  passedOnFrom: Set<string>;
}

/** Merges sets of fields. Returns undefined if any of them is unknown. */
function mergeFields(parts: (Fields | undefined)[]): Fields | undefined {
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

/** Checks a path into a function's output. Returns undefined unless the path is known to be absent. */
export type FindAbsence = (functionName: string, path: string[]) => Absence | undefined;

/** The finder caches each function's fields, so create a new one when a live version changes. */
export function createAbsenceFinder(lineageOf: (functionName: string) => Lineage | undefined): FindAbsence {
  const cache = new Map<ValueNode, Fields | undefined>();
  let depth = 0;

  function fieldsOfObject(lineage: Lineage, position: number): Fields | undefined {
    const { closed, base, fields = [], others } = lineage.output.objects?.[position] ?? {};
    const all = closed && mergeFields(base ? [fieldsOfValue({ lineage, node: base })] : []);
    if (!all) return undefined;
    const add = (step: string, node: ValueNode) =>
      all.byStep.set(step, new Set(all.byStep.get(step)).add({ lineage, node }));
    for (const { key, value, open, removed } of fields) {
      if (!open) all.byStep.delete(keyToStep(key));
      if (removed) continue;
      add(keyToStep(key), value);
      if (isIndex(key)) add(ELEMENT, value);
    }
    if (others) add(ELEMENT, others);
    return all;
  }

  function fieldsOfValue({ lineage, node }: Output): Fields | undefined {
    if (!node.complete || depth >= LINEAGE_LIMITS.outputDepth) return undefined;
    if (cache.has(node)) return cache.get(node);
    // A recursive function that returns its own result finds this placeholder, so its fields count as unknown.
    cache.set(node, undefined);
    depth++;
    const passedOn = (node.is ?? []).map(({ source, path }) => {
      const call = functionCallAt(lineage.calls, source);
      if (!call) return undefined;
      const fields = fieldsAt(call.function, path);
      return fields && { ...fields, passedOnFrom: new Set([call.function, ...fields.passedOnFrom]) };
    });
    const fields = mergeFields([...passedOn, ...(node.objects ?? []).map((at) => fieldsOfObject(lineage, at))]);
    depth--;
    cache.set(node, fields);
    return fields;
  }

  function fieldsAt(name: string, path: string[]): Fields | undefined {
    const lineage = lineageOf(name);
    let fields = lineage && fieldsOfValue({ lineage, node: lineage.output.value });
    for (const step of path) {
      const outputs = fields ? outputsAt(fields, step) : [];
      // Nothing is known of the elements of a list that is always empty.
      fields = outputs.length > 0 ? mergeFields(outputs.map(fieldsOfValue)) : undefined;
    }
    return fields;
  }

  return (name, path) => {
    for (const [at, step] of path.entries()) {
      const fields = fieldsAt(name, path.slice(0, at));
      if (!fields) return undefined;
      if (isWildcard(step) || step === LENGTH || isIndex(step) || fields.byStep.has(step)) continue;
      const siblings = [...fields.byStep.keys()].filter((key) => !isIndex(key));
      return { path: path.slice(0, at + 1), siblings, passedOnFrom: [...fields.passedOnFrom] };
    }
    return undefined;
  };
}
