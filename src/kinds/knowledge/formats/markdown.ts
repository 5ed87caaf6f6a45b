// Splits Markdown at its headings, and leaves the text as it was written.
import type { Extracted, Piece } from "../document.ts";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w-]+:)(.*?\n)---[ \t]*(?:\n|$)/s;
const FENCE = /^\s*(`{3,}(?!`)(?!.*`)|~{3,})/;
const HASHES = /^ {0,3}(#{1,6})\s+(\S.*)/;
const UNDERLINE = /^ {0,3}(=+|-+)\s*$/;
const PLAIN_LINE = /^ {0,3}(?![-*+] |[>|])\S/;

function headingAt(lines: string[], index: number): Piece["heading"] {
  const line = lines[index] ?? "";
  const [, hashes, rest] = HASHES.exec(line) ?? [];
  if (hashes && rest) return { level: hashes.length, text: rest.replace(/\s#+\s*$/, "") };
  const underline = UNDERLINE.exec(lines[index + 1] ?? "")?.[1];
  if (!underline || !PLAIN_LINE.test(line) || UNDERLINE.test(line)) return undefined;
  return { level: underline.startsWith("=") ? 1 : 2, text: line };
}

export function readMarkdown(source: string): Extracted {
  const [front = "", fields = ""] = FRONT_MATTER.exec(source) ?? [];
  const lines = source.slice(front.length).split("\n");
  let piece: Piece = { text: front };
  const pieces = [piece];
  let fence: string | undefined;
  for (const [index, line] of lines.entries()) {
    const marks = FENCE.exec(line)?.[1];
    const heading = fence || marks ? undefined : headingAt(lines, index);
    if (!fence) fence = marks;
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = undefined;
    if (heading) {
      piece = { text: "", heading };
      pieces.push(piece);
    }
    piece.text += `${line}\n`;
  }
  const title = /^title:(.*)/m.exec(fields)?.[1]?.trim();
  return { title: title?.replace(/^(["'])(.*)\1$/, "$2"), pieces };
}
