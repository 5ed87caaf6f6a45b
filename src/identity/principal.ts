import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";

export interface Person {
  kind: "person";
  userId: string;
  name: string;
  email: string;
  /** When the person last proved who they are. Set only when the request came with a session. */
  signedInAt?: number;
  /**
   * When the person's session or token was issued. If that was before their removal from an organization, it has no
   * access there.
   */
  issuedAt?: number;
}

export interface MemberToken extends Omit<Person, "kind" | "signedInAt"> {
  kind: "member_token";
  scope: "use" | "admin";
  tokenId: string;
  /** Set when the token is limited to one organization. */
  orgId: string | null;
}

/** The Connection Builder, acting for a person. Every check treats it as that person's `admin` token. */
export interface Builder extends Omit<MemberToken, "tokenId"> {
  scope: "admin";
  via: "builder";
  tokenId?: undefined;
}

export interface AgentToken {
  kind: "agent";
  scope: "agent";
  name: string;
  tokenId: string;
  orgId: string;
  /** The organization's revision, read together with the token, so that the request's call needs no second query. */
  revision: number;
}

/** Who made a request. */
export type Principal = Person | MemberToken | Builder | AgentToken;

/** Who did something, in the form that the log and other records store. */
export const actorSchema = z.object({
  kind: z.enum(["person", "member_token", "agent", "system"]),
  name: z.string(),
  email: z.string().optional(),
  userId: z.string().optional(),
  tokenId: z.string().optional(),
  via: z.enum(["builder", "hosted"]).optional().describe("The organization's model did it, for whoever `email` names"),
  trigger: z.string().optional().describe("The agent's trigger that started this"),
});
/**
 * A stored principal. A run or a write keeps its person's `issuedAt`, so that it ends when that session or token loses
 * its access.
 */
export type Actor = z.infer<typeof actorSchema> & { issuedAt?: number | undefined };

/** The actor for what Countersign does by itself, such as a background job. */
export const SYSTEM: Actor = { kind: "system", name: "Countersign" };

export function actorOf(principal: Principal): Actor {
  const { kind, name } = principal;
  if (principal.kind === "agent") return { kind, name, tokenId: principal.tokenId };
  const person = { kind, name, email: principal.email, userId: principal.userId, issuedAt: principal.issuedAt };
  if ("via" in principal) return { ...person, via: principal.via };
  return principal.kind === "person" ? person : { ...person, tokenId: principal.tokenId };
}

export const personRequired = (what: string) =>
  new CountersignError("person_required", `${what} needs a signed-in person, and no token can do it. Use the console.`);

/**
 * Throws unless the principal is a signed-in person. A token may prepare a change, but only a person makes it take
 * effect. `what` names the action in the error.
 */
export function requirePerson(principal: Principal, what: string): asserts principal is Person {
  if (principal.kind !== "person") throw personRequired(what);
}
