// Finds curl commands in pasted text, and splits each into words as its shell would. Nothing is run or expanded.
import { parse } from "shell-quote";
import { CountersignError } from "../../../platform/errors.ts";
import { text as freeText } from "../../../platform/input.ts";

export const pastedText = freeText(100_000);

const MAX_COMMANDS = 100;

/** A curl command, and its position in the pasted text. */
export interface Found {
  start: number;
  end: number;
  /** The words after `curl`. Undefined if a quote is never closed. */
  words: string[] | undefined;
}

const START = /(?<![\w-])curl(?:\.exe)?(?=[\s\\^`]+(?:--?[a-z]|\^?["'“‘$]|https?:|[\w-]+\.[a-z]|localhost|\d+\.\d))/gi;
/**
 * A line continuation: the shell's own marker, or a line break before an option or URL, if the marker was lost in
 * copying.
 */
const CONTINUATION = /[\\^`][ \t]*\r?\n|\r?\n(?=[ \t\u00a0]*(?:--?[A-Za-z]|["']https?:))|\\[ \t]+(?=-)/y;
const END = /[\r\n`|]|&&|;(?=\s|$)|(?<=\s)(?:\d?>|[&#]\s)/y;
/** The closing quote for each opening one. A web page or a word processor may have made the quotes curly. */
const CLOSING: Record<string, string> = { "'": "'", '"': '"', "‘": "’", "“": "”" };

function matchLength(pattern: RegExp, text: string, index: number): number {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0].length ?? 0;
}

function posixWords(text: string, from: number): Omit<Found, "start"> {
  let [line, at] = ["", from];
  while (at < text.length) {
    const joined = matchLength(CONTINUATION, text, at);
    if (!joined && matchLength(END, text, at)) break;
    const character = text.charAt(at);
    const closing = CLOSING[character];
    if (joined || !closing) {
      const piece = text.slice(at, at + (joined || (character === "\\" ? 2 : 1)));
      // These characters are escaped because people leave URLs unquoted, although a shell would split a URL there.
      line += joined ? " " : piece.replace(/^[&#;()<>]$/, "\\$&").replace("\u00a0", " ");
      at += piece.length;
      continue;
    }
    const quote = closing === "'" || closing === "’" ? "'" : '"';
    const escapes = quote === '"' || text[at - 1] === "$";
    let end = at + 1;
    while (end < text.length && text[end] !== closing) end += escapes && text[end] === "\\" ? 2 : 1;
    if (end >= text.length) return { end: text.length, words: undefined };
    const inner = text.slice(at + 1, end);
    line += quote + (quote === '"' ? inner.replace(/\\\r?\n/g, "") : inner) + quote;
    at = end + 1;
  }
  try {
    const entries = parse(line, (name) => `$${name}`);
    return {
      end: at,
      words: entries.map((entry) => (typeof entry === "string" ? entry : "pattern" in entry ? entry.pattern : "")),
    };
  } catch {
    // The parser's error is dropped, because its message quotes the command.
    return { end: at, words: undefined };
  }
}

/** Splits a Windows command: cmd removes its carets first, and then the program splits the rest by Windows' rules. */
function cmdWords(text: string, from: number): Omit<Found, "start"> {
  let [line, at, quoted] = ["", from, false];
  for (; at < text.length && !/[\r\n]/.test(text.charAt(at)); at++) {
    if (text[at] === "^" && !quoted) at += matchLength(/\^(?:[ \t]*\r?\n)?/y, text, at);
    else if (text[at] === '"') quoted = !quoted;
    else if (!quoted && matchLength(/[|`]|&\s|&&/y, text, at)) break;
    line += text.charAt(at);
    // An escaped quote leaves cmd inside quotes, but a caret at the end of the line was still meant to continue the
    // line.
    if (quoted && matchLength(/ \^\r?\n/y, text, at)) quoted = false;
  }
  const words: string[] = [];
  let [word, inQuotes]: [string | undefined, boolean] = [undefined, false];
  for (const [piece] of line.matchAll(/\\+"?|""?|\s|[^\\"\s]+/g)) {
    if (/^\s$/.test(piece) && !inQuotes) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else if (piece === '""') word = (word ?? "") + (inQuotes ? '"' : "");
    else if (!piece.endsWith('"')) word = (word ?? "") + piece;
    else {
      const slashes = piece.length - 1;
      word = (word ?? "") + "\\".repeat(slashes >> 1) + (slashes % 2 ? '"' : "");
      if (slashes % 2 === 0) inQuotes = !inQuotes;
    }
  }
  return { end: at, words: inQuotes ? undefined : [...words, ...(word === undefined ? [] : [word])] };
}

export function findCommands(text: string): Found[] {
  const found: Found[] = [];
  for (const { index: start, 0: name } of text.matchAll(START)) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    if (found.length === MAX_COMMANDS)
      throw new CountersignError("limit_exceeded", `This has more than ${MAX_COMMANDS} curl commands. Paste fewer.`);
    const from = start + name.length;
    const isCmd = matchLength(/[^\n']{0,2000}?(?:\s\^"|\^[ \t]*\r?\n)/y, text, from) > 0;
    found.push({ start, ...(isCmd ? cmdWords : posixWords)(text, from) });
  }
  return found;
}
