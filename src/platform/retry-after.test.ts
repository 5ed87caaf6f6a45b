import { afterEach, expect, test, vi } from "vitest";
import { retryAfterSeconds } from "./retry-after.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test.each([
  ["120", 120],
  [" 0 ", 0],
  ["1.2", 2],
  [["7", "9"], 7],
  ["Sun, 06 Nov 1994 08:50:37 GMT", 60],
  ["Sunday, 06-Nov-94 08:50:37 GMT", 60],
  ["Sun Nov  6 08:50:37 1994", 60],
  ["Sun, 06 Nov 1994 09:50:37 +0100", 60],
  ["Sun, 06 Nov 1994 08:00:00 GMT", 0],
  ["-5", undefined],
  ["soon 1", undefined],
  ["", undefined],
  [undefined, undefined],
])("Retry-After %j asks for %j seconds", (value, seconds) => {
  vi.stubEnv("TZ", "Europe/Berlin");
  expect(retryAfterSeconds({ "retry-after": value, date: "Sun, 06 Nov 1994 08:49:37 GMT" })).toBe(seconds);
});

test("a date is measured from now if the response has no date of its own", () => {
  vi.setSystemTime("2030-01-01T00:00:00Z");
  expect(retryAfterSeconds({ "retry-after": "Tue, 01 Jan 2030 00:00:30 GMT" })).toBe(30);
});
