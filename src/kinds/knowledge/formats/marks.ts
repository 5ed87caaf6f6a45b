// Keeps the formatting that changes what a text says. Without it, a struck-out price would read as valid, and 500 with
// the footnote 1 as 5001.

export interface MarkedText {
  text: string;
  struck?: boolean | undefined;
  position?: "raised" | "lowered" | undefined;
}

/** The positions by the names that Word and Excel give them. */
export const OFFICE_POSITIONS = new Map<string | undefined, MarkedText["position"]>([
  ["superscript", "raised"],
  ["subscript", "lowered"],
]);

const PLAIN = "0123456789+-−–=()";
const SMALL = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎" };
const LETTERS = "abcdefghijklmnoprstuvwxyzABCDEFGHIJKLMNOPRSTUVWXYZ";
/** Fonts have no raised q, and only the small form of some capitals. */
const RAISED_LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᶜᴰᴱᶠᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿˢᵀᵁⱽᵂˣʸᶻ";

/** Applies a change to a text, and leaves the spaces around the text as they are. */
function insideSpaces(text: string, change: (words: string) => string): string {
  const words = text.trim();
  return words ? text.replace(words, () => change(words)) : text;
}

/** Writes digits and signs small, and a raised letter that stands alone. Other letters stay as they are, as in 1st. */
function positioned({ text, position }: MarkedText): string {
  if (!position) return text;
  const signs = text.replace(/[\d+\-−–=()]/g, (sign) => SMALL[position].charAt(PLAIN.indexOf(sign)));
  if (position === "lowered") return signs;
  return signs.replace(/(?<!\p{L})\p{L}(?!\p{L})/gu, (letter) => RAISED_LETTERS[LETTERS.indexOf(letter)] ?? letter);
}

/** Joins each run to the one before if they are alike. Spaces are like any run. */
function joinAlike(runs: MarkedText[], isAlike: (a: MarkedText, b: MarkedText) => boolean): MarkedText[] {
  const joined: MarkedText[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    if (last && (isAlike(last, run) || !run.text.trim())) last.text += run.text;
    else joined.push({ ...run });
  }
  return joined;
}

/** Joins the runs of a paragraph or a cell. Struck-out text is put between `~~`, as in Markdown. */
export function joinMarked(runs: MarkedText[]): string {
  const sameStrike = (a: MarkedText, b: MarkedText) => !a.struck === !b.struck;
  const small = joinAlike(runs, (a, b) => sameStrike(a, b) && a.position === b.position).map((run) => ({
    ...run,
    text: positioned(run),
  }));
  const strike = (paragraph: string) => insideSpaces(paragraph, (words) => `~~${words}~~`);
  return joinAlike(small, sameStrike)
    .map(({ text, struck }) => (struck ? text.split("\n\n").map(strike).join("\n\n") : text))
    .join("");
}
