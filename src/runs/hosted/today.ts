// Tells a hosted agent's model the date. The sentence has no time of day: it changes only at midnight, so the provider
// can cache the instructions from one step to the next.
import type { Trigger } from "../../catalog/triggers.ts";

/** The time zone of the schedule that started the run, or else of the agent's first schedule, or else UTC. */
export function timeZoneOf(triggers: Trigger[], startedBy: string | undefined): string {
  const schedules = triggers.filter((trigger) => trigger.kind === "schedule");
  return (schedules.find(({ name }) => name === startedBy) ?? schedules[0])?.timeZone ?? "UTC";
}

export function describeToday(timeZone: string, now = new Date()): string {
  const format = { timeZone, weekday: "long", year: "numeric", month: "2-digit", day: "2-digit" } as const;
  const parts = new Intl.DateTimeFormat("en", format).formatToParts(now);
  const { weekday, year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return `Today is ${weekday}, ${year}-${month}-${day}, in the time zone ${timeZone}. For the time of day, use new Date() in run.`;
}
