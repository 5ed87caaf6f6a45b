// A machine is one QuickJS virtual machine. Nothing survives from one program to the next: all of its state is in its
// linear memory, which is restored from the image. The stack and the free heap are not restored. Code cannot read them,
// and they are zeroed as well before another caller uses the machine.

import { EvalFlags, type JSValueHandle, QuickJS } from "quickjs-wasi";
import { loadPart } from "../library/parts.ts";
import { FILE_NAME, type Program } from "../protocol.ts";
import { clockFrom, HOST_FUNCTIONS, type Image } from "./image.ts";

/** All that a running program can reach. The code decides what each argument says. */
export interface Host {
  call(id: string, name: string, json: string, references: string): void;
  log(text: string): void;
  end(outcome: string, json: string): void;
  random(): number;
  uuid(): string;
  lookUp(name: string, subject: string, values: string): string;
  now(): number;
}

/** The library offers no way to change the memory limit, the memory or the stack pointer, so these are used directly. */
interface Exports {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
  __stack_pointer: { value: number };
  qjs_set_memory_limit(bytes: number): void;
}

export type Machine = Awaited<ReturnType<typeof createMachine>>;

const STACK_BYTES = 256 * 1024;
const WASM_PAGE_BYTES = 64 * 1024;

/** Only code that has tampered with the guest passes anything else, and converting that would run more of its code. */
const textOf = (handle: JSValueHandle) => (handle.isString || handle.isNumber ? handle.toString() : "");

/** Looking through JSON for receipts is slow inside a machine, so the guest is told whether there may be any. */
const holdsWrites = (json: string) => Number(json.includes('"writeId":"wr_'));

/** The memory of a new machine, which is the image plus the library's handles. It is the same for every machine. */
const freshMemory = new WeakMap<Image, Uint8Array>();

export async function createMachine(image: Image) {
  let host: Host | undefined;
  let lastOwnerKey: string | undefined;
  let limitBytes = 0;
  /** The library copies what a host function returns, and leaves this handle for the host to free. */
  let lastReturned: JSValueHandle | undefined;
  // The library writes to all the memory that it restores, so it is given none of the free heap.
  const vm: QuickJS = await QuickJS.restore(
    { ...image.snapshot, memory: image.snapshot.memory.subarray(0, image.usedBytes) },
    {
      wasm: image.wasm,
      wasi: clockFrom(() => host?.now() ?? 0),
      maxStackSize: STACK_BYTES,
      timezoneOffset: 0,
      onUnhandledRejection: (promise: JSValueHandle, reason: JSValueHandle, isHandled: boolean) =>
        vm.callFunction(rejected, vm.undefined, promise, reason, isHandled ? vm.true : vm.false).dispose(),
    },
  );
  const exports: Exports = Reflect.get(vm, "exports");
  const memory = () => new Uint8Array(exports.memory.buffer);
  exports.memory.grow((image.snapshot.memory.length - memory().length) / WASM_PAGE_BYTES);
  memory().set(image.tail, image.snapshot.memory.length - image.tail.length);

  for (const name of HOST_FUNCTIONS)
    vm.registerHostCallback(name, (...handles) => {
      const [first = "", second = "", third = "", fourth = ""] = handles.map(textOf);
      lastReturned?.dispose();
      lastReturned =
        name === "loadPart" ? loadPart(vm, first) : vm.hostToHandle(host?.[name](first, second, third, fourth));
      return lastReturned;
    });
  const guest = vm.importHandle(image.guestToken);
  const [start, answer, finish] = [guest.getProp("start"), guest.getProp("answer"), guest.getProp("finish")];
  const rejected = guest.getProp("rejected");
  const [removeLibrary, keepLongNumbers] = [guest.getProp("removeLibrary"), guest.getProp("keepLongNumbers")];
  // The library creates these handles on first use and caches them, so they must be part of the fresh memory.
  void [vm.global, vm.undefined, vm.null, vm.true, vm.false];
  const fresh = freshMemory.get(image) ?? memory().slice();
  freshMemory.set(image, fresh);

  function callGuest(entry: JSValueHandle, ...values: JSValueHandle[]) {
    vm.callFunction(entry, vm.undefined, ...values).dispose();
    for (const value of values) value.dispose();
    vm.executePendingJobs();
  }

  return {
    /** Hands the machine to a program. */
    assign(ownerKey: string, next: Host) {
      if (ownerKey !== (lastOwnerKey ?? ownerKey)) image.wipe(memory());
      [lastOwnerKey, host] = [ownerKey, next];
    },
    limitMemory(bytes: number) {
      limitBytes = bytes;
      exports.qjs_set_memory_limit(bytes);
    },
    removeLibrary: () => callGuest(removeLibrary),
    keepLongNumbers: () => callGuest(keepLongNumbers),
    /**
     * Evaluates a program's text. If the text is not JavaScript, this throws a SyntaxError before running any of it.
     */
    load: (form: Program["form"], text: string) =>
      vm.evalCode(text, FILE_NAME, form === "module" ? EvalFlags.TYPE_MODULE : EvalFlags.TYPE_GLOBAL),
    start: (program: JSValueHandle, input: string) =>
      callGuest(start, program, vm.newString(input), vm.newNumber(holdsWrites(input))),
    answer: (call: number, failed: boolean, json: string) =>
      callGuest(
        answer,
        vm.newNumber(call),
        vm.newNumber(Number(failed)),
        vm.newString(json),
        vm.newNumber(holdsWrites(json)),
      ),
    /** Ends the program, unless it still waits for a write. Call it when all its other calls are answered. */
    finish: () => callGuest(finish),
    allocatedBytes: () => vm.getAllocatedSize(),
    /** The most memory that the machine has needed. WebAssembly never gives any back. */
    heldBytes: () => exports.memory.buffer.byteLength - fresh.length + image.usedBytes,
    /**
     * Says whether memory has reached the limit. The thrown error cannot show this: with no memory left to create an
     * error, QuickJS throws null, which code can catch and pass on.
     */
    hasExhaustedMemory: () => exports.memory.buffer.byteLength >= limitBytes,
    /** Restores the image. Returns false if the memory has grown, in which case the machine cannot be reused. */
    reset(): boolean {
      [host, lastReturned] = [undefined, undefined];
      // An exception that passed through QuickJS from outside has left the stack pointer where it was.
      exports.__stack_pointer.value = image.snapshot.stackPointer;
      const bytes = memory();
      if (bytes.length === fresh.length) image.copy(fresh, bytes);
      return bytes.length === fresh.length;
    },
  };
}
