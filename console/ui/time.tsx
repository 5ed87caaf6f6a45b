const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

function fromNow(date: Date): string {
  const difference = date.getTime() - Date.now();
  const unit = UNITS.find(([, length]) => Math.abs(difference) >= length);
  if (unit) return relative.format(Math.round(difference / unit[1]), unit[0]);
  return difference > 5000 ? "in under a minute" : "just now";
}

export function Time({ at, exactly = false }: { at: string; exactly?: boolean }) {
  const date = new Date(at);
  return (
    <time dateTime={at} title={exact.format(date)} className="whitespace-nowrap tabular-nums">
      {exactly ? exact.format(date) : fromNow(date)}
    </time>
  );
}
