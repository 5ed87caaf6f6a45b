/** What the checks at save have to say. `unknown_field` fails the save, and the others are warnings. */
export interface Note {
  code: "unknown_field" | "thin_record" | "untested" | "contract_break" | "unfollowed" | "draft_output";
  message: string;
  line?: number | undefined;
  stage?: string | undefined;
  fields?: string[];
}

/** How many of the real fields a message lists. */
export const FIELDS_TOLD = 40;
