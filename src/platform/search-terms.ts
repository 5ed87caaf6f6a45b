// Turns text into the terms that are indexed and looked up, alike for a document and a query.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ーｰﾞﾟ\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const LETTER = "[\\p{L}\\p{N}\\p{M}]";
const RUNS = new RegExp(`([${LETTER}&&[${UNSPACED}]]+)|[${LETTER}--[${UNSPACED}]]+`, "gv");
/** Only where people leave them out. In other scripts a mark makes another letter. */
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{scx=Arabic}\p{sc=Hebrew}])\p{M}+/gu;
const SPELLED: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", ـ: "" };
/** A word that a line's end has broken, as in a PDF. */
const BROKEN = /(?<!\p{L})(\p{L}+)-\n(\p{Ll}+)/gu;
const WRAPPED = new RegExp(`(?<=[${UNSPACED}])\\n(?=[${UNSPACED}])`, "gv");

const segmenter = new Intl.Segmenter("en", { granularity: "word" });

function fold(word: string): string {
  if (/^\w+$/.test(word)) return word.toLowerCase();
  return word
    .normalize("NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(/./gu, (letter) => SPELLED[letter] ?? letter)
    .normalize("NFC");
}

/** English endings. Those of other languages are met by `rootOf`. */
const stem = (word: string) =>
  word
    .replace(/(?<=..)ie[sd]$/, "y")
    .replace(/(?<=[a-z]{2}[^su\d])s$/, "")
    .replace(/(?<=[a-z]{4})(ing|ed|e)$|(?<=[a-z]{2}x)e$/, "");

/** The dictionary cuts a short query and a sentence differently, so pairs of Han characters count as well. */
function unspacedTerms(run: string): string[] {
  const words = Array.from(segmenter.segment(run), ({ segment }) => fold(segment));
  const pairs = Array.from(fold(run).matchAll(/(?=(\p{sc=Han}{2}))./gu), ([, pair = ""]) => pair);
  return [...words, ...pairs];
}

export function termsOf(text: string): string[] {
  const visible = text.normalize("NFC").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  const joined = (visible.includes("-\n") ? visible.replace(BROKEN, "$1 $2 $1$2") : visible).replace(WRAPPED, "");
  const terms: string[] = [];
  for (const [run, unspaced] of joined.matchAll(RUNS)) {
    if (unspaced) terms.push(...unspacedTerms(run));
    else terms.push(stem(fold(run)));
  }
  return terms;
}

const FILLERS = new Set(
  termsOf(
    "a an and are as at be by can do does for from how i in is it of on or our that the this to was we what when where which who with",
  ),
);

export function queryTerms(query: string): string[] {
  const terms = [...new Set(termsOf(query))];
  const telling = terms.filter((term) => !FILLERS.has(term));
  return telling.length > 0 ? telling : terms;
}

const DENSE = /^[\p{sc=Han}\p{sc=Hangul}]/u;

/** A number must match whole: invoice 100 is not invoice 1001. */
export const isPrefix = (term: string): boolean => !/\p{N}/u.test(term) && (term.length >= 3 || DENSE.test(term));

/** The term less what may be an ending, so that Rechnungen finds Rechnung. */
export const rootOf = (term: string): string =>
  isPrefix(term) ? term.slice(0, Math.max(DENSE.test(term) ? 2 : 4, term.length - 2)) : term;
