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
}

/**
 * - value: the field is looked at, but nothing inside it.
 * - whole: all that it holds is consumed, though no field is named.
 * - unknown: it went where the analysis cannot follow.
 * - throws, sends: stands for that list of the function that is called.
 * - called: stands for the conditions under which this function is itself called.
 */
export type Use = "value" | "whole" | "unknown" | "throws" | "sends" | "called";

/** A value that leaves the resource. Its objects are listed apart, as they may be shared or hold themselves. */
export interface Sketch {
  value: Built;
  objects?: Composite[];
}

export interface Built {
  from?: number[];
  /** What it may be, passed along unread. */
  is?: Place[];
  /** Positions in the sketch's `objects`. */
  objects?: number[];
}

export interface Composite {
  /** An `open` field may also come from `base`. */
  fields?: { key: string; value: Built; open?: true }[];
  /** List elements, and values under computed keys. */
  others?: Built;
  /** What was spread into it. */
  base?: Built;
  /** What decides its length or its set of keys. */
  size?: number[];
}

export const ELEMENT = "[]";
export const ANY_KEY = "*";
export const COMPUTED_KEY = "[?]";
/** At the end of a path, the size of what comes before it. */
export const LENGTH = "length";

export const isWildcard = (step: string) => step === ELEMENT || step === ANY_KEY || step === COMPUTED_KEY;

/** A key that a path could not spell, such as "@odata.count", gets a sign that no recorded field has. */
export const stepOf = (key: string) => key.replace(/^$|[.[\]*]/g, "·");
