// Keeps the formatting that changes what a text says. Without it, a struck-out price would read as valid, and 500 with
// the footnote 1 as 5001.

export interface MarkedText {
  text: string;
  struck?: boolean | undefined;
  position?: "raised" | "lowered" | undefined;
}

const PLAIN = "0123456789+-=()";
const SMALL = { raised: "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾", lowered: "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎" };

/** Applies a change to a text, and leaves the spaces around the text as they are. */
function insideSpaces(text: string, change: (words: string) => string): string {
  const words = text.trim();
  return words ? text.replace(words, () => change(words)) : text;
}

/** Writes digits and signs small. Letters stay as they are, as in 1st. */
const positioned = ({ text, position }: MarkedText) =>
  position ? text.replace(/[\d+\-=()]/g, (sign) => SMALL[position][PLAIN.indexOf(sign)] ?? sign) : text;

/** Joins the runs of a paragraph or a cell. Struck-out text is put between `~~`, as in Markdown. */
export function joinMarked(runs: MarkedText[]): string {
  const stretches: { text: string; struck: boolean }[] = [];
  for (const run of runs.filter(({ text }) => text !== "")) {
    const [last, struck] = [stretches.at(-1), run.struck === true];
    if (last?.struck === struck) last.text += positioned(run);
    else stretches.push({ text: positioned(run), struck });
  }
  return stretches.map(({ text, struck }) => (struck ? insideSpaces(text, (words) => `~~${words}~~`) : text)).join("");
}
