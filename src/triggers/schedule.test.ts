import { afterEach, expect, test, vi } from "vitest";
import { checkSchedule, nextTime, scheduleInWords, timesAfter } from "./schedule.ts";

const inBerlin = (schedule: string) => ({ schedule, timeZone: "Europe/Berlin" });

/** Takes each time from the one before, as a trigger does. */
async function firings(schedule: string, from: string, count: number) {
  const times = [Date.parse(from)];
  while (times.length <= count) times.push(...(await timesAfter(inBerlin(schedule), times.at(-1) ?? 0, 1)));
  return times.slice(1).map((time) => new Date(time).toISOString().slice(5, 16));
}

afterEach(() => vi.useRealTimers());

test("a schedule keeps its local time of day when the clocks change", async () => {
  expect(await firings("0 8 * * 1-5", "2027-03-26T00:00Z", 2)).toEqual(["03-26T07:00", "03-29T06:00"]);
  expect(await scheduleInWords(inBerlin("0 8 * * 1-5"))).toBe("At 08:00, Monday through Friday (Europe/Berlin)");
});

test("a time of day fires once in a skipped hour, and once in a repeated one", async () => {
  expect(await firings("30 2 * * *", "2027-03-27T12:00Z", 2)).toEqual(["03-28T01:00", "03-29T00:30"]);
  expect(await firings("30 2 * * *", "2027-10-30T12:00Z", 2)).toEqual(["10-31T00:30", "11-01T01:30"]);
  expect(await firings("30 2,14 * * *", "2027-10-30T20:00Z", 2)).toEqual(["10-31T00:30", "10-31T13:30"]);
  expect(await firings("30 2 * * *", "2027-10-31T01:10Z", 1)).toEqual(["11-01T01:30"]);
});

test("an hourly schedule fires once in every real hour", async () => {
  expect(await firings("0 * * * *", "2027-10-30T23:30Z", 3)).toEqual(["10-31T00:00", "10-31T01:00", "10-31T02:00"]);
  expect(await firings("0 * * * *", "2027-03-27T23:30Z", 3)).toEqual(["03-28T00:00", "03-28T01:00", "03-28T02:00"]);
});

test("a clock that is set back repeats no time, and one that was a year ahead does not stop the schedule", async () => {
  vi.setSystemTime("2027-06-01T05:50Z");
  const next = (lastDue: string) => nextTime(inBerlin("0 8 * * *"), Date.parse(lastDue));
  expect(await next("2027-06-01T06:00Z")).toBe(Date.parse("2027-06-02T06:00Z"));
  expect(await next("2028-06-01T06:00Z")).toBe(Date.parse("2027-06-01T06:00Z"));
});

test.each([
  ["* * * * * *", "five fields"],
  ["@daily", "five fields"],
  ["", "five fields"],
  ["61 8 * * *", "not valid cron"],
  ["0 8 * * someday", "not valid cron"],
  ["*/0 * * * *", "not valid cron"],
  ["0 8 30 2 *", "never comes"],
])("the schedule %j is refused", async (schedule, cause) => {
  await expect(checkSchedule(inBerlin(schedule))).rejects.toThrow(cause);
});

test("a time zone must exist", async () => {
  await expect(checkSchedule({ schedule: "0 8 * * *", timeZone: "Mars/Olympus" })).rejects.toThrow("timeZone");
});
