import { createMeter } from "../platform/meter.ts";
import type { Execution } from "./execution.ts";

/** Waits for room in the node's budget. The bytes then pass to the run, as those of a system's large answer do. */
export async function waitForRoom({ sandbox }: Execution, bytes: number): Promise<void> {
  const account = sandbox.accountForCall();
  const room = createMeter(account).openRoom(bytes);
  try {
    if (!room.tryFit(bytes, true)) await room.fit(bytes, true);
  } finally {
    room.settle(bytes);
    account.close();
  }
}
