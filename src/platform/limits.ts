/** Every limit. Each is also a flag of `serve` (`--limit-request-mb`) and a variable (`COUNTERSIGN_LIMIT_REQUEST_MB`). */
export const defaultLimits = {
  requestMb: 10,
  descriptionMb: 64,
  documentMb: 64,
  responseMb: 16,
  sqlRows: 10_000,
  listingPages: 100,
  relistSeconds: 15 * 60,
  jsonDepth: 200,
  shapePaths: 2000,
  upstreamSeconds: 30,
  redirects: 5,
  listedTools: 40,
  waitingWrites: 1000,
  writeExpirySeconds: 7 * 24 * 3600,
  leaseGraceSeconds: 30,
  resultRetentionSeconds: 14 * 24 * 3600,
  invitationSeconds: 7 * 24 * 3600,
  signInAttempts: 10,
  signInWindowSeconds: 15 * 60,
};

export type Limits = typeof defaultLimits;

export const limitMeanings: Record<keyof Limits, string> = {
  requestMb: "size of a request to Countersign",
  descriptionMb: "size of an API description",
  documentMb: "size of a knowledge base's document",
  sqlRows: "rows that one SQL statement returns",
  listingPages: "pages of an MCP server's list of tools",
  relistSeconds: "time between listings of an MCP server with enabled tools",
  responseMb: "size of a system's response, after decompression",
  jsonDepth: "nesting of any JSON",
  shapePaths: "fields recorded for one operation",
  upstreamSeconds: "time for one call to a system",
  redirects: "redirects that one read follows",
  listedTools: "operations listed as MCP tools",
  waitingWrites: "writes that one holder has waiting",
  writeExpirySeconds: "time that a write waits for a person",
  leaseGraceSeconds: "time past the call's limit before an unfinished send counts as unknown",
  resultRetentionSeconds: "time that a write's response is kept",
  invitationSeconds: "time that an invitation or set-up link works",
  signInAttempts: "wrong passwords for one account from one address, in one window",
  signInWindowSeconds: "that window",
};

export const megabytes = (count: number): number => count * 1024 * 1024;

export const secondsFromNow = (seconds: number): number => Date.now() + Math.round(seconds * 1000);
