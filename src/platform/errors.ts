/** Every error code that a client can get, with its HTTP status. Codes are stable, and docs/reference/api.md lists them. */
export const statusByCode = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  person_required: 403,
  cross_origin: 403,
  not_enabled: 403,
  not_offered: 403,
  address_refused: 403,
  not_found: 404,
  connection_disabled: 409,
  needs_sign_in: 409,
  account_changed: 409,
  missing_privilege: 403,
  already_exists: 409,
  already_decided: 409,
  digest_mismatch: 409,
  repeat_required: 409,
  target_changed: 409,
  edit_conflict: 409,
  operation_id_conflict: 409,
  invalid_state: 409,
  limit_exceeded: 413,
  invalid_description: 422,
  invalid_document: 422,
  code_failed: 422,
  untested: 409,
  unknown_field: 422,
  unusable: 409,
  contract_break: 409,
  connection_archived: 409,
  has_dependents: 409,
  guard_refused: 422,
  use_builtin: 403,
  left_to_person: 403,
  fresh_sign_in_required: 403,
  no_model: 409,
  cancelled: 409,
  write_not_sent: 409,
  model_rate_limited: 429,
  model_failed: 502,
  organization_paused: 409,
  too_many_attempts: 429,
  internal: 500,
  upstream_failed: 502,
  unavailable: 503,
} as const;

export type ErrorCode = keyof typeof statusByCode;

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  data: Record<string, unknown>;
}

/** The only error type that reaches callers. Its message says what to do next, and never holds a secret. */
export class CountersignError extends Error {
  readonly code: ErrorCode;
  readonly data: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, data: Record<string, unknown> = {}) {
    super(message);
    this.code = code;
    this.data = data;
  }

  /** A rate limit of our own is 429. A system's failure stays 502, even if the system says when to try again. */
  get status() {
    return this.code === "limit_exceeded" && "retryAfterSeconds" in this.data ? 429 : statusByCode[this.code];
  }

  toJSON(): ErrorBody {
    return { code: this.code, message: this.message, data: this.data };
  }
}

/** Returns the message of any thrown value. */
export const messageOf = (error: unknown): string => {
  // Connecting to a host with several addresses fails with an AggregateError, which has no message of its own.
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
};

export interface InputIssue {
  path: string;
  message: string;
}

/** Builds an `invalid_input` error that lists the first ten issues. */
export function invalidInput(issues: InputIssue[]): CountersignError {
  const listed = issues.slice(0, 10);
  const sentence = listed.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  return new CountersignError("invalid_input", `${sentence.replace(/\.$/, "")}.`, { issues: listed });
}

/** What a check returns: the reason to refuse, or undefined if there is none. */
export type Refusal = CountersignError | undefined;

/** An `invalid_input` error about one field. The message continues a sentence that starts with the path. */
export const invalidField = (path: string, message: string) => invalidInput([{ path, message }]);
