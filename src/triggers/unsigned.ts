// Counts the deliveries that have no valid signature, so that a wrong secret loses none without a trace. Anyone who knows
// the URL can send them. So a node stores a trigger's count only every few seconds, in one row, with one log entry an
// hour and nothing of their content, and the sender's answer does not wait for that.

import { setTimeout as sleep } from "node:timers/promises";
import { inBackground } from "./attend.ts";
import { logFiring } from "./firings.ts";
import type { TriggerServices } from "./services.ts";
import { tally } from "./setbacks.ts";
import { type TriggerRef, withTrigger } from "./state.ts";

async function storeCounts(services: TriggerServices, ref: TriggerRef): Promise<void> {
  const { unsigned, limits, stopping } = services;
  const periodOf = (at: number) => Math.floor(at / (limits.triggerAlertSeconds * 1000));
  try {
    for (let counted = unsigned.get(ref.id); counted?.times; counted = unsigned.get(ref.id)) {
      const added = counted;
      unsigned.set(ref.id, { ...added, times: 0 });
      await withTrigger(services, ref, async (locked) => {
        if (locked.trigger.kind !== "webhook") return;
        const lastAt = await tally(locked, "unsigned", added);
        if (lastAt === undefined || periodOf(lastAt) < periodOf(added.at))
          await logFiring(locked, "unsigned", { cause: "delivery", message: added.reason });
      }).finally(() => sleep(limits.unsignedSeconds * 1000, undefined, { signal: stopping.signal }).catch(() => {}));
    }
  } finally {
    unsigned.delete(ref.id);
  }
}

export function countUnsigned(services: TriggerServices, ref: TriggerRef, reason: string): void {
  const counted = services.unsigned.get(ref.id);
  services.unsigned.set(ref.id, { times: (counted?.times ?? 0) + 1, at: Date.now(), reason });
  if (!counted) inBackground(services, storeCounts(services, ref));
}
