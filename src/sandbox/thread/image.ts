// The image is the memory of a QuickJS virtual machine in which the runtime of guest.ts is set up, and no other code has
// run. Every machine of a thread starts from it, and returns to it between programs.

import { readFileSync } from "node:fs";
import { QuickJS } from "quickjs-wasi";
import { RECEIPT_FIELDS } from "../../platform/receipt-fields.ts";
import { installLibrary } from "../library/guest/install.ts";
import { guest } from "./guest.ts";
import { guardMissingFields } from "./guest-guards.ts";
import { watchPromises } from "./guest-promises.ts";
import { guestWrites } from "./guest-writes.ts";

/** TypeScript declares this global only for browsers. */
declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

export const HOST_FUNCTIONS = ["call", "log", "end", "random", "uuid", "lookUp", "loadPart"] as const;

/** Free heap that is reserved in the image, so that an ordinary run does not have to grow the memory. */
const RESERVED_BYTES = 1024 * 1024;
const BLOCK_BYTES = 16 * 1024;
const BLANK_BLOCK = Buffer.alloc(BLOCK_BYTES);

type Range = [from: number, to: number];

const isBlankBlock = (bytes: Uint8Array, at: number) => BLANK_BLOCK.equals(bytes.subarray(at, at + BLOCK_BYTES));

/** Finds the two large ranges of zeros in an image: the stack at its start, and the free heap. */
function findUnusedRanges(bytes: Uint8Array): Range[] {
  const zeroRanges = new Map<number, number>();
  for (let [from, at] = [0, 0]; at < bytes.length; at += BLOCK_BYTES) {
    if (isBlankBlock(bytes, at)) zeroRanges.set(from, at + BLOCK_BYTES);
    else from = at + BLOCK_BYTES;
  }
  // The first block of each is left out, because a machine keeps its handles at the start of the free heap.
  return [...zeroRanges]
    .filter(([from, to]) => to - from >= RESERVED_BYTES / 2)
    .map(([from, to]) => [from + BLOCK_BYTES, to]);
}

/** Returns the WASI function through which QuickJS reads the time, in nanoseconds. */
export const clockFrom = (now: () => number) => (memory: { buffer: ArrayBuffer }) => ({
  clock_time_get(_clock: number, _precision: bigint, resultAt: number) {
    new DataView(memory.buffer).setBigUint64(resultAt, BigInt(now()) * 1_000_000n, true);
    return 0;
  },
});

export type Image = Awaited<ReturnType<typeof createImage>>;

export async function createImage(globals: string[]) {
  const wasm = await WebAssembly.compile(readFileSync(new URL(import.meta.resolve("quickjs-wasi/quickjs.wasm"))));
  // The clock stands still, so that every thread makes the same image, and a run can be replayed on any of them.
  using vm = await QuickJS.create({ wasm, wasi: clockFrom(() => 0) });
  const host = vm.newObject();
  for (const name of HOST_FUNCTIONS)
    vm.setProp(
      host,
      name,
      vm.newFunction(name, () => vm.undefined),
    );
  const parse = `(${guardMissingFields})(${JSON.stringify(RECEIPT_FIELDS)})`;
  const parts = `{ watch: ${watchPromises}, withWrites: ${guestWrites}, parse: ${parse} }`;
  const entries = `{ ...(${guest})(host, globals, ${parts}), ...(${installLibrary})(host) }`;
  const setUp = vm.evalCode(`(host, globals) => (${entries})`, "sandbox");
  const guestToken = vm.exportHandle(vm.callFunction(setUp, vm.undefined, host, vm.hostToHandle(globals)));
  // The buffer is never written to, so its memory stays blank.
  vm.evalCode(`new ArrayBuffer(${RESERVED_BYTES}).byteLength`).dispose();
  const snapshot = vm.snapshot();
  const unused = findUnusedRanges(snapshot.memory);
  const [heapEnd, tailStart] = unused.at(-1) ?? [snapshot.memory.length, snapshot.memory.length];

  return {
    wasm,
    guestToken,
    snapshot,
    /** Where the free heap begins. */
    usedBytes: heapEnd,
    /** The allocator's bookkeeping after the free heap. */
    tail: snapshot.memory.subarray(tailStart),
    /** Copies the ranges that are in use. */
    copy(from: Uint8Array, to: Uint8Array) {
      let at = 0;
      for (const [start, end] of [...unused, [from.length, from.length] as const]) {
        to.set(from.subarray(at, start), at);
        at = end;
      }
    },
    /** Zeroes the ranges that `copy` skips. Blank blocks are left alone, because writing to them would take memory. */
    wipe(bytes: Uint8Array) {
      for (const [from, to] of unused)
        for (let at = from; at < to; at += BLOCK_BYTES)
          if (!isBlankBlock(bytes, at)) bytes.fill(0, at, at + BLOCK_BYTES);
    },
  };
}
