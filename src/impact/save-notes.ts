/** A result of the checks at save. `unknown_field` and a certain mistake in a call fail the save. The rest are warnings. */
export interface SaveNote {
  /**
   * `thin_record`: too few calls to know that a field is absent. `unfollowed`: the analysis lost track of a value.
   * `unsent_output`: the code reads a write's output without waiting for it.
   */
  code:
    | "unknown_field"
    | "thin_record"
    | "untested"
    | "contract_break"
    | "unfollowed"
    | "draft_output"
    | "unsent_output"
    | "unknown_input"
    | "missing_input"
    | "missing_await";
  message: string;
  line?: number | undefined;
  stage?: string | undefined;
  fields?: string[];
  /** For a mistake in a call: whether the call is certain to go wrong. */
  isCertain?: boolean;
}

/** How many of the real fields a message lists. */
export const MAX_FIELDS_LISTED = 40;
