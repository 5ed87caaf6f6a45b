import type { AccessPath, Call, Lineage, Location, Read, Use, ValueGraph } from "./lineage.ts";

/**
 * A set of reads, as a bit set. Read n has bit 2n. Bit 2n + 1 marks a value that is not the field itself but may be
 * missing because of it, like the result of `find`. A check on the field says nothing about that value, and vice versa.
 */
export type ReadSet = bigint;

/** Marks reads as choosing a value, instead of being that value. */
export const chosenBy = (reads: ReadSet): ReadSet => reads << 1n;

/** Returns the reads that are in every one of the sets, or none if there are no sets. */
export const intersect = (sets: ReadSet[]): ReadSet => sets.reduce((all, set) => all & set, sets[0] ?? 0n);

/** Lists the indexes of the reads in a set, in ascending order. */
export function readIndexes(reads: ReadSet): number[] {
  const digits = reads.toString(4);
  return Array.from(digits.matchAll(/[^0]/g), ({ index }) => digits.length - 1 - index).reverse();
}

/** Records the calls and reads of one resource, without duplicates, and builds its lineage from them. */
export class Recorder {
  readonly calls: Call[] = [];
  readonly reads: Read[] = [];
  throws: ReadSet = 0n;
  sends: ReadSet = 0n;
  /**
   * The reads for which the effect of a null is known: the code checks for null, relies on the value or passes it on.
   */
  classified: ReadSet = 0n;
  readonly #readsByKey = new Map<string, ReadSet>();
  readonly #unfollowed = new Map<string, Lineage["unfollowed"][number]>();
  #all: ReadSet = 0n;

  /** Records a read, and returns the set that holds only that read. */
  read({ source, path }: AccessPath, use: Use, where: Location): ReadSet {
    // Using a whole response does not name any of its fields.
    if (use === "whole" && this.isResponse(source)) use = "value";
    if (use === "value" && path.length === 0 && this.isResponse(source)) return 0n;
    const name = `${source} ${use} ${path.join(".")}`;
    let read = this.#readsByKey.get(name);
    if (read === undefined) {
      read = 1n << BigInt(2 * this.reads.length);
      this.reads.push({ source, path, use, ...where });
      this.#readsByKey.set(name, read);
      this.#all |= read;
    }
    return read;
  }

  /**
   * Records that the code takes a field from this path alone. Response fields are checked against their shape instead.
   */
  markNamed(place: AccessPath, where: Location): void {
    if (this.isResponse(place.source)) return;
    const read = this.reads[(this.read(place, "value", where).toString(2).length - 1) / 2];
    if (read) read.named = true;
  }

  /** Keeps only the reads of the fields themselves, and drops those marked by `chosenBy`. */
  direct(reads: ReadSet): ReadSet {
    return reads & this.#all;
  }

  /** Marks each field that is read and never checked for null, as in `state === "open"`, as assumed not to be null. */
  assumeRestNonNull(): void {
    for (const position of readIndexes(this.#all & ~this.classified)) {
      const read = this.reads[position];
      if (read?.use === "value") read.use = "assumed";
    }
  }

  isResponse(source: AccessPath["source"]): boolean {
    return source !== "input" && "operation" in (this.calls[source] ?? {});
  }

  /** Returns the plain reads behind a set, whether or not `chosenBy` has marked them. */
  behind(reads: ReadSet): ReadSet {
    return (reads | (reads >> 1n)) & this.#all;
  }

  warn(line: number, reason: string): void {
    this.#unfollowed.set(`${line} ${reason}`, { line, reason });
  }

  toLineage(output: ValueGraph): Lineage {
    return {
      calls: this.calls,
      reads: this.reads,
      throws: readIndexes(this.throws),
      sends: readIndexes(this.sends),
      output,
      unfollowed: [...this.#unfollowed.values()].sort((a, b) => a.line - b.line),
    };
  }
}
