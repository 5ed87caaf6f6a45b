import { CountersignError, type ErrorCode } from "../../platform/errors.ts";

/** Something to say about a place in a function's source. */
export interface SourceNote {
  message: string;
  line?: number | undefined;
}

export const sourceError = (notes: SourceNote[], code: ErrorCode = "invalid_input") =>
  new CountersignError(
    code,
    notes.map(({ message, line }) => (line ? `Line ${line}: ${message}` : message)).join(" "),
    {
      issues: notes.map((note) => ({ path: "source", ...note })),
    },
  );
