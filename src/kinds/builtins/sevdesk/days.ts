// sevDesk's days are Berlin's. Cutting the time off in UTC would give the day before.

export const berlinDay = (time: number): string =>
  new Date(time).toLocaleDateString("sv-SE", { timeZone: "Europe/Berlin" });

/** Clocks change at two or three in the morning, so midnight always has one of the two offsets. */
export function midnightOf(day: string): string {
  const inSummer = `${day}T00:00:00+02:00`;
  return berlinDay(Date.parse(inSummer)) === day ? inSummer : `${day}T00:00:00+01:00`;
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** It has the offset of the next midnight, which differs on a day when the clocks change. */
export const lastSecondOf = (day: string): string =>
  `${day}T23:59:59${midnightOf(berlinDay(Date.parse(day) + DAY_MS)).slice(-6)}`;

export const startOf = (day: string): number => Date.parse(midnightOf(day));
export const endOf = (day: string): number => Date.parse(lastSecondOf(day));

export const germanDay = (day: string | null | undefined) => day?.split("-").toReversed().join(".");

/** From any of the forms that sevDesk uses: an ISO time, `dd.mm.yyyy` or Unix seconds. */
export function dayOf(value: unknown): string | null {
  const written = String(value);
  if (/^\d\d\.\d\d\.\d{4}$/.test(written)) return written.split(".").toReversed().join("-");
  if (/^\d{4}-\d\d-\d\d([T ][\d:.]+)?$/.test(written)) return written.slice(0, 10);
  const time = /^\d{1,11}$/.test(written) ? Number(written) * 1000 : Date.parse(written);
  return time ? berlinDay(time) : null;
}
