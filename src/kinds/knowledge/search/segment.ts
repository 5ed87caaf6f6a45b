// The form of the index. A document's passages are cut into segments, which never change once they are stored.
// Stored segments depend on this form and on how text is split into terms. To change either, add a migration that
// empties the three `search_` tables, and the documents are indexed again.
import { hash } from "node:crypto";
import type { Parsed } from "../document.ts";
import { TERM_KEY_LENGTH } from "../limits.ts";

export type Indexable = Pick<Parsed, "title" | "text" | "sections" | "unreadPages"> & { name: string };

/** What a search says of a passage's document. */
export interface Source {
  document: string;
  title: string;
  unreadPages: number[];
}

export interface StoredPassage {
  heading: string | null;
  clause: string | null;
  page: number | null;
  part: number;
  text: string;
}

/** What ranking must know of all passages. Each count of terms sums the passages' distinct terms in one field. */
export interface Totals {
  passages: number;
  /** How many of the passages have a heading. */
  headings: number;
  textTerms: number;
  headingTerms: number;
  sourceTerms: number;
}

export const noTotals = (): Totals => ({ passages: 0, headings: 0, textTerms: 0, headingTerms: 0, sourceTerms: 0 });

/** A segment as the worker hands it over. Its rows are JSON text, which only the store has to parse. */
export interface Segment {
  totals: Totals;
  /** An object with the JSON text of each `StoredPassage`, by its number in the segment. */
  passages: string;
  /**
   * An object with each term's postings, by the term's key. A posting is three numbers: a place, how often the term
   * occurs there, and how many distinct terms that field has. All the numbers are joined by commas.
   */
  terms: string;
  isLast: boolean;
}

/** A passage is searched by its text, its heading, and its document's name and title. */
export const FIELDS = ["text", "heading", "source"] as const;

/** Packs a passage's number, whether its text is only a title, and the index of a field into a place. */
export const toPlace = (passage: number, isTitle: boolean, field: number) => passage * 8 + (isTitle ? 4 : 0) + field;
export const passageAt = (place: number) => place >> 3;
export const isTitleAt = (place: number) => (place & 4) !== 0;
export const fieldAt = (place: number) => place & 3;

/**
 * Returns the key under which a term is stored. It is plain ASCII, so every store holds and sorts it alike, and a
 * prefix of a term has a prefix of its key, up to `TERM_KEY_LENGTH`.
 */
export function termKey(term: string): string {
  const key = term.replace(/[^a-z\d~-]/g, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return key.length > TERM_KEY_LENGTH ? `${key.slice(0, TERM_KEY_LENGTH)}#${hash("sha256", key)}` : key;
}

/** Returns the length of the term that has this key. It is too low for a term that was cut. */
export const termLength = (key: string): number => key.replace(/%..../g, "%").length;
