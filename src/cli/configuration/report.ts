// The output of `apply`. Every change goes through `make`, so skipping its work is all that a dry run does differently.
import { CountersignError } from "../../platform/errors.ts";
import { formatFaults, type Place } from "./faults.ts";

/** Returns a simple diff: the lines between the common start and the common end of two texts. */
export function difference(before: string, after: string): string[] {
  const [old = [], next = []] = [before, after].map((text) => (text.trim() ? text.trimEnd().split("\n") : []));
  const shortest = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === next[start]) start++;
  while (start + end < shortest && old.at(-1 - end) === next.at(-1 - end)) end++;
  const marked = (lines: string[], mark: string) =>
    lines.slice(start, lines.length - end).map((line) => `${mark} ${line}`);
  return [...marked(old, "-"), ...marked(next, "+")];
}

const indented = (first: string, rest: string[]) => [`  ${first}`, ...rest.map((line) => `      ${line}`)].join("\n");

export function createReport(consoleUrl: string, dryRun: boolean) {
  const [waiting, extra, failed]: [string[], string[], string[]] = [[], [], []];
  let changes = 0;
  const linkTo = (page: string) => (page.startsWith("http") ? page : consoleUrl + page);

  const wait = (what: string, page: string, details: string[] = []) =>
    void waiting.push(indented(what, [...details, linkTo(page)]));

  function fail(place: Place, what: string, error: unknown) {
    failed.push(indented(what, formatFaults(place, error)));
  }

  return {
    dryRun,
    wait,
    fail,
    onlyOnServer: (what: string, page: string) => void extra.push(indented(what, [linkTo(page)])),
    /**
     * Makes one change, and returns whether it succeeded. A dry run returns true without trying. If the server answers
     * `person_required`, the change is listed as waiting for a person.
     */
    async make(
      what: string,
      { place, page, details = [] }: { place: Place; page: string; details?: string[] },
      work: () => Promise<unknown>,
    ): Promise<boolean> {
      try {
        if (!dryRun) await work();
      } catch (error) {
        if (error instanceof CountersignError && error.code === "person_required") wait(what, page, [error.message]);
        else fail(place, what, error);
        return false;
      }
      if (changes++ === 0) console.log(dryRun ? "Would do:" : "Done:");
      console.log(indented(what, details));
      return true;
    },
    end() {
      if (changes === 0) console.log(failed.length > 0 ? "Nothing was changed." : "No changes.");
      if (waiting.length > 0) console.log(["\nWaits for a person:", ...waiting].join("\n"));
      if (extra.length > 0)
        console.log(["\nOn the server and not in the files, and left as it is:", ...extra].join("\n"));
      if (failed.length === 0) return;
      console.error(["\nFailed. Fix these and apply again:", ...failed].join("\n"));
      process.exitCode = 1;
    },
  };
}
export type Report = ReturnType<typeof createReport>;
