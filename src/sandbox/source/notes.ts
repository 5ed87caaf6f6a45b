import { CountersignError, type ErrorCode } from "../../platform/errors.ts";

/** An error or a warning about a line of a function's source. */
export interface SourceNote {
  message: string;
  line?: number | undefined;
}

/** Builds one error that lists the notes, each with its line. */
export const sourceError = (notes: SourceNote[], code: ErrorCode = "invalid_input") =>
  new CountersignError(
    code,
    notes.map(({ message, line }) => (line ? `Line ${line}: ${message}` : message)).join(" "),
    {
      issues: notes.map((note) => ({ path: "source", ...note })),
    },
  );
