/** A result of the checks at save. `unknown_field` fails the save, and the other codes are warnings. */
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
    | "unsent_output";
  message: string;
  line?: number | undefined;
  stage?: string | undefined;
  fields?: string[];
}

/** How many of the real fields a message lists. */
export const MAX_FIELDS_LISTED = 40;
