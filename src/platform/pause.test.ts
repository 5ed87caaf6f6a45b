import { expect, onTestFinished, test, vi } from "vitest";
import { createPause } from "./pause.ts";

test("a loop gives way once for each slice of time, and not for each item", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const pause = createPause(10);
  const gaveWayAt = new Set<number>();
  let item = 0;
  while (item < 25) {
    item++;
    setImmediate(() => gaveWayAt.add(item));
    vi.advanceTimersByTime(1);
    await pause();
  }
  expect([...gaveWayAt]).toEqual([10, 20]);
});
