// The stored form of a lineage. Versions keep it as JSON, so its keys cannot change without a migration.
/** Turns "finance.getInvoice" into a key that survives renaming. Returns undefined if no such operation exists. */
export type KeyResolver = (reference: string) => { key: string } | undefined;

/**
 * The summary of a function or script: what it reads, and what its output is built from. It is stored permanently with
 * a version, so it refers to the functions that it calls only by name. Lists of numbers are indexes into `reads`.
 */
export interface Lineage {
  calls: Call[];
  reads: Read[];
  /** The reads without which the resource would throw. */
  throws: number[];
  /** The reads that go into a call to an operation, or decide whether one is made. */
  sends: number[];
  output: ValueGraph;
  /** The places where the analysis lost track of a value. */
  unfollowed: { line: number; reason: string }[];
  /**
   * The same source, analysed for fields that are null instead of missing. Only this lineage has `assumed` and `passed`
   * reads. It is absent if that analysis was aborted, and the resource is then assumed to handle no null.
   */
  nulls?: Lineage;
}

export interface Location {
  line?: number;
  stage?: string;
}

/**
 * A call of an operation or a function. `under` holds the reads that decide whether a function is called. Writes are
 * listed too, because a person may later correct an operation's class to `read`.
 */
export type Call = Location & ({ operation: string } | { function: string; inputs: ValueGraph[]; under: number[] });

/** A path into the result of `calls[source]`, or into the resource's own input. */
export interface AccessPath {
  source: number | "input";
  path: string[];
}

export interface Read extends AccessPath, Location {
  use: Use;
  /** The code takes this field from here and from nowhere else, so it is an error if the field does not exist. */
  named?: true;
}

/**
 * How a read uses its field.
 * - value: the field is looked at, but nothing inside it is.
 * - whole: everything inside the field is used, without any of it being named.
 * - unknown: the field escapes to code that the analysis cannot follow.
 * - throws, sends: a placeholder for the list of that name in the called function's lineage.
 * - called: a placeholder for the conditions under which this function is itself called.
 * - assumed: the field is used in a way that goes wrong if it is null.
 * - passed: the field and everything inside it are passed on without a check for null.
 * - named: asks only whether the field exists. The tracer makes this demand for each `named` read.
 */
export type Use = "value" | "whole" | "unknown" | "throws" | "sends" | "called" | "assumed" | "passed" | "named";

/** Returns the function call that a source stands for, or undefined for an operation's response or the input. */
export function functionCallAt(calls: Call[], source: AccessPath["source"]) {
  const call = source === "input" ? undefined : calls[source];
  return call && "function" in call ? call : undefined;
}

export const failsOnNull = (use: Use): boolean => use === "assumed" || use === "passed";

/** A value that leaves the resource. Its objects are listed separately, because they may be shared or cyclic. */
export interface ValueGraph {
  value: ValueNode;
  objects?: ObjectNode[];
}

export interface ValueNode {
  /** The reads that the value is computed from. */
  from?: number[];
  /** The data that the value may be an alias of, passed along without being read. */
  is?: Alias[];
  /** The objects that the value may be, as indexes into the graph's `objects`. */
  objects?: number[];
  /** The value is one of `is` and `objects`, or has no fields. Without this flag it may be anything. */
  complete?: true;
  /** The reads that make the value null or undefined when they are null. */
  nullWith?: number[];
}

export interface Alias extends AccessPath {
  /** The paths below the alias that are known not to be null, joined with dots. The empty path is the alias itself. */
  notNull?: string[];
}

export interface ObjectNode {
  /** An `open` field may also come from `base`. A `removed` one was deleted, or never set. */
  fields?: { key: string; value: ValueNode; open?: true; removed?: true }[];
  /** List elements, and values under computed keys. */
  others?: ValueNode;
  /** The data that was spread into the object. */
  base?: ValueNode;
  /** The reads that decide the object's length or its set of keys. */
  size?: number[];
  /** The object has no named field besides `fields` and those of `base`. */
  closed?: true;
}
