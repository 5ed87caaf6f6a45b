// The entry point of a worker thread, which serves one run at a time. Each frame has its own virtual machine, so code
// cannot reach into a function that holds more operations than the code does. When a limit is exceeded, the worker
// reports it and the server terminates the worker.

import { parentPort, workerData } from "node:worker_threads";
import { JSException } from "quickjs-wasi";
import { megabytes } from "../platform/limits.ts";
import { InvalidCode, load, unwrapProgram } from "./load.ts";
import { createMachine, type Machine } from "./machine.ts";
import { type FromWorker, lineFromStack, type ToWorker, type WorkerLimit, type WorkerSettings } from "./protocol.ts";

interface Frame {
  machine: Machine;
  /** The input size of each call that is still waiting for its answer, by call number. */
  unanswered: Map<number, number>;
  ended: boolean;
}

const MAX_LOG_CHARACTERS = 64 * 1024;
const SPARE_MACHINES = 2;

const { limits, globals }: WorkerSettings = workerData;
const frames = new Map<number, Frame>();
const spare: Machine[] = [await createMachine(workerData)];
let used = { calls: 0, logged: 0, unanswered: 0 };
let hasExceeded = false;
let lastOwnerKey: string | undefined;

const send = (message: FromWorker) => parentPort?.postMessage(message);

function reportExceeded(limit: WorkerLimit, line?: number) {
  if (!hasExceeded) send({ type: "exceeded", limit, line });
  hasExceeded = true;
}

function forwardEvents(id: number, frame: Frame) {
  frame.machine.setListener({
    call(call, name, json) {
      frame.unanswered.set(call, json.length);
      used.unanswered += json.length;
      if (++used.calls > limits.runCalls) reportExceeded("calls");
      if (json.length + name.length > megabytes(limits.requestMb)) reportExceeded("request");
      if (used.unanswered > megabytes(limits.runMemoryMb)) reportExceeded("memory");
      if (!hasExceeded) send({ type: "call", frame: id, call, name, json });
    },
    log(text) {
      const room = MAX_LOG_CHARACTERS - used.logged;
      used.logged += text.length + 1;
      if (room >= 0)
        send({ type: "log", text: text.length < room ? text : `${text.slice(0, room)}… (the log is full)` });
    },
    end(outcome, json) {
      frame.ended = true;
      if (outcome !== "returned" && frame.machine.hasExhaustedMemory()) reportExceeded("memory");
      if (Buffer.byteLength(json) > megabytes(limits.runOutputMb)) reportExceeded("output");
      if (!hasExceeded) send({ type: outcome === "returned" ? outcome : "threw", frame: id, json });
    },
  });
}

/** Returns the limit that caused an error, or undefined for an ordinary error in the code. */
function limitThatCaused(error: unknown): WorkerLimit | undefined {
  if (error instanceof InvalidCode) return undefined;
  // An error that is not QuickJS's own exception has unwound QuickJS from outside. Only a stack overflow does that.
  if (!(error instanceof JSException)) return "stack";
  return error.message === "out of memory" || error.message === "null" ? "memory" : undefined;
}

function recycle(id: number, { machine }: Frame) {
  frames.delete(id);
  if (spare.length < SPARE_MACHINES && machine.reset()) spare.push(machine);
}

/** Runs a frame until it waits for a call or ends, then checks the memory limit. */
function advance(id: number, frame: Frame, work: () => void) {
  function fail(message: string, stack?: string) {
    frame.ended = true;
    send({ type: "threw", frame: id, json: JSON.stringify({ message, stack }) });
  }
  try {
    work();
    if (!hasExceeded && !frame.ended && frame.unanswered.size === 0) frame.machine.finish();
    const allocatedBytes = [...frames.values()].reduce((sum, { machine }) => sum + machine.allocatedBytes(), 0);
    if (allocatedBytes > megabytes(limits.runMemoryMb)) reportExceeded("memory");
  } catch (error) {
    const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
    const limit = limitThatCaused(error);
    if (limit) reportExceeded(limit, lineFromStack(stack));
    else if (!frame.ended) fail(error instanceof InvalidCode ? message : `${name}: ${message}`, stack);
  }
  if (hasExceeded) return;
  // Only code that has tampered with the guest gets past `finish` without ending.
  if (!frame.ended && frame.unanswered.size === 0) fail("The code ended without a result.");
  if (frame.ended) recycle(id, frame);
}

async function handle(message: ToWorker) {
  if (hasExceeded) return;
  if (message.type === "start") {
    if (message.frame === 1) used = { calls: 0, logged: 0, unanswered: 0 };
    if (message.ownerKey !== lastOwnerKey) for (const each of spare) each.wipe();
    lastOwnerKey = message.ownerKey;
    const machine = spare.pop() ?? (await createMachine(workerData));
    const frame = { machine, unanswered: new Map(), ended: false };
    frames.set(message.frame, frame);
    forwardEvents(message.frame, frame);
    const work = await unwrapProgram(message.program, globals).then(
      (program) => () => machine.start(load(machine, program), message.input),
      (error) => () => {
        throw error;
      },
    );
    return advance(message.frame, frame, work);
  }
  const frame = frames.get(message.frame);
  if (!frame) return;
  used.unanswered -= frame.unanswered.get(message.call) ?? 0;
  frame.unanswered.delete(message.call);
  advance(message.frame, frame, () => frame.machine.answer(message.call, message.failed, message.json));
}

let messageQueue = Promise.resolve();
parentPort?.on("message", (message: ToWorker) => {
  messageQueue = messageQueue.then(() => handle(message));
});
send({ type: "ready" });
