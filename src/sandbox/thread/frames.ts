// The programs of one run. Each frame has its own virtual machine, so code cannot reach into a function that holds more
// operations than the code does. The same inputs, clock and seed always lead to the same effects.

import { JSException } from "quickjs-wasi";
import { megabytes } from "../../platform/limits.ts";
import { createLookups, type Tape } from "../library/lookups.ts";
import { memoryLimitMb } from "../memory.ts";
import {
  type Effect,
  type Input,
  lineFromStack,
  WAIT_CALL,
  type WorkerLimit,
  type WorkerSettings,
} from "../protocol.ts";
import { InvalidCode, load } from "./load.ts";
import type { Host, Machine } from "./machine.ts";
import type { Machines } from "./machines.ts";
import { createRandomness } from "./outside.ts";

interface Frame {
  machine: Machine;
  /** The input size of each call that is still waiting for its answer, by call number. */
  unanswered: Map<number, number>;
  /** Those of the unanswered calls that wait for a write. */
  waits: Set<number>;
  hasLibrary: boolean;
  ended: boolean;
}

/** What differs between a step and its replay. */
export interface Surroundings {
  now(): number;
  tape: Tape;
  log(text: string): void;
}

export interface FrameSettings extends WorkerSettings {
  machines: Machines;
  ownerKey: string;
  seed: string;
  /** Called as soon as the run is past a limit, since the code may go on computing. */
  onExceeded(limit: WorkerLimit, line?: number): void;
}

const MAX_LOG_CHARACTERS = 64 * 1024;

/** Returns the limit that caused an error, or undefined for an ordinary error in the code. */
function limitThatCaused(error: unknown): WorkerLimit | undefined {
  if (error instanceof InvalidCode) return undefined;
  // An error that is not QuickJS's own exception has unwound QuickJS from outside. Only a stack overflow does that.
  if (!(error instanceof JSException)) return "stack";
  return error.message === "out of memory" || error.message === "null" ? "memory" : undefined;
}

export type Frames = ReturnType<typeof createFrames>;

export function createFrames({ limits, globals, machines, ownerKey, seed, onExceeded }: FrameSettings) {
  const frames = new Map<number, Frame>();
  const { random, uuid } = createRandomness(seed);
  const lookups = createLookups();
  const used = { calls: 0, waits: 0, logged: 0, unanswered: 0, largestInput: 0 };
  let step: Surroundings & { effects: Effect[] };

  const memoryLimit = () => megabytes(memoryLimitMb(limits, used.largestInput));
  const total = (bytesOf: (machine: Machine) => number) =>
    frames.values().reduce((sum, { machine }) => sum + bytesOf(machine), 0);

  const hostOf = (id: number, frame: Frame): Host => ({
    random,
    uuid,
    now: () => step.now(),
    lookUp(name, subject, values) {
      const answer = lookups.lookUp(step.tape, name, subject.slice(1), values);
      if (answer.length + lookups.heldBytes() + frame.machine.allocatedBytes() > memoryLimit()) onExceeded("memory");
      return answer;
    },
    call(call, name, json, references) {
      const size = json.length + references.length;
      frame.unanswered.set(Number(call), size);
      used.unanswered += size;
      if (name === WAIT_CALL) frame.waits.add(Number(call));
      if (name === WAIT_CALL && ++used.waits > limits.runWaits) onExceeded("waits");
      else if (name !== WAIT_CALL && ++used.calls > limits.runCalls) onExceeded("calls");
      else if (size + name.length > megabytes(limits.requestMb)) onExceeded("request");
      else if (used.unanswered > memoryLimit()) onExceeded("memory");
      else step.effects.push({ type: "call", frame: id, call: Number(call), name, json, references });
    },
    log(text) {
      const room = MAX_LOG_CHARACTERS - used.logged;
      used.logged += text.length + 1;
      if (room >= 0) step.log(text.length < room ? text : `${text.slice(0, room)}… (the log is full)`);
    },
    end(outcome, json) {
      frame.ended = true;
      if (outcome !== "returned" && frame.machine.hasExhaustedMemory()) onExceeded("memory");
      else if (Buffer.byteLength(json) > megabytes(limits.runOutputMb)) onExceeded("output");
      else step.effects.push({ type: outcome === "returned" ? outcome : "threw", frame: id, json });
    },
  });

  async function addFrame(id: number, hasLibrary = false): Promise<Frame> {
    const frame = {
      machine: await machines.take(),
      unanswered: new Map(),
      waits: new Set<number>(),
      hasLibrary,
      ended: false,
    };
    frames.set(id, frame);
    frame.machine.assign(ownerKey, hostOf(id, frame));
    return frame;
  }

  function removeFrame(id: number, { machine, unanswered }: Frame) {
    frames.delete(id);
    for (const size of unanswered.values()) used.unanswered -= size;
    machines.giveBack(machine);
  }

  /** Runs a frame until it waits for a call or ends, then checks the memory limit. */
  async function advance(frame: Frame, input: Input) {
    const { machine, unanswered, waits } = frame;
    function fail(message: string, stack?: string) {
      frame.ended = true;
      step.effects.push({ type: "threw", frame: input.frame, json: JSON.stringify({ message, stack }) });
    }
    try {
      machine.limitMemory(memoryLimit());
      if (input.standIns) lookups.learn(input.standIns);
      if (input.type === "start" && !input.hasLibrary) machine.removeLibrary();
      if (frame.hasLibrary && lookups.hasLongNumbers()) machine.keepLongNumbers();
      if (input.type === "start") machine.start(await load(machine, input.program, globals), input.json);
      else {
        used.unanswered -= unanswered.get(input.call) ?? 0;
        unanswered.delete(input.call);
        waits.delete(input.call);
        machine.answer(input.call, input.failed, input.json);
      }
      if (!frame.ended && unanswered.size === waits.size) machine.finish();
      if (total((each) => each.allocatedBytes()) + lookups.heldBytes() > memoryLimit()) onExceeded("memory");
    } catch (error) {
      const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
      const limit = limitThatCaused(error);
      if (limit) onExceeded(limit, lineFromStack(stack));
      else if (!frame.ended) fail(error instanceof InvalidCode ? message : `${name}: ${message}`, stack);
      if (error instanceof JSException) error.dispose();
    }
    // Only code that has tampered with the guest gets past `finish` without ending.
    if (!frame.ended && unanswered.size === 0) fail("The code ended without a result.");
  }

  return {
    /** Performs one step, and returns its effects. */
    async apply(input: Input, surroundings: Surroundings): Promise<Effect[]> {
      step = { ...surroundings, effects: [] };
      used.largestInput = Math.max(used.largestInput, input.json.length);
      const frame = input.type === "start" ? await addFrame(input.frame, input.hasLibrary) : frames.get(input.frame);
      if (frame) await advance(frame, input);
      return step.effects;
    },
    /** Gives back the machines of the programs that have ended, or of all programs. */
    release(which: "ended" | "all") {
      for (const [id, frame] of frames) if (frame.ended || which === "all") removeFrame(id, frame);
    },
    heldBytes() {
      const inMachines = frames
        .values()
        .reduce((sum, { machine, ended }) => sum + (ended ? 0 : machine.heldBytes()), 0);
      return inMachines && inMachines + lookups.heldBytes();
    },
  };
}
