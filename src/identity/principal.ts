import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";

export interface Person {
  kind: "person";
  userId: string;
  name: string;
  email: string;
  /** When they last proved who they are. It is there when they come with a session. */
  signedInAt?: number;
  /** When their session or token was issued. One from before a removal no longer reaches that organization. */
  issuedAt?: number;
}

export interface MemberToken extends Omit<Person, "kind" | "signedInAt"> {
  kind: "member_token";
  scope: "use" | "admin";
  tokenId: string;
  /** Set when the token is limited to one organization. */
  orgId: string | null;
}

/** The Connection Builder at work for a person. To every check it is their `admin` token. */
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
  /** Its organization's revision, read together with the token. That saves the request's one call a second look. */
  revision: number;
}

/** Who made a request. */
export type Principal = Person | MemberToken | Builder | AgentToken;

/** Who did something, as records keep it. */
export const actorSchema = z.object({
  kind: z.enum(["person", "member_token", "agent", "system"]),
  name: z.string(),
  email: z.string().optional(),
  userId: z.string().optional(),
  tokenId: z.string().optional(),
  via: z.enum(["builder", "hosted"]).optional().describe("The organization's model did it, for whoever `email` names"),
});
/** A run or a write keeps its person's `issuedAt`, so that it ends when that session or token loses its access. */
export type Actor = z.infer<typeof actorSchema> & { issuedAt?: number | undefined };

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

/** Tokens prepare; people make things take effect. */
export function requirePerson(principal: Principal, what: string): asserts principal is Person {
  if (principal.kind !== "person") throw personRequired(what);
}
