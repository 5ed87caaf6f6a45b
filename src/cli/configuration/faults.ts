// Every fault is told as FILE:LINE, and all of them at once.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import type { YamlFile } from "./yaml.ts";

/** Where a part of the configuration was read. */
export interface Place {
  file: string;
  lineOf: YamlFile["lineOf"];
}

const at = ({ file, lineOf }: Place, path = "") => `${file}:${lineOf(path)}`;

/** For the part of a file under a path. */
export const within = ({ file, lineOf }: Place, prefix: string): Place => ({
  file,
  lineOf: (path) => lineOf([prefix, path].filter(Boolean).join(".")),
});

const issuesSchema = z.array(z.object({ path: z.string(), message: z.string(), line: z.number().optional() }));

/** One line for each thing that the error finds wrong. Any other error is thrown on. */
export function faultsOf(place: Place, error: unknown): string[] {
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
    /** Gives what the check gives, or nothing if it found a fault. */
    async check<Result>(place: Place, work: () => Result): Promise<Awaited<Result> | undefined> {
      try {
        return await work();
      } catch (error) {
        return void found.push(...faultsOf(place, error));
      }
    },
    throwIfAny() {
      if (found.length > 0) throw new CountersignError("invalid_input", `${found.join("\n")}\nNothing was changed.`);
    },
  };
}
export type Faults = ReturnType<typeof createFaults>;
