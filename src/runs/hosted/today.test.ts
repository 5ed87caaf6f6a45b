import { expect, test } from "vitest";
import { describeToday, timeZoneOf } from "./today.ts";

test("the date is that of the time zone, and is worded the same all day", () => {
  const inBerlin = (time) => describeToday("Europe/Berlin", new Date(time));
  expect(inBerlin("2026-03-31T23:30Z")).toContain("Wednesday, 2026-04-01, in the time zone Europe/Berlin");
  expect(inBerlin("2026-04-01T21:59Z")).toBe(inBerlin("2026-03-31T23:30Z"));
});

test("the time zone is that of the schedule that started the run, or of another schedule, or UTC", () => {
  const schedule = (name, timeZone) => ({ kind: "schedule", name, timeZone });
  const triggers = [{ kind: "webhook", name: "hook" }, schedule("a", "Asia/Tokyo"), schedule("b", "Europe/Berlin")];
  expect([timeZoneOf(triggers, "b"), timeZoneOf(triggers, "hook"), timeZoneOf([], undefined)]).toEqual([
    "Europe/Berlin",
    "Asia/Tokyo",
    "UTC",
  ]);
});
