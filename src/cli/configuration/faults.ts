// Collects the errors in the files, so that all are reported at once, each as FILE:LINE.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import type { YamlFile } from "./yaml.ts";

/** The file from which a part of the configuration was read, with a lookup of its lines. */
export interface Place {
  file: string;
  lineOf: YamlFile["lineOf"];
}

const at = ({ file, lineOf }: Place, path = "") => `${file}:${lineOf(path)}`;

/** Returns the place of the value at a path inside another place. */
export const within = ({ file, lineOf }: Place, prefix: string): Place => ({
  file,
  lineOf: (path) => lineOf([prefix, path].filter(Boolean).join(".")),
});

const issuesSchema = z.array(z.object({ path: z.string(), message: z.string(), line: z.number().optional() }));

/** Returns one line for each issue of a `CountersignError`. Any other error is rethrown. */
export function formatFaults(place: Place, error: unknown): string[] {
  if (!(error instanceof CountersignError)) throw error;
  const issues = issuesSchema.safeParse(error.data.issues).data ?? [{ path: "", message: error.message }];
  return issues.map(({ path, message, line }) => {
    if (path === "source") return `${place.file}:${line ?? 1}: ${message}`;
    const [, unknownKey] = /^Unrecognized keys?: "(.*?)"/.exec(message) ?? [];
    return `${at(place, [path, unknownKey].filter(Boolean).join("."))}: ${path && `${path}: `}${message}`;
  });
}

export function createFaults() {
  const found: string[] = [];
  return {
    add: (place: Place, path: string, message: string) => void found.push(`${at(place, path)}: ${message}`),
    /** Returns the result of `work`. If `work` throws a `CountersignError`, records it and returns undefined. */
    async check<Result>(place: Place, work: () => Result): Promise<Awaited<Result> | undefined> {
      try {
        return await work();
      } catch (error) {
        return void found.push(...formatFaults(place, error));
      }
    },
    throwIfAny() {
      if (found.length > 0) throw new CountersignError("invalid_input", `${found.join("\n")}\nNothing was changed.`);
    },
  };
}
export type Faults = ReturnType<typeof createFaults>;
