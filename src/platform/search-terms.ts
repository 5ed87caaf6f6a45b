// Splits text into search terms, in the same way for a document and for a query.
// Knowledge bases store these terms. If a text's terms change, see kinds/knowledge/search/segment.ts.

/** The scripts that are written without spaces between words. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ーｰﾞﾟ\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const RUNS = new RegExp(`([${LETTER}&&[${UNSPACED}]]+)|[${LETTER}--[${UNSPACED}]]+`, "gv");
/** Matches accents in the scripts where people often omit them. In other scripts a mark makes a different letter. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{scx=Arabic}\p{sc=Hebrew}])\p{M}+/gu;
const FOLDED: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ħ: "h",
  ŧ: "t",
  ŋ: "n",
  ə: "e",
  ı: "i",
  ς: "σ",
  ـ: "",
};
/** Matches a word that is hyphenated across a line break, as in a PDF. */
const HYPHENATED = /(?<!\p{L})(\p{L}+)-\n(\p{Ll}+)/gu;
const WRAPPED = new RegExp(`(?<=[${UNSPACED}])\\n(?=[${UNSPACED}])`, "gv");
const SMALL = "[⁰¹²³⁴-⁹₀-₉]";
const RAISED = "[⁰¹²³⁴-⁹ⁱⁿʰ-ʸˡ-ˣᵃ-ᵛᶜᶠᶻ]";
const HAS_SMALL = new RegExp(`${SMALL}|${RAISED}`, "u");
/** Matches where a small sign meets a number, or a raised number comes before a word, as in 500¹ and ¹The. */
const BESIDE_SMALL = new RegExp(`(?<=\\d)(?=${SMALL}|${RAISED})|(?<=${RAISED})(?=\\d|\\p{Lu})`, "gu");
/** Matches a word with a raised sign, which may be a part of it, as in cm², or a note's mark, as in fee². */
const WITH_RAISED = new RegExp(`(?<!\\p{L})([\\p{L}--\\p{Lm}]{2,})${RAISED}+`, "gv");
/** Matches a text whose only letters and digits are ASCII, and that has no invisible signs. It is much quicker to split. */
const PLAIN = /^[\t\n -~\u00A0‐-‧€£§°]*$/;

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

/** Puts a word in lower case and removes its accents. */
function fold(word: string): string {
  if (/^\w+$/.test(word)) return word.toLowerCase();
  return word
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(/./gu, (letter) => FOLDED[letter] ?? letter)
    .normalize("NFC");
}

/** Removes English endings. For other languages, a prefix search on `termRoot` does that job. */
function stem(word: string): string {
  // Most words have none of these endings, and one look at the last letter is much quicker than the patterns.
  if (!"sdge".includes(word.slice(-1))) return word;
  return word
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=[a-z]{2}[^su\d])s$/, "")
    .replace(/(?<=[a-z]{4})(ing|ed|e)$|(?<=[a-z]{2}x)e$/, "");
}

/**
 * Splits unspaced text into words. The segmenter splits a short query and a sentence differently, so each pair of Han
 * characters is a term too.
 */
function unspacedTerms(run: string): string[] {
  const words = Array.from(segmenter.segment(run), ({ segment }) => fold(segment));
  const pairs = Array.from(fold(run).matchAll(/(?=(\p{sc=Han}{2}))./gu), ([, pair = ""]) => pair);
  return [...words, ...pairs];
}

/** Returns the search terms of a text, in order and with repeats. */
export function searchTerms(text: string): string[] {
  if (PLAIN.test(text) && !text.includes("-\n")) return (text.toLowerCase().match(/[a-z\d]+/g) ?? []).map(stem);
  const shown = text.normalize("NFC").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  const visible = HAS_SMALL.test(shown) ? shown.replace(BESIDE_SMALL, " ").replace(WITH_RAISED, "$1 $&") : shown;
  const joined = (visible.includes("-\n") ? visible.replace(HYPHENATED, "$1 $2 $1$2") : visible).replace(WRAPPED, "");
  const terms: string[] = [];
  for (const [run, unspaced] of joined.matchAll(RUNS)) {
    if (unspaced) terms.push(...unspacedTerms(run));
    else terms.push(stem(fold(run)));
  }
  return terms;
}

const STOP_WORDS = new Set(
  searchTerms(
    "a an and are as at be by can do does for from how i in is it of on or our that the this to was we what when where which who with",
  ),
);

/** Returns the distinct terms of a query. Stop words and `ignored` are dropped, unless it has no other terms. */
export function queryTerms(query: string, ignored: string[] = []): string[] {
  const terms = [...new Set(searchTerms(query))];
  const meaningful = terms.filter((term) => !STOP_WORDS.has(term) && !ignored.includes(term));
  return meaningful.length > 0 ? meaningful : terms;
}

/** How people write these letters on a keyboard that lacks them, other than by dropping the accent. */
const SPELLED_OUT: Record<string, string> = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };
const HAS_SPELLING = new RegExp(`[${Object.keys(SPELLED_OUT).join("")}]`, "giu");
const MAY_BE_SPELLED_OUT = new RegExp(Object.values(SPELLED_OUT).join("|"));
/**
 * Marks a spelled-out term in an index. "oe" is never shortened to "o", or "poet" would find "pot". The mark
 * keeps a short English word from matching as a prefix, as "due" would in Düsseldorf.
 */
const SPELLED = "~";
const SHORTEST_SPELLED_PREFIX = 6;

/** Returns the terms of a text's words that have an umlaut or the like, spelled out: "mueller" for Müller. */
function spelledOutTerms(text: string): string[] {
  const composed = text.normalize("NFC");
  if (composed.search(HAS_SPELLING) < 0) return [];
  const plain = searchTerms(composed);
  return searchTerms(composed.replace(HAS_SPELLING, (letter) => SPELLED_OUT[letter.toLowerCase()] ?? letter)).filter(
    (term, at) => term !== plain[at],
  );
}

/** Returns the terms under which a text is indexed. Search them with `queryTerms` and `spellingQuery`. */
export const indexTerms = (text: string): string[] => [
  ...searchTerms(text),
  ...spelledOutTerms(text).map((term) => SPELLED + term),
];

/** Returns the other spellings of a query's `terms`: Müller for Mueller, and the reverse. */
export const spellingQuery = (query: string, terms: string[]) => ({
  queries: [
    ...new Set(spelledOutTerms(query)),
    ...terms.filter((term) => MAY_BE_SPELLED_OUT.test(term)).map((term) => SPELLED + term),
  ],
  prefix: (term: string) => isPrefix(term) && term.length >= SHORTEST_SPELLED_PREFIX,
});

/** Matches a term in a script where one or two characters are a whole word. */
const DENSE = /^[\p{sc=Han}\p{sc=Hangul}]/u;

/** Whether a term may also match the start of a longer word. A number may not: invoice 100 is not invoice 1001. */
export const isPrefix = (term: string): boolean => !/\p{N}/u.test(term) && (term.length >= 3 || DENSE.test(term));

/** Returns the term without what may be an ending, so that Rechnungen finds Rechnung. */
export const termRoot = (term: string): string =>
  isPrefix(term) ? term.slice(0, Math.max(DENSE.test(term) ? 2 : 4, term.length - 2)) : term;
