// A machine is one QuickJS virtual machine. Nothing survives from one program to the next: all of its state is in its
// linear memory, which is restored from an image taken before any code ran. Restoring costs a twentieth of creating a
// new machine. The stack and the free heap are not restored. Code cannot read them, and they are zeroed as well before
// another caller uses the machine.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { EvalFlags, type JSValueHandle, QuickJS } from "quickjs-wasi";
import { megabytes } from "../platform/limits.ts";
import { guest } from "./guest.ts";
import { watchPromises } from "./guest-promises.ts";
import { FILE_NAME, type Program, type WorkerSettings } from "./protocol.ts";

/** Receives a running program's calls, its console output and its result. */
export interface Listener {
  call(id: number, name: string, json: string): void;
  log(text: string): void;
  end(outcome: string, json: string): void;
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;

const wasm = readFileSync(new URL(import.meta.resolve("quickjs-wasi/quickjs.wasm")));

const STACK_BYTES = 256 * 1024;
/** Free heap that is reserved in the image, so that an ordinary run does not have to grow the memory. */
const RESERVED_BYTES = 768 * 1024;

const PAGE_BYTES = 4096;

/** Finds the two large ranges of zeros in an image: the stack at its start, and the free heap. */
function findUnusedRanges(image: Uint8Array): [from: number, to: number][] {
  const [blank, zeroRanges] = [Buffer.alloc(PAGE_BYTES), new Map<number, number>()];
  for (let [from, at] = [0, 0]; at < image.length; at += PAGE_BYTES) {
    if (blank.equals(image.subarray(at, at + PAGE_BYTES))) zeroRanges.set(from, at + PAGE_BYTES);
    else from = at + PAGE_BYTES;
  }
  return [...zeroRanges].filter(([from, to]) => to - from >= RESERVED_BYTES / 2);
}

export async function createMachine({ limits, globals }: WorkerSettings) {
  let memory: (() => Uint8Array) | undefined;
  let listener: Listener | undefined;
  let onRejection: ((...values: JSValueHandle[]) => void) | undefined;
  const vm: QuickJS = await QuickJS.create({
    wasm,
    memoryLimit: megabytes(limits.runMemoryMb),
    maxStackSize: STACK_BYTES,
    timezoneOffset: 0,
    onUnhandledRejection: (promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) =>
      onRejection?.(promise, reason, isHandled ? vm.true : vm.false),
    wasi(linear: { buffer: ArrayBuffer }) {
      memory = () => new Uint8Array(linear.buffer);
      return {};
    },
  });

  const host = vm.newObject();
  const expose = (name: string, work: (...values: string[]) => unknown) =>
    vm.setProp(
      host,
      name,
      vm.newFunction(name, (...handles) => vm.hostToHandle(work(...handles.map((handle) => handle.toString())))),
    );
  expose("call", (id, name, json) => listener?.call(Number(id), name, json));
  expose("log", (text) => listener?.log(text));
  expose("end", (outcome, json) => listener?.end(outcome, json));
  expose("random", Math.random);
  expose("uuid", () => randomUUID());
  const setUp = vm.evalCode(`(host, globals) => (${guest})(host, globals, ${watchPromises})`, "sandbox");
  const exported = vm.callFunction(setUp, vm.undefined, host, vm.hostToHandle(globals));
  const [start, answer, finish] = [exported.getProp("start"), exported.getProp("answer"), exported.getProp("finish")];
  const rejected = exported.getProp("rejected");
  onRejection = (...values) => vm.callFunction(rejected, vm.undefined, ...values).dispose();
  vm.evalCode(`new ArrayBuffer(${Math.min(RESERVED_BYTES, megabytes(limits.runMemoryMb) / 2)}).byteLength`).dispose();
  // The library creates these handles on first use and caches them, so they must be part of the image.
  void [vm.global, vm.undefined, vm.null, vm.true, vm.false];
  const image = memory?.().slice() ?? new Uint8Array();
  const unused = findUnusedRanges(image);

  function callGuest(entry: JSValueHandle, ...values: JSValueHandle[]) {
    vm.callFunction(entry, vm.undefined, ...values).dispose();
    for (const value of values) value.dispose();
    vm.executePendingJobs();
  }

  return {
    /**
     * Evaluates a program's text. If the text is not JavaScript, this throws a SyntaxError before running any of it.
     */
    load: (form: Program["form"], text: string) =>
      vm.evalCode(text, FILE_NAME, form === "module" ? EvalFlags.TYPE_MODULE : EvalFlags.TYPE_GLOBAL),
    setListener(next: Listener) {
      listener = next;
    },
    start: (program: JSValueHandle, input: string) => callGuest(start, program, vm.newString(input)),
    answer: (call: number, failed: boolean, json: string) =>
      callGuest(answer, vm.newNumber(call), vm.newNumber(Number(failed)), vm.newString(json)),
    /** Ends the program. Call it when no call of the program waits for an answer. */
    finish: () => callGuest(finish),
    allocatedBytes: () => vm.getAllocatedSize(),
    /**
     * Says whether memory has reached the limit. The thrown error cannot show this: with no memory left to create an
     * error, QuickJS throws null, which code can catch and pass on.
     */
    hasExhaustedMemory: () => (memory?.().length ?? 0) >= megabytes(limits.runMemoryMb),
    /** Restores the image. Returns false if the memory has grown, in which case the machine cannot be reused. */
    reset(): boolean {
      listener = undefined;
      const bytes = memory?.();
      if (bytes?.length !== image.length) return false;
      let at = 0;
      for (const [from, to] of [...unused, [image.length, image.length] as const]) {
        bytes.set(image.subarray(at, from), at);
        at = to;
      }
      return true;
    },
    /** Zeroes the ranges that `reset` skips. */
    wipe() {
      for (const [from, to] of unused) memory?.().fill(0, from, to);
    },
  };
}
