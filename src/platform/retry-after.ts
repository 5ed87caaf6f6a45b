/** An HTTP date begins with the name of its day. `Date.parse` alone would find a date in almost any text. */
const HTTP_DATE = /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? /;

/** Every HTTP date is in GMT, including the oldest form, which does not say so. */
const timeOf = (text = "") => (HTTP_DATE.test(text) ? Date.parse(/ \d{4}$/.test(text) ? `${text} GMT` : text) : NaN);

/**
 * Returns the whole seconds that a response's `Retry-After` asks for, or undefined if it has none that can be read. A
 * date is measured from the response's own `Date`, so that the two clocks need not agree. Names must be in lower case.
 */
export function retryAfterSeconds(headers: Record<string, string | string[] | undefined>): number | undefined {
  const [text = "", sentAt] = [headers["retry-after"], headers.date].map((value) => [value].flat()[0]?.trim());
  const seconds = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (timeOf(text) - (timeOf(sentAt) || Date.now())) / 1000;
  return Number.isFinite(seconds) ? Math.max(0, Math.ceil(seconds)) : undefined;
}
