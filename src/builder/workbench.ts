// All that the Builder's tools can reach: the actions of the HTTP API, called as a token. So whatever needs a person
// there needs one here, and no tool has a check of its own to get wrong.

import { createRouterClient } from "@orpc/server";
import { actions } from "../actions/actions.ts";
import { ownError } from "../actions/errors.ts";
import type { Services } from "../actions/services.ts";
import type { Person, Principal } from "../identity/principal.ts";

export const workbenchOf = (services: Services, principal: Exclude<Principal, Person>, org: string) => ({
  org,
  consoleUrl: `${services.publicUrl}/orgs/${org}`,
  client: createRouterClient(actions, {
    context: { services, principal, bearer: true },
    interceptors: [({ next }) => next().catch((error) => Promise.reject(ownError(error)))],
  }),
});

export type Workbench = ReturnType<typeof workbenchOf>;

export function partsOf(reference: string) {
  const [connection = "", operation = ""] = reference.split(".");
  return { connection, operation };
}

/** For a look-up whose subject may not exist yet. */
export const orNothing = <Found>(lookUp: Promise<Found>): Promise<Found | undefined> =>
  lookUp.catch((error) => (error.code === "not_found" ? undefined : Promise.reject(error)));
