// Reads cron expressions. When the clocks change, a schedule with fixed times of day fires once for each of them: at the
// first pass through a repeated hour, and right after a skipped one. A schedule with `*` or a step in its minutes or
// hours follows real time.

import type { Schedule } from "../catalog/triggers.ts";
import { invalidField, messageOf } from "../platform/errors.ts";

const CRON_FIELDS = 5;
const LARGEST_STEP_BACK_MS = 2 * 24 * 3600 * 1000;

/** Returns the schedule's next times that are later than `after`. */
export async function timesAfter({ schedule, timeZone }: Schedule, after: number, count: number): Promise<number[]> {
  const { Cron } = await import("croner");
  const options = { timezone: timeZone, mode: "5-part", fixedTimeRule: "no-wildcard" } as const;
  return new Cron(schedule, options).nextRuns(count, new Date(after)).map(Number);
}

/**
 * Returns the next time from now. A clock that was set back does not bring `lastDueAt` round again, unless the step is so
 * large that the clock must have been wrong before.
 */
export async function nextTime(schedule: Schedule, lastDueAt: number | null): Promise<number | null> {
  const now = Date.now();
  const isJustAhead = lastDueAt !== null && lastDueAt > now && lastDueAt < now + LARGEST_STEP_BACK_MS;
  const [next = null] = await timesAfter(schedule, isJustAhead ? lastDueAt : now, 1);
  return next;
}

/** Returns words such as "At 08:00, Monday through Friday (Europe/Berlin)". */
export async function scheduleInWords({ schedule, timeZone }: Schedule): Promise<string> {
  const { default: cronstrue } = await import("cronstrue");
  return `${cronstrue.toString(schedule, { use24HourTimeFormat: true })} (${timeZone})`;
}

function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

/** Throws `invalid_input` unless the schedule can be read and will fire. `prefix` begins the path of the faulty field. */
export async function checkSchedule(given: Schedule, prefix = ""): Promise<void> {
  const refuse = (message: string) => invalidField(`${prefix}schedule`, message);
  if (!isTimeZone(given.timeZone))
    throw invalidField(`${prefix}timeZone`, "is not a time zone. Give one such as Europe/Berlin or UTC");
  // The library would read text with a colon as a single date.
  if (given.schedule.split(/\s+/).length !== CRON_FIELDS || given.schedule.includes(":"))
    throw refuse("must have five fields (minute, hour, day of the month, month, day of the week), such as 0 8 * * 1-5");
  const [times] = await Promise.all([timesAfter(given, Date.now(), 1), scheduleInWords(given)]).catch((error) => {
    throw refuse(`is not valid cron: ${messageOf(error).replace(/^(CronPattern|Error): /, "")}`);
  });
  if (times.length === 0) throw refuse("names a day that never comes");
}
