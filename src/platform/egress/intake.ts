// Takes in the body of one answer within its size limit and the node's budget. While there is no room, the socket is not
// read, so the rest of the body stays with the system.
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import type { Room } from "../meter.ts";
import { tooLarge } from "../streams.ts";

/** A system may hang up on a reader that has stopped. That shows nothing about the system's health. */
const droppedWhileWaiting = (host: string) =>
  new CountersignError(
    "unavailable",
    `${host} hung up on a large answer that had to wait, because Countersign was busy with others. Try again.`,
  );

export function createIntake(host: string, limitMb: number, room: Room, fail: (error: Error) => void) {
  let size = 0;
  let isWaiting = false;
  let hasWaited = false;
  return {
    size: () => size,
    /** Counts a chunk, and returns whether it is within the limit. `length` is the Content-Length header. */
    add(chunk: Buffer, controller: Dispatcher.DispatchController, length: unknown): boolean {
      size += chunk.length;
      const declared = Number(length);
      if (size > megabytes(limitMb) || declared > megabytes(limitMb)) {
        fail(tooLarge(`The answer from ${host}`, limitMb));
        return false;
      }
      const isTotal = declared >= size;
      const needed = isTotal ? declared : size;
      if (isWaiting || room.tryFit(needed, isTotal)) return true;
      isWaiting = hasWaited = true;
      controller.pause();
      room.fit(needed, isTotal).then(() => {
        isWaiting = false;
        controller.resume();
      }, fail);
      return true;
    },
    /** Returns the error to report for a connection that broke. */
    explain: (error: Error): Error => (hasWaited ? droppedWhileWaiting(host) : error),
  };
}
