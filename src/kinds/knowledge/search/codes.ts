// Article and order numbers, such as K-110 or 4711.02.5. Their parts alone are common, so each is a term as a whole too.

const JOINED =
  /(?<![\p{L}\d])(?:[\p{L}\d]+(?:[-‐‑–/._][\p{L}\d]+)+|\p{Lu}{1,4}[ \u00A0]\d{2,}(?![-‐‑–/.,_]?[\p{L}\d]))/gu;

/** Whether a term is such a number. An amount is not, nor is a short unit such as m2. */
export const isCode = (term: string): boolean => term.length > 2 && /\p{L}\d|\d\p{L}+\d|\d-\d/u.test(term);

/** Returns a text's joined numbers as terms. K-110, K 110 and K110 are one term, but 1-10 is not 110. */
export const codeTerms = (text: string): string[] =>
  text
    .split("\n")
    // The pattern is slow, and most lines of prose have no digit.
    .flatMap((line) => (/\d/.test(line) && line.match(JOINED)) || [])
    .filter((code) => /\d/.test(code) && !/^\d+\.\d+$/.test(code))
    .map((code) =>
      code
        .toLowerCase()
        .replace(/[^\p{L}\d]/gu, "-")
        .replace(/(?<!\d)-|-(?!\d)/g, ""),
    );
