// The Builder's tools can reach only the actions of the HTTP API, and call them as a token. So whatever needs a person
// in the API needs one here too, and no tool has a permission check of its own to get wrong.

import { createRouterClient } from "@orpc/server";
import { actions } from "../actions/actions.ts";
import { ownError } from "../actions/errors.ts";
import type { Services } from "../actions/services.ts";
import type { Person, Principal } from "../identity/principal.ts";

/** `signal` is set in the console, and aborts when the person presses Stop. */
export const createToolContext = (
  services: Services,
  principal: Exclude<Principal, Person>,
  org: string,
  signal?: AbortSignal,
) => ({
  org,
  signal,
  consoleUrl: `${services.publicUrl}/orgs/${org}`,
  client: createRouterClient(actions, {
    context: { services, principal, bearer: true, hasClientLeft: () => signal?.aborted === true },
    interceptors: [({ next }) => next().catch((error) => Promise.reject(ownError(error)))],
  }),
});

export type ToolContext = ReturnType<typeof createToolContext>;

/** Splits `finance.getInvoice` into its connection and operation. */
export function splitReference(reference: string) {
  const [connection = "", operation = ""] = reference.split(".");
  return { connection, operation };
}

/** Turns a `not_found` error into undefined, for looking up something that may not exist yet. */
export const unlessNotFound = <Found>(lookUp: Promise<Found>): Promise<Found | undefined> =>
  lookUp.catch((error) => (error.code === "not_found" ? undefined : Promise.reject(error)));
