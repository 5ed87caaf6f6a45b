// A link to the next page goes to the caller sealed, and works only for the call that it came from. So a caller can
// follow what the system gave, and cannot make up an address of its own.

import type { Success } from "../kinds/connector.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import { invalidInput } from "../platform/errors.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Prepared } from "./prepared.ts";

export const NEXT_PAGE = "_nextPage";

export const nextPageProperty = { type: "string", description: "Only from the nextInput of an earlier answer" };

const bindingOf = ({ request, target }: Prepared) => digestOf([request, target]);

export function requestedPage(secrets: Secrets, prepared: Prepared, token: unknown): PreparedRequest {
  try {
    return secrets.open<PreparedRequest>(String(token), bindingOf(prepared));
  } catch {
    throw invalidInput([
      { path: NEXT_PAGE, message: "does not belong to this input. Pass an answer's nextInput unchanged" },
    ]);
  }
}

export function pagingFor(
  secrets: Secrets,
  prepared: Prepared,
  { headers, next }: NonNullable<Success["paging"]>,
): { headers: Record<string, string>; nextInput?: JsonObject } {
  return {
    headers,
    ...(next && { nextInput: { ...prepared.input, [NEXT_PAGE]: secrets.seal(next, bindingOf(prepared)) } }),
  };
}
