/**
 * Whether two spellings name the same issuer. A final slash is dropped before the metadata's address is built (RFC 8414
 * section 3.1), so both lead to the same document. Google lists its issuer with a slash and calls itself without one.
 */
export const isSameIssuer = (a: string | undefined, b: string): boolean =>
  a?.replace(/\/$/, "") === b.replace(/\/$/, "");
