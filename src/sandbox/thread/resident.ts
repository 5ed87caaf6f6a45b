// One run on this thread. A run that arrives with a journal, or has given up its machines, is replayed before its next
// step. A replay's effects are only compared with those of the first time, so it repeats no call.

import { crc32 } from "node:zlib";
import { megabytes } from "../../platform/limits.ts";
import { createTape, type Tape } from "../library/lookups.ts";
import type { Effect, FromWorker, Prompt, Step, ToWorker, WorkerLimit, WorkerSettings } from "../protocol.ts";
import { createFrames, type Frames } from "./frames.ts";
import type { Machines } from "./machines.ts";
import { recordingClock, replayingClock } from "./outside.ts";
import { beginStep, endStep } from "./progress.ts";

/** A run gives up its machines only if replaying it takes less time than making a machine. */
const QUICK_REPLAY_MS = 2;
const MAX_RECLAIMABLE_BYTES = megabytes(16);

/** What code throws is left out, because an error's wording and its stack may differ in another release. */
function addToChecksum(sum: number, effect: Effect): number {
  if (effect.type === "call") return crc32(effect.json, crc32(effect.name + effect.references, sum));
  return crc32(effect.type === "returned" ? effect.json : "", crc32(effect.type, sum));
}

const checksumOf = (effects: Effect[], tape: Tape) => effects.reduce(addToChecksum, tape.checksum());

export type Resident = ReturnType<typeof admitRun>;

export function admitRun(
  { seat, ownerKey, journal: { seed, steps }, cpuMs: cpuMsBefore }: Extract<ToWorker, { type: "open" }>,
  settings: WorkerSettings & { machines: Machines },
  send: (message: FromWorker) => void,
) {
  const { limits, machines } = settings;
  const cpuLimitMs = limits.runCpuSeconds * 1000;
  let frames: Frames | undefined;
  /** The steps so far. They are forgotten once a replay would be slow, and the run then keeps its machines. */
  let history: Step[] | undefined = steps;
  let [cpuMs, replayMs] = [cpuMsBefore, 0];
  let isOver = false;

  function onExceeded(limit: WorkerLimit, line?: number) {
    if (!isOver) send({ type: "exceeded", seat, limit, line });
    isOver = true;
    // Only the thread's end frees memory for certain, and an overflow may have left the TypeScript compiler broken.
    if (limit === "memory" || limit === "stack") process.exit();
  }

  function release() {
    machines.reclaimable.delete(release);
    frames?.release("all");
    frames = undefined;
  }

  /** Replays the steps so far. `open` is given the calls that have no answer, and the programs' ends. */
  async function replay(open?: Map<string, Effect>): Promise<Frames> {
    const replayed = createFrames({ ...settings, ownerKey, seed, onExceeded });
    if (!history?.length) return replayed;
    const started = performance.now();
    // A replay is not charged to the run. It gets time to spare, because this thread's code may be colder.
    beginStep(seat, 2 * cpuLimitMs);
    for (const { input, clock, lookups = [], checksum } of history) {
      const tape = createTape(lookups);
      const effects = await replayed.apply(input, { now: replayingClock(clock), tape, log() {} });
      replayed.release("ended");
      if (input.type === "answer") open?.delete(`${input.frame}.${input.call}`);
      for (const effect of effects)
        open?.set(`${effect.frame}.${effect.type === "call" ? effect.call : "end"}`, effect);
      if (checksumOf(effects, tape) === checksum && tape.isUsedUp()) continue;
      send({ type: "diverged", seat });
      isOver = true;
      break;
    }
    endStep();
    replayMs = performance.now() - started;
    return replayed;
  }

  return {
    ownerKey,
    /** The inputs that wait for their turn. */
    inputs: [] as Prompt[],
    release,
    async step(input: Prompt) {
      machines.reclaimable.delete(release);
      const open = input.type === "recall" ? new Map<string, Effect>() : undefined;
      frames ??= await replay(open);
      if (isOver) return;
      const [started, clock, tape] = [performance.now(), [] as number[], createTape()];
      beginStep(seat, cpuLimitMs - cpuMs);
      const log = (text: string) => send({ type: "log", seat, text });
      const effects =
        input.type === "recall"
          ? [...(open?.values() ?? [])]
          : await frames.apply(input, { now: recordingClock(clock), tape, log });
      const [stepMs, checksum] = [endStep(), checksumOf(effects, tape)];
      const lookups = tape.kept.length > 0 ? tape.kept : undefined;
      if (isOver) return;
      cpuMs += stepMs;
      replayMs += performance.now() - started;
      const heldBytes = frames.heldBytes();
      if (replayMs > QUICK_REPLAY_MS || heldBytes > MAX_RECLAIMABLE_BYTES) history = undefined;
      // Machines that can be reclaimed belong to the thread, and are not counted against the run.
      send({
        type: "stepped",
        seat,
        effects,
        clock,
        lookups,
        checksum,
        cpuMs: stepMs,
        machineBytes: history ? 0 : heldBytes,
      });

      frames.release("ended");
      if (input.type !== "recall") history?.push({ input, clock, lookups, checksum });
      if (history && heldBytes > 0) machines.reclaimable.add(release);
    },
  };
}
