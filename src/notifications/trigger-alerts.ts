// A trigger can fail every minute, so people hear of each kind of its failures only once in a while.

import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import type { Event } from "./events.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    triggerAlerts: { orgId: string; subject: string; at: number };
  }
}

/** Drops the events about triggers that were reported recently, and notes that the others are being reported. */
export async function dropRepeatedAlerts(tx: Db, limits: Limits, orgId: string, events: Event[]): Promise<Event[]> {
  if (!events.some(({ type }) => type === "trigger.failed")) return events;
  await tx
    .deleteFrom("triggerAlerts")
    .where("orgId", "=", orgId)
    .where("at", "<=", secondsFromNow(-limits.triggerAlertSeconds))
    .execute();
  const isNews = ({ type, subject, status }: Event) =>
    type !== "trigger.failed" ||
    tx
      .insertInto("triggerAlerts")
      .values({ orgId, subject: `${subject} ${status}`, at: Date.now() })
      .onConflict((conflict) => conflict.doNothing())
      .returning("at")
      .executeTakeFirst();
  const news = await Array.fromAsync(events, isNews);
  return events.filter((_event, index) => news[index]);
}
