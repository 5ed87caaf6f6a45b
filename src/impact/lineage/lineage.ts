/** Turns "finance.getInvoice" into a key that survives renaming, or says that there is no such operation or function. */
export type KeyOf = (reference: string) => { key: string } | undefined;

/**
 * What a function or script reads, and what its output is built from. It is stored with a version for good, so it
 * holds nothing about the functions that it calls but their names. Lists of numbers are positions in `reads`.
 */
export interface Lineage {
  calls: Call[];
  reads: Read[];
  /** The reads without which it would throw. */
  throws: number[];
  /** The reads that go into a call to an operation, or decide whether one is made. */
  sends: number[];
  output: Sketch;
  unfollowed: { line: number; reason: string }[];
  /**
   * The same source, analysed for fields that are null rather than missing. Only this lineage has `assumed` and `passed`
   * reads. It is left out where that analysis gave up, and the resource is then taken to allow for no null.
   */
  nulls?: Lineage;
}

export interface Where {
  line?: number;
  stage?: string;
}

/** Writes are listed too, as a person may yet correct an operation's class to `read`. */
export type Call = Where & ({ operation: string } | { function: string; inputs: Sketch[]; under: number[] });

/** A spot in the result of `calls[source]`, or in the resource's own input. */
export interface Place {
  source: number | "input";
  path: string[];
}

export interface Read extends Place, Where {
  use: Use;
  /** The code takes this field from here and from nowhere else, so it is a fault if the field does not exist. */
  named?: true;
}

/**
 * - value: the field is looked at, but nothing inside it.
 * - whole: all that it holds is consumed, though no field is named.
 * - unknown: it went where the analysis cannot follow.
 * - throws, sends: stands for that list of the function that is called.
 * - called: stands for the conditions under which this function is itself called.
 * - assumed: the field is used in a way that a null would spoil.
 * - passed: the field and all that it holds are handed on with no check for null.
 * - named: asks only whether the field exists. The tracer makes this demand for each `named` read.
 */
export type Use = "value" | "whole" | "unknown" | "throws" | "sends" | "called" | "assumed" | "passed" | "named";

export const failsOnNull = (use: Use): boolean => use === "assumed" || use === "passed";

/** A value that leaves the resource. Its objects are listed apart, as they may be shared or hold themselves. */
export interface Sketch {
  value: Built;
  objects?: Composite[];
}

export interface Built {
  from?: number[];
  /** What it may be, passed along unread. */
  is?: Passed[];
  /** Positions in the sketch's `objects`. */
  objects?: number[];
  /** It is one of `is` and `objects`, or a value without fields. Otherwise it may be anything. */
  complete?: true;
  /** The reads that make it null or undefined when they are null. */
  nullWith?: number[];
}

export interface Passed extends Place {
  /** The paths under it that are known not to be null, joined with dots. The empty path is the place itself. */
  notNull?: string[];
}

export interface Composite {
  /** An `open` field may also come from `base`. A `removed` one was deleted, or never set. */
  fields?: { key: string; value: Built; open?: true; removed?: true }[];
  /** List elements, and values under computed keys. */
  others?: Built;
  /** What was spread into it. */
  base?: Built;
  /** What decides its length or its set of keys. */
  size?: number[];
  /** It has no named field besides `fields` and those of `base`. */
  closed?: true;
}

export const ELEMENT = "[]";
export const ANY_KEY = "*";
export const COMPUTED_KEY = "[?]";
/** At the end of a path, the size of what comes before it. */
export const LENGTH = "length";

export const isWildcard = (step: string) => step === ELEMENT || step === ANY_KEY || step === COMPUTED_KEY;

/** A key that a path could not spell, such as "@odata.count", gets a sign that no recorded field has. */
export const stepOf = (key: string) => key.replace(/^$|[.[\]*]/g, "·");
