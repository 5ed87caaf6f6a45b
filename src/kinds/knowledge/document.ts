// What is kept of a file: its text, and where each heading or page begins.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";

export const formatSchema = z.enum(["markdown", "text", "html", "pdf", "word"]);
export type Format = z.infer<typeof formatSchema>;

export interface Section {
  /** An index into the text. */
  start: number;
  /** With the headings above it, as in `Contract > Payment`. */
  heading: string | null;
  page: number | null;
}

export interface Layout {
  sections: Section[];
  /** The length of each part in code points, which is how both stores count. */
  parts: number[];
}

export interface Parsed {
  title: string;
  format: Format;
  size: number;
  text: string;
  sections: Layout;
  digest: string;
}

/** A stretch of a file's text, as its format's reader finds it. */
export interface Piece {
  text: string;
  heading?: { level: number; text: string };
  page?: number;
}

export interface Extracted {
  title?: string | undefined;
  pieces: Piece[];
}

export const refusal = (cause: string, message: string) => new CountersignError("invalid_document", message, { cause });

/** The same text however it was saved, and fit for either store. */
export const cleanText = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?|[\f\v\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\t\n]|\uFEFF/gu, "")
    .normalize("NFC");
