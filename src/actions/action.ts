// Every action is made by one of the builders here, so each states who may call it, and that is checked before anything
// else about the request. An action that lists no token scope is for people alone.

import { type HTTPMethod, type HTTPPath, os } from "@orpc/server";
import { standingIn } from "../identity/organizations.ts";
import { type Principal, personRequired, requirePerson } from "../identity/principal.ts";
import { type Ability, may, rolesThatMay } from "../identity/roles.ts";
import type { Asker } from "../identity/throttle.ts";
import type { TokenScope } from "../identity/tokens.ts";
import { CountersignError } from "../platform/errors.ts";
import { id } from "../platform/input.ts";
import { isObject } from "../platform/json.ts";
import type { Services } from "./services.ts";

export interface RequestContext {
  services: Services;
  principal: Principal | undefined;
  /** Whether the request carried a token, valid or not. */
  bearer: boolean;
  /** Who is asking about the account with this email address, as the throttle tells askers apart. */
  askerFor?: (email: string) => Promise<Asker>;
  /** Reported only to a caller who is allowed in. */
  bodyError?: CountersignError | undefined;
  /** Present when the client has asked to be told of progress. */
  onProgress?: ((step: string | object) => void) | undefined;
}

interface Spec {
  method: HTTPMethod;
  path: HTTPPath;
  summary: string;
  tokens?: TokenScope[];
}

interface OrgSpec extends Spec {
  ability: Ability;
}

function described({ method, path, summary, tokens = [] }: Spec, access: { signIn: boolean; ability?: Ability }) {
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

export const unauthenticated = (bearer: boolean) =>
  new CountersignError(
    "unauthenticated",
    bearer
      ? "This token is not valid: it may be mistyped, revoked or expired. Ask for a new one."
      : "Sign in, or send a token as Authorization: Bearer.",
  );

function admit({ principal, bearer }: RequestContext, { tokens = [] }: Spec): Principal {
  if (!principal) throw unauthenticated(bearer);
  if (principal.kind !== "person" && !tokens.includes(principal.scope)) {
    throw new CountersignError(
      "forbidden",
      `This needs a token of scope ${tokens.join(" or ")}, and yours has scope ${principal.scope}.`,
    );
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

/** For someone who has no account yet, and holds a link instead. */
export const openAction = (spec: Omit<Spec, "tokens">) => described(spec, { signIn: false }).use(readableBody);

export const action = (spec: Spec) =>
  described(spec, { signIn: true })
    .use(({ context, next }) => next({ context: { principal: admit(context, spec) } }))
    .use(readableBody);

export const personAction = (spec: Omit<Spec, "tokens">) => action(spec).use(asPerson);

export const orgAction = (spec: OrgSpec) =>
  described(
    { ...spec, path: spec.path === "/" ? "/orgs/{org}" : `/orgs/{org}${spec.path}` },
    { signIn: true, ability: spec.ability },
  )
    .use(async ({ context, next }, input) => {
      const principal = admit(context, spec);
      const org = await standingIn(
        context.services.store.db,
        principal,
        id.catch("that").parse(isObject(input) && input.org),
      );
      // An agent has no role, and a visitor to a public organization is as a Reader.
      if (principal.kind !== "agent" && !may(org.role ?? "reader", spec.ability)) {
        const needed = rolesThatMay(spec.ability).join(" or ");
        throw new CountersignError(
          "forbidden",
          `This needs the role ${needed} in ${org.name}. One of its Admins can change your role.`,
        );
      }
      return next({ context: { principal, org } });
    })
    .use(readableBody);

export const personOrgAction = (spec: Omit<OrgSpec, "tokens">) => orgAction(spec).use(asPerson);
