import { z } from "zod";
import type { Environment } from "../catalog/endpoints.ts";
import { MEMBERS } from "../catalog/resources.ts";
import type { Actor } from "../identity/principal.ts";

export const purposeSchema = z.enum(["call", "preview", "proof", "test", "probe"]);
export type Purpose = z.infer<typeof purposeSchema>;

/** Who makes a call, and why. It is stored with a write. */
export interface Caller {
  actor: Actor;
  purpose: Purpose;
  /** Live, unless an Admin chose Test. */
  environment?: Environment | undefined;
  /** The script stage that the call is made in. */
  stage?: { script: string; name: string } | undefined;
  /** The functions that the call is made through, outermost first, each with the digest of its grant's terms. */
  functions?: { name: string; terms?: string | undefined }[] | undefined;
  /** For a held write: the digest of the terms of the grant that it used. */
  terms?: string | undefined;
}

/** The name of the agent whose grants the actor uses. People and their assistants all use the built-in agent `members`. */
export const holderOf = (actor: Actor): string => (actor.kind === "agent" ? actor.name : MEMBERS);
