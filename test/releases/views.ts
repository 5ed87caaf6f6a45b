export const EMAIL = "admin@example.test";

const DECADES = String(50 * 365 * 24 * 3600);

/** So that nothing in a kept directory expires. */
export const FOR_EVER = {
  COUNTERSIGN_LIMIT_WRITE_EXPIRY_SECONDS: DECADES,
  COUNTERSIGN_LIMIT_RESULT_RETENTION_SECONDS: DECADES,
  COUNTERSIGN_LIMIT_STAGE_SECONDS: DECADES,
};

export const LOG = "log?limit=1000";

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
  LOG,
];
