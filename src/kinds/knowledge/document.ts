// The stored form of an uploaded file: its text, and where each heading or page begins.
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";

export const formatSchema = z.enum(["markdown", "text", "html", "pdf", "word", "csv", "excel"]);
export type Format = z.infer<typeof formatSchema>;

export interface Section {
  /** An index into the text. */
  start: number;
  /** The heading with its parent headings, as in `Contract > Payment`. */
  heading: string | null;
  page: number | null;
}

export interface TextSpan {
  start: number;
  end: number;
}

/** Where a table lies in the text, from its header to the end of its last row. */
export interface TableSpan extends TextSpan {
  /** The lines that name the columns. It is empty if the table has none. */
  header: string;
}

export interface Layout {
  sections: Section[];
  /** In the order of the text, each with the parts that begin inside it. Left out if the document has none. */
  tables?: (TableSpan & { continuesIn: number[] })[];
  /** The headers, footers and footnotes of pages, in the order of the text. Left out if the document has none. */
  asides?: TextSpan[];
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
  /** The pages of a PDF that are scans or pictures, counting from 1. */
  unreadPages: number[];
  /** Sentences that say what the file has and the text lacks. */
  warnings: string[];
}

/** A run of text that a format's reader found in a file, with the heading or page that starts it. */
export interface Piece {
  text: string;
  heading?: { level: number; text: string };
  page?: number;
  /** Set if the piece is a table: the lines that name its columns, or "" if it has none. */
  tableHeader?: string;
  /** The piece follows the one before on the next line, with no empty line between them. */
  isTight?: boolean;
  /** The piece is a page's header, footer or footnotes, and so no part of the clause that it interrupts. */
  isAside?: boolean;
}

export interface Extracted {
  title?: string | undefined;
  pieces: Piece[];
  unreadPages?: number[];
  warnings?: string[];
}

export const badFile = (cause: string, message: string) => new CountersignError("invalid_document", message, { cause });

/** Lists names for a message, as in "2, 5 and 7". */
export const inWords = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);

const MOST_NAMED = 5;

/** Lists the first few names for a message, and counts the rest, as in "2, 5, 7, 8, 9 and 4 more". */
export const fewInWords = (names: string[], more = "more"): string =>
  inWords(names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} ${more}`] : names);

/** Normalizes line breaks and Unicode, and removes control characters that the store could reject. */
export const cleanText = (text: string): string =>
  text
    .toWellFormed()
    .replace(/\r\n?|[\f\v\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\t\n]|\uFEFF/gu, "")
    .normalize("NFC");
