// Converts between cron and the common schedules, which a person picks without knowing cron.
import { keysOf } from "../../ui/words.ts";

export const REPEATS = {
  weekdays: "Every weekday",
  daily: "Every day",
  weekly: "Every week",
  monthly: "Every month",
  hourly: "Every hour",
  minutes: "Every few minutes",
  cron: "Custom (cron)",
};

/** Every field has a value, so that changing `repeats` keeps what was chosen before. */
export interface ScheduleChoice {
  repeats: keyof typeof REPEATS;
  /** As a time field gives it, such as 08:00. */
  time: string;
  weekday: string;
  day: string;
  step: string;
  cron: string;
}

export const FIRST_SCHEDULE = "0 8 * * 1-5";

/** These divide an hour, so the gaps between runs are equal. */
export const MINUTE_STEPS = ["1", "2", "5", "10", "15", "20", "30"];

const minuteField = (step: string) => (step === "1" ? "*" : `*/${step}`);

/** Every month has this day. */
export const LAST_COMMON_DAY = 28;

export function toCron({ repeats, time, weekday, day, step, cron }: ScheduleChoice): string {
  const [hour = 0, minute = 0] = time.split(":").map(Number);
  return {
    weekdays: `${minute} ${hour} * * 1-5`,
    daily: `${minute} ${hour} * * *`,
    weekly: `${minute} ${hour} * * ${weekday}`,
    monthly: `${minute} ${hour} ${day} * *`,
    hourly: "0 * * * *",
    minutes: `${minuteField(step)} * * * *`,
    cron: cron.trim(),
  }[repeats];
}

/** Returns the choice that gives exactly this expression. Any other expression is a custom one. */
export function fromCron(cron: string): ScheduleChoice {
  const [minute = "", hour = "", day = "", , weekday = ""] = cron.split(" ");
  const hasTime = /^\d+ \d+ /.test(cron);
  const custom: ScheduleChoice = {
    repeats: "cron",
    time: hasTime ? `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` : "08:00",
    weekday: /^[0-6]$/.test(weekday) ? weekday : "1",
    day: /^[1-9]\d?$/.test(day) && Number(day) <= LAST_COMMON_DAY ? day : "1",
    step: MINUTE_STEPS.find((step) => minute === minuteField(step)) ?? "15",
    cron,
  };
  const choices = keysOf(REPEATS).map((repeats) => ({ ...custom, repeats }));
  return choices.find((choice) => toCron(choice) === cron) ?? custom;
}
