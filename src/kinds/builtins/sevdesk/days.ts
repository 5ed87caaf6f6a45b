// sevDesk's dates are days in Berlin. Dropping the time in UTC would give the day before.

export const berlinDay = (time: number): string =>
  new Date(time).toLocaleDateString("sv-SE", { timeZone: "Europe/Berlin" });

/** Returns a day's start in Berlin. Clocks change at two or three in the morning, so midnight is never ambiguous. */
export function dayStart(day: string): string {
  const inSummer = `${day}T00:00:00+02:00`;
  return berlinDay(Date.parse(inSummer)) === day ? inSummer : `${day}T00:00:00+01:00`;
}

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Returns a day's last second in Berlin. It uses the next midnight's offset, which differs on a day when clocks change.
 */
export const lastSecondOf = (day: string): string =>
  `${day}T23:59:59${dayStart(berlinDay(Date.parse(day) + DAY_MS)).slice(-6)}`;

/** Returns the time at which a day starts in Berlin, in milliseconds. */
export const startOf = (day: string): number => Date.parse(dayStart(day));
/** Returns the time of a day's last second in Berlin, in milliseconds. */
export const endOf = (day: string): number => Date.parse(lastSecondOf(day));

export const germanDay = (day: string | null | undefined) => day?.split("-").toReversed().join(".");

/** Parses any of sevDesk's date formats (an ISO time, `dd.mm.yyyy` or Unix seconds) into a day. */
export function parseDay(value: unknown): string | null {
  const written = String(value);
  if (/^\d\d\.\d\d\.\d{4}$/.test(written)) return written.split(".").toReversed().join("-");
  if (/^\d{4}-\d\d-\d\d([T ][\d:.]+)?$/.test(written)) return written.slice(0, 10);
  const time = /^\d{1,11}$/.test(written) ? Number(written) * 1000 : Date.parse(written);
  return time ? berlinDay(time) : null;
}
