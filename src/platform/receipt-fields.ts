/** The fields that a write's receipt has only once the system has answered. */
export const ANSWER_FIELDS = ["output", "headers", "content", "rowCount"];

/** Every field that a write's receipt can have. Code or a binding that reads any other has mistaken it for the answer. */
export const RECEIPT_FIELDS = [
  ...["writeId", "status", "message", "approvalUrl", "digest", "operation", "summary", "sentence", "class", "money"],
  ...[
    "purpose",
    "environment",
    "address",
    "requestedBy",
    "runId",
    "stage",
    "function",
    "operationId",
    "input",
    "request",
  ],
  ...["files", "onlyFilesAbridged", "file"],
  ...["references", "erasedAt", "abridged", "createdAt", "expiresAt", "decision", "settlement", "attempts", "notes"],
  ...["redacted", "error", "reason", ...ANSWER_FIELDS],
];
