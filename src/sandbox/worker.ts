// A worker serves one run at a time. Each of the run's frames has a machine of its own, so that code cannot reach into a
// function that holds more than it does. Once a limit is passed the worker says so, and is terminated.
import { parentPort, workerData } from "node:worker_threads";
import { JSException } from "quickjs-wasi";
import { type Limits, megabytes } from "../platform/limits.ts";
import { load, NotValid, unwrapped } from "./load.ts";
import { createMachine, type Machine } from "./machine.ts";
import { type Exceeded, type FromWorker, lineIn, type ToWorker } from "./protocol.ts";

interface Frame {
  machine: Machine;
  /** The size of each call's input that has no answer yet. */
  unanswered: Map<number, number>;
  ended: boolean;
}

const LOG_CHARACTERS = 64 * 1024;
const SPARE_MACHINES = 2;

const limits: Limits = workerData;
const frames = new Map<number, Frame>();
const spare: Machine[] = [await createMachine(limits)];
let used = { calls: 0, logged: 0, unanswered: 0 };
let exceeded = false;
let lessee: string | undefined;

const tell = (message: FromWorker) => parentPort?.postMessage(message);

function exceed(limit: Exceeded, line?: number) {
  if (!exceeded) tell({ type: "exceeded", limit, line });
  exceeded = true;
}

function listenTo(id: number, frame: Frame) {
  frame.machine.listen({
    call(call, name, json) {
      frame.unanswered.set(call, json.length);
      used.unanswered += json.length;
      if (++used.calls > limits.runCalls) exceed("calls");
      if (json.length + name.length > megabytes(limits.requestMb)) exceed("request");
      if (used.unanswered > megabytes(limits.runMemoryMb)) exceed("memory");
      if (!exceeded) tell({ type: "call", frame: id, call, name, json });
    },
    log(text) {
      const room = LOG_CHARACTERS - used.logged;
      used.logged += text.length + 1;
      if (room >= 0)
        tell({ type: "log", text: text.length < room ? text : `${text.slice(0, room)}… (the log is full)` });
    },
    end(outcome, json) {
      frame.ended = true;
      if (outcome !== "returned" && frame.machine.hasBeenFull()) exceed("memory");
      if (Buffer.byteLength(json) > megabytes(limits.runOutputMb)) exceed("output");
      if (!exceeded) tell({ type: outcome === "returned" ? outcome : "threw", frame: id, json });
    },
  });
}

function limitBehind(error: unknown): Exceeded | undefined {
  if (error instanceof NotValid) return undefined;
  // Anything but QuickJS's own exception has unwound it from outside, which only a full stack does.
  if (!(error instanceof JSException)) return "stack";
  return error.message === "out of memory" || error.message === "null" ? "memory" : undefined;
}

function retire(id: number, { machine }: Frame) {
  frames.delete(id);
  if (spare.length < SPARE_MACHINES && machine.reset()) spare.push(machine);
}

function turn(id: number, frame: Frame, work: () => void) {
  function fail(message: string, stack?: string) {
    frame.ended = true;
    tell({ type: "threw", frame: id, json: JSON.stringify({ message, stack }) });
  }
  try {
    work();
    if (!exceeded && !frame.ended && frame.unanswered.size === 0) frame.machine.finish();
    const allocated = [...frames.values()].reduce((sum, { machine }) => sum + machine.allocated(), 0);
    if (allocated > megabytes(limits.runMemoryMb)) exceed("memory");
  } catch (error) {
    const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
    const limit = limitBehind(error);
    if (limit) exceed(limit, lineIn(stack));
    else if (!frame.ended) fail(error instanceof NotValid ? message : `${name}: ${message}`, stack);
  }
  if (exceeded) return;
  // Only code that has tampered with the guest gets past `finish` without ending.
  if (!frame.ended && frame.unanswered.size === 0) fail("The code ended without a result.");
  if (frame.ended) retire(id, frame);
}

async function handle(message: ToWorker) {
  if (exceeded) return;
  if (message.type === "start") {
    if (message.frame === 1) used = { calls: 0, logged: 0, unanswered: 0 };
    if (message.lessee !== lessee) for (const each of spare) each.wipe();
    lessee = message.lessee;
    const machine = spare.pop() ?? (await createMachine(limits));
    const frame = { machine, unanswered: new Map(), ended: false };
    frames.set(message.frame, frame);
    listenTo(message.frame, frame);
    const work = await unwrapped(message.program).then(
      (program) => () => machine.start(load(machine, program), message.input),
      (error) => () => {
        throw error;
      },
    );
    return turn(message.frame, frame, work);
  }
  const frame = frames.get(message.frame);
  if (!frame) return;
  used.unanswered -= frame.unanswered.get(message.call) ?? 0;
  frame.unanswered.delete(message.call);
  turn(message.frame, frame, () => frame.machine.answer(message.call, message.failed, message.json));
}

let inOrder = Promise.resolve();
parentPort?.on("message", (message: ToWorker) => {
  inOrder = inOrder.then(() => handle(message));
});
tell({ type: "ready" });
