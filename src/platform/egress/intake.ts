// Takes in the body of one answer within its size limit and the node's budget. While there is no room, the socket is not
// read, so the rest of the body stays with the system.
import type { Dispatcher } from "undici";
import { CountersignError } from "../errors.ts";
import { megabytes } from "../limits.ts";
import type { Room } from "../meter.ts";
import { tooLarge } from "../streams.ts";

/** No system gives up on a reader this soon, so a connection that breaks after such a wait has another reason. */
const SHORT_WAIT_MS = 1000;

/** A system may hang up on a reader that has stopped. That shows nothing about the system's health. */
const droppedWhileWaiting = (host: string) =>
  new CountersignError(
    "unavailable",
    `A large answer from ${host} had to wait while Countersign was busy with others, and then broke off. Try again.`,
  );

export function createIntake(host: string, limitMb: number, room: Room, fail: (error: Error) => void) {
  let size = 0;
  let isWaiting = false;
  let waitedMs = 0;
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
      isWaiting = true;
      const pausedAt = performance.now();
      controller.pause();
      room.fit(needed, isTotal).then(() => {
        isWaiting = false;
        waitedMs += performance.now() - pausedAt;
        controller.resume();
      }, fail);
      return true;
    },
    /** Returns the error to report for a connection that broke. */
    explain: (error: Error): Error => (isWaiting || waitedMs > SHORT_WAIT_MS ? droppedWhileWaiting(host) : error),
  };
}
