// The link to a read's next page goes to the caller encrypted, and works only with the input that it came from. So a
// caller can follow a link that the system gave, but cannot make up an address.

import type { Prepared } from "../access/index.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Success } from "../kinds/target.ts";
import { invalidField } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import { NEXT_PAGE } from "../validation/index.ts";

const bindingOf = ({ request, target }: Prepared) => digestOf([request, target]);

/** Returns the request for the page that the token stands for. */
export function openPageToken(secrets: Secrets, prepared: Prepared, token: unknown): PreparedRequest {
  try {
    return secrets.open<PreparedRequest>(String(token), bindingOf(prepared));
  } catch {
    const message = "does not belong to this input. Pass an answer's nextInput unchanged";
    throw invalidField(NEXT_PAGE, message);
  }
}

export const pagingForCaller = (
  secrets: Secrets,
  prepared: Prepared,
  { headers, next }: NonNullable<Success["paging"]>,
) => ({
  headers,
  ...(next && { nextInput: { ...prepared.input, [NEXT_PAGE]: secrets.seal(next, bindingOf(prepared)) } }),
});
