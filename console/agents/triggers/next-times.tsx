import { Time } from "../../ui/time.tsx";

const SHOWN = 3;

function inWords(at: string, timeZone: string): string {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString("en-GB", { timeZone, weekday: "short", day: "numeric", month: "short", year });
  return `${day} at ${date.toLocaleTimeString("en-GB", { timeZone, timeStyle: "short" })}`;
}

/** Shows a schedule's next times on the clock of its own time zone, as its description does. */
export function NextTimes({ times, timeZone }: { times: string[]; timeZone: string }) {
  const [first, ...later] = times.slice(0, SHOWN);
  if (!first) return null;
  return (
    <p className="text-muted">
      Next: {inWords(first, timeZone)} (<Time at={first} />)
      {later.length > 0 && `, then ${later.map((at) => inWords(at, timeZone)).join(" and ")}`}.
    </p>
  );
}
