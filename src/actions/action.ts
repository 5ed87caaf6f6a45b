// The action builders. Every action is made with one of them, so every action declares who may call it, and access is
// checked before anything else about the request. An action that lists no token scope needs a signed-in person.

import { type HTTPMethod, type HTTPPath, os } from "@orpc/server";
import { getStanding, type Standing } from "../identity/organizations.ts";
import { type Principal, personRequired, requirePerson } from "../identity/principal.ts";
import { type Ability, may, rolesThatMay } from "../identity/roles.ts";
import type { AttemptSource } from "../identity/throttle.ts";
import type { TokenScope } from "../identity/tokens.ts";
import type { BudgetAccount } from "../platform/budget.ts";
import { CountersignError } from "../platform/errors.ts";
import { id } from "../platform/input.ts";
import { isObject } from "../platform/json.ts";
import type { Services } from "./services.ts";

export interface RequestContext {
  services: Services;
  principal: Principal | undefined;
  /** Whether the request carried a token, valid or not. */
  bearer: boolean;
  /** Identifies the source of a request about the account with this email address, for the throttle. */
  askerFor?: (email: string) => Promise<AttemptSource>;
  /** The error from parsing the body. It is reported only after the caller has passed the access check. */
  bodyError?: CountersignError | undefined;
  /** Holds a large answer's bytes until the response has been sent. */
  budgetAccount?: BudgetAccount | undefined;
  /** Reads the request's token or session again. */
  identify?: () => Promise<Principal | undefined>;
  hasClientLeft?: () => boolean;
  /** Set if the client asked for progress reports. */
  onProgress?: ((step: string | object) => void) | undefined;
}

type Route = [method: HTTPMethod, path: HTTPPath, summary: string];

/** Who may call an action. A signed-in person's role must have `ability`, and a token must have one of the scopes in `tokens`. */
export interface Access {
  ability: Ability;
  tokens?: TokenScope[];
}

export const ADMINS = { ability: "configure" } as const;
/** Admins, and their tokens of scope `admin`. */
export const ADMINS_AND_TOKENS: Access = { ...ADMINS, tokens: ["admin"] };

function describedRoute(
  [method, path, summary]: Route,
  { tokens = [], ...access }: Partial<Access> & { signIn: boolean },
) {
  const roles = access.ability && rolesThatMay(access.ability);
  const people = access.signIn ? [{ session: [] }] : [];
  return os
    .$context<RequestContext>()
    .route({
      method,
      path,
      summary,
      spec: (operation) => ({
        ...operation,
        tags: operation.operationId?.split(".").slice(0, 1),
        security: tokens.length > 0 ? [...people, { token: [] }] : people,
        "x-access": { roles, tokens },
      }),
    })
    .use(({ context, next }) => {
      if (context.bearer && tokens.length === 0) throw personRequired(`"${summary}"`);
      return next();
    });
}

/** Returns the error for a request without a valid session or token. `bearer` says whether a token was sent. */
export const unauthenticated = (bearer: boolean) =>
  new CountersignError(
    "unauthenticated",
    bearer
      ? "This token is not valid: it may be mistyped, revoked or expired. Ask for a new one."
      : "Sign in, or send a token as Authorization: Bearer.",
  );

function requireCaller({ principal, bearer }: RequestContext, tokens: TokenScope[] = []): Principal {
  if (!principal) throw unauthenticated(bearer);
  if (principal.kind !== "person" && !tokens.includes(principal.scope)) {
    const message = `This needs a token of scope ${tokens.join(" or ")}, and yours has scope ${principal.scope}.`;
    throw new CountersignError("forbidden", message);
  }
  return principal;
}

const readableBody = os.$context<RequestContext>().middleware(({ context, next }) => {
  if (context.bodyError) throw context.bodyError;
  return next();
});

const asPerson = os.$context<{ principal: Principal }>().middleware(({ context: { principal }, next }) => {
  requirePerson(principal, "This");
  return next({ context: { principal } });
});

/** Builds an action that needs no sign-in, such as accepting an invitation link. */
export const openAction = (...route: Route) => describedRoute(route, { signIn: false }).use(readableBody);

/** Builds an action, outside any organization, for a signed-in person or a token with one of the listed scopes. */
export const action = (method: HTTPMethod, path: HTTPPath, summary: string, { tokens }: Pick<Access, "tokens">) =>
  describedRoute([method, path, summary], { signIn: true, tokens })
    .use(({ context, next }) => next({ context: { principal: requireCaller(context, tokens) } }))
    .use(readableBody);

/** Builds an action, outside any organization, that only a signed-in person can call. */
export const personAction = (...route: Route) => action(...route, {}).use(asPerson);

async function admitToOrg(context: RequestContext, access: Access, orgName: string) {
  const principal = requireCaller(context, access.tokens);
  const org = await getStanding(context.services.store.db, principal, orgName);
  // An agent has no role. A visitor to a public organization counts as a Reader.
  if (principal.kind !== "agent" && !may(org.role ?? "reader", access.ability)) {
    const needed = rolesThatMay(access.ability).join(" or ");
    throw new CountersignError(
      "forbidden",
      `This needs the role ${needed} in ${org.name}. One of its Admins can change your role.`,
    );
  }
  return { principal, org };
}

/** Checks an action's access again after a wait. Returns the context with the caller and their role as they are now. */
export async function readmit(context: RequestContext & { org: Standing }, access: Access) {
  const principal = context.identify ? await context.identify() : context.principal;
  return { ...context, ...(await admitToOrg({ ...context, principal }, access, context.org.id)) };
}

/** Builds an action under `/orgs/{org}`. The caller's role in that organization must have the listed ability. */
export const orgAction = (method: HTTPMethod, path: HTTPPath, summary: string, access: Access) =>
  describedRoute([method, path === "/" ? "/orgs/{org}" : `/orgs/{org}${path}`, summary], { ...access, signIn: true })
    .use(async ({ context, next }, input) =>
      next({ context: await admitToOrg(context, access, id.catch("that").parse(isObject(input) && input.org)) }),
    )
    .use(readableBody);

/** Builds an action under `/orgs/{org}` that only a signed-in person can call. */
export const personOrgAction = (...spec: [...Route, Access & { tokens?: never }]) => orgAction(...spec).use(asPerson);
