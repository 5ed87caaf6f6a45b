// Reads a date as Node does on a server whose time zone is UTC. A thread cannot have a time zone of its own.

const ISO_DAY = /^(\d{4}|[+-]\d{6})(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$/;
const ZONE_NAME = /(?<![a-z])(z|utc?|gmt|[ecmp][sd]t)(?![a-z])/i;

/** Returns the text without its comments, which are in brackets and may be nested. */
function withoutComments(text: string): string {
  let depth = 0;
  return text.replace(/[()]|[^()]+/g, (piece) => {
    const wasInside = depth > 0;
    if (piece === "(") depth++;
    else if (piece === ")" && wasInside) depth--;
    return wasInside || depth > 0 ? " " : piece;
  });
}

/** A zone's name counts only after a number, and an offset only after a time. */
function namesZone(text: string): boolean {
  const after = (pattern: RegExp) => (pattern.test(text) ? text.slice(text.search(pattern)) : "");
  return ZONE_NAME.test(after(/\d/)) || /[+-]/.test(after(/\d:/));
}

export function parseDate(text: string): number {
  const [asLocal, bare] = [Date.parse(text), withoutComments(text)];
  if (Number.isNaN(asLocal) || ISO_DAY.test(text) || namesZone(bare)) return asLocal;
  return Date.parse(/\dt\d/i.test(bare) ? `${bare}Z` : `${bare} UTC`);
}
