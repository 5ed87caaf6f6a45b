import type { Call, Lineage, Place, Read, Sketch, Use, Where } from "./lineage.ts";

/**
 * A set of reads, as bits. Read n has bit 2n. Bit 2n + 1, set by `chosenBy`, is for a value that is not the field
 * itself but may be missing because of it, as the result of `find` is. Checking the one says nothing about the other.
 */
export type Reads = bigint;

export const chosenBy = (reads: Reads): Reads => reads << 1n;

export function positionsOf(reads: Reads): number[] {
  const digits = reads.toString(4);
  return Array.from(digits.matchAll(/[^0]/g), ({ index }) => digits.length - 1 - index).reverse();
}

/** Collects the calls and reads of one resource, each once. */
export class Ledger {
  readonly calls: Call[] = [];
  readonly reads: Read[] = [];
  throws: Reads = 0n;
  sends: Reads = 0n;
  /** The reads for which it is known what a null would do: the code checks for one, relies on the value, or hands it on. */
  explained: Reads = 0n;
  readonly #known = new Map<string, Reads>();
  readonly #unfollowed = new Map<string, Lineage["unfollowed"][number]>();
  #all: Reads = 0n;

  read({ source, path }: Place, use: Use, where: Where): Reads {
    // Consuming a response whole names none of its fields.
    if (use === "whole" && this.isResponse(source)) use = "value";
    if (use === "value" && path.length === 0 && this.isResponse(source)) return 0n;
    const name = `${source} ${use} ${path.join(".")}`;
    let read = this.#known.get(name);
    if (read === undefined) {
      read = 1n << BigInt(2 * this.reads.length);
      this.reads.push({ source, path, use, ...where });
      this.#known.set(name, read);
      this.#all |= read;
    }
    return read;
  }

  /** Notes that the code takes a field from this place alone. An operation's fields are checked against its record instead. */
  name(place: Place, where: Where): void {
    if (this.isResponse(place.source)) return;
    const read = this.reads[(this.read(place, "value", where).toString(2).length - 1) / 2];
    if (read) read.named = true;
  }

  /** The reads themselves, without the values that they only choose. */
  direct(reads: Reads): Reads {
    return reads & this.#all;
  }

  /** A field that is looked at and never checked for null, as in `state === "open"`, is taken to be relied on. */
  assumeUnexplained(): void {
    for (const position of positionsOf(this.#all & ~this.explained)) {
      const read = this.reads[position];
      if (read?.use === "value") read.use = "assumed";
    }
  }

  isResponse(source: Place["source"]): boolean {
    return source !== "input" && "operation" in (this.calls[source] ?? {});
  }

  /** Undoes `chosenBy`. */
  behind(reads: Reads): Reads {
    return (reads | (reads >> 1n)) & this.#all;
  }

  unfollowed(line: number, reason: string): void {
    this.#unfollowed.set(`${line} ${reason}`, { line, reason });
  }

  close(output: Sketch): Lineage {
    return {
      calls: this.calls,
      reads: this.reads,
      throws: positionsOf(this.throws),
      sends: positionsOf(this.sends),
      output,
      unfollowed: [...this.#unfollowed.values()].sort((a, b) => a.line - b.line),
    };
  }
}
