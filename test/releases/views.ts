export const EMAIL = "admin@example.test";

const CENTURY = String(100 * 365 * 24 * 3600);

/** So that nothing in a kept directory expires. */
export const FOR_EVER = {
  COUNTERSIGN_LIMIT_WRITE_EXPIRY_SECONDS: CENTURY,
  COUNTERSIGN_LIMIT_RESULT_RETENTION_SECONDS: CENTURY,
  COUNTERSIGN_LIMIT_STAGE_SECONDS: CENTURY,
};

export const VIEWS = [
  "members",
  "connections",
  "connections/finance/operations",
  "connections/finance/operations/getInvoice/responses",
  "connections/contracts/documents",
  "functions/due",
  "scripts/ask",
  "agents/clerk",
  "policy",
  "writes",
  "runs",
  "monitor/resources",
  "log?limit=1000",
];
