// One QuickJS instance. Nothing survives from one program to the next: all of an instance's state is in its linear
// memory, which is set back to an image taken before any code ran. That costs a twentieth of making a new one. What the
// image does not use, the stack and the free heap, cannot be read by code, and is wiped as well before another caller's turn.

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { EvalFlags, type JSValueHandle, QuickJS } from "quickjs-wasi";
import { type Limits, megabytes } from "../platform/limits.ts";
import { guest } from "./guest.ts";
import { watchPromises } from "./guest-promises.ts";
import { FILE_NAME, GLOBALS, type Program } from "./protocol.ts";

export interface Listener {
  call(id: number, name: string, json: string): void;
  log(text: string): void;
  end(outcome: string, json: string): void;
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;

const wasm = readFileSync(new URL(import.meta.resolve("quickjs-wasi/quickjs.wasm")));

const STACK_BYTES = 256 * 1024;
/** Heap that is part of the image, so that an ordinary run does not outgrow it. */
const ROOM_BYTES = 768 * 1024;

const PAGE_BYTES = 4096;

/** The two stretches of an image that hold nothing: the stack at its start, and the free heap, its longest run of zeros. */
function unusedIn(image: Uint8Array): [from: number, to: number][] {
  const [blank, runs] = [Buffer.alloc(PAGE_BYTES), new Map<number, number>()];
  for (let [from, at] = [0, 0]; at < image.length; at += PAGE_BYTES) {
    if (blank.equals(image.subarray(at, at + PAGE_BYTES))) runs.set(from, at + PAGE_BYTES);
    else from = at + PAGE_BYTES;
  }
  return [...runs].filter(([from, to]) => to - from >= ROOM_BYTES / 2);
}

export async function createMachine(limits: Limits) {
  let memory: (() => Uint8Array) | undefined;
  let listener: Listener | undefined;
  let noteRejection: ((...values: JSValueHandle[]) => void) | undefined;
  const vm: QuickJS = await QuickJS.create({
    wasm,
    memoryLimit: megabytes(limits.runMemoryMb),
    maxStackSize: STACK_BYTES,
    timezoneOffset: 0,
    onUnhandledRejection: (promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) =>
      noteRejection?.(promise, reason, isHandled ? vm.true : vm.false),
    wasi(linear: { buffer: ArrayBuffer }) {
      memory = () => new Uint8Array(linear.buffer);
      return {};
    },
  });

  const host = vm.newObject();
  const offer = (name: string, work: (...values: string[]) => unknown) =>
    vm.setProp(
      host,
      name,
      vm.newFunction(name, (...handles) => vm.hostToHandle(work(...handles.map((handle) => handle.toString())))),
    );
  offer("call", (id, name, json) => listener?.call(Number(id), name, json));
  offer("log", (text) => listener?.log(text));
  offer("end", (outcome, json) => listener?.end(outcome, json));
  offer("random", Math.random);
  offer("uuid", () => randomUUID());
  const setUp = vm.evalCode(`(host, globals) => (${guest})(host, globals, ${watchPromises})`, "sandbox");
  const entries = vm.callFunction(setUp, vm.undefined, host, vm.hostToHandle(GLOBALS));
  const [start, answer, finish] = [entries.getProp("start"), entries.getProp("answer"), entries.getProp("finish")];
  const rejected = entries.getProp("rejected");
  noteRejection = (...values) => vm.callFunction(rejected, vm.undefined, ...values).dispose();
  vm.evalCode(`new ArrayBuffer(${Math.min(ROOM_BYTES, megabytes(limits.runMemoryMb) / 2)}).byteLength`).dispose();
  // The library makes these handles on first use and keeps them, so they must be part of the image.
  void [vm.global, vm.undefined, vm.null, vm.true, vm.false];
  const image = memory?.().slice() ?? new Uint8Array();
  const unused = unusedIn(image);

  function enter(entry: JSValueHandle, ...values: JSValueHandle[]) {
    vm.callFunction(entry, vm.undefined, ...values).dispose();
    for (const value of values) value.dispose();
    vm.executePendingJobs();
  }

  return {
    /** Throws a SyntaxError, before any of it has run, if the text is not JavaScript. */
    load: (form: Program["form"], text: string) =>
      vm.evalCode(text, FILE_NAME, form === "module" ? EvalFlags.TYPE_MODULE : EvalFlags.TYPE_GLOBAL),
    listen(next: Listener) {
      listener = next;
    },
    start: (program: JSValueHandle, input: string) => enter(start, program, vm.newString(input)),
    answer: (call: number, failed: boolean, json: string) =>
      enter(answer, vm.newNumber(call), vm.newNumber(Number(failed)), vm.newString(json)),
    /** Ends the program. Call it when no call of the program waits for an answer. */
    finish: () => enter(finish),
    allocated: () => vm.getAllocatedSize(),
    /** With no memory left to make an error in, QuickJS throws null, which code can catch and pass on. */
    hasBeenFull: () => (memory?.().length ?? 0) >= megabytes(limits.runMemoryMb),
    /** False if its memory has grown, and then it cannot be used again. */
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
    wipe() {
      for (const [from, to] of unused) memory?.().fill(0, from, to);
    },
  };
}
