import type { LookupName } from "../lookups.ts";

export type PartName = "bytes" | "clone" | "digits" | "intl" | "locales" | "url";

/** What each part is given. */
export interface Tools {
  /** Returns the host's answer, or throws its error. */
  lookUp<Answer = string>(name: LookupName, subject: string, ...values: unknown[]): Answer;
  load(part: PartName): object;
  random(): number;
}
