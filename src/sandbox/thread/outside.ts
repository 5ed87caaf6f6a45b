// A run's clock and random numbers. Besides its calls' answers, they are all that differs between two runs of the same
// code, so a replay must get the same values again.
import { hash } from "node:crypto";

/** Returns a clock that shows the real time, and notes each reading in `readings`, in the form of `Step.clock`. */
export const recordingClock = (readings: number[]) => () => {
  const now = Date.now();
  if (readings.at(-2) === now) readings.push((readings.pop() ?? 0) + 1);
  else readings.push(now, 1);
  return now;
};

/** Returns a clock that repeats these readings. */
export function replayingClock(readings: number[]) {
  let [index, repeats] = [0, 0];
  return () => {
    const now = readings[index] ?? 0;
    if (++repeats === readings[index + 1]) [index, repeats] = [index + 2, 0];
    return now;
  };
}

/** Creates random values that are unpredictable without the seed, and always the same with it. */
export function createRandomness(seed: string) {
  let [block, blocks] = [Buffer.alloc(0), 0];
  function take(count: number): Buffer {
    if (block.length < count) block = hash("sha512", `${seed} ${blocks++}`, "buffer");
    const bytes = block.subarray(0, count);
    block = block.subarray(count);
    return bytes;
  }
  return {
    random: () => Number(take(8).readBigUInt64BE() >> 11n) / 2 ** 53,
    /** Returns a version 4 UUID (RFC 9562). */
    uuid() {
      const bytes = take(16);
      bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x40, 6);
      bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
      return bytes.toString("hex").replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    },
  };
}
