// The stored form of an uploaded file: its text, and where each heading or page begins.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";

export const formatSchema = z.enum(["markdown", "text", "html", "pdf", "word"]);
export type Format = z.infer<typeof formatSchema>;

export interface Section {
  /** An index into the text. */
  start: number;
  /** The heading with its parent headings, as in `Contract > Payment`. */
  heading: string | null;
  page: number | null;
}

export interface Layout {
  sections: Section[];
  /** The length of each part in code points, which is how both SQLite and PostgreSQL count characters. */
  parts: number[];
}

/** An upload after parsing, ready to be stored. */
export interface Parsed {
  title: string;
  format: Format;
  size: number;
  text: string;
  sections: Layout;
  digest: string;
}

/** A run of text that a format's reader found in a file, with the heading or page that starts it. */
export interface Piece {
  text: string;
  heading?: { level: number; text: string };
  page?: number;
}

export interface Extracted {
  title?: string | undefined;
  pieces: Piece[];
}

export const badFile = (cause: string, message: string) => new CountersignError("invalid_document", message, { cause });

/** Normalizes line breaks and Unicode, and removes control characters that the store could reject. */
export const cleanText = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?|[\f\v\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\t\n]|\uFEFF/gu, "")
    .normalize("NFC");
