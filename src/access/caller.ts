import { z } from "zod";
import type { Environment } from "../catalog/endpoints.ts";
import { MEMBERS } from "../catalog/resources.ts";
import { type Snapshot, withLive } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { Actor } from "../identity/principal.ts";

export const purposeSchema = z.enum(["call", "preview", "proof", "test", "probe"]);
export type Purpose = z.infer<typeof purposeSchema>;

/** The agent that an Admin's test acts as. Such a test keeps the Admin's limits, and meets the agent's grants as well. */
export interface TriedAgent {
  agent: Version<"agent">;
  /** The drafts of the agent's script and functions. */
  drafts: Version[];
  /** The test's own count for the grants' rate limits, so that it uses up nothing of the live agent's. */
  callTimes: Map<string, number[]>;
}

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
  /** Only a test has this, so it is never stored with a write. */
  tried?: TriedAgent | undefined;
}

/** The configuration as the caller meets it. The versions that a test tries count as live, for that test alone. */
export const snapshotFor = (snapshot: Snapshot, { tried }: Pick<Caller, "tried">): Snapshot =>
  tried ? [tried.agent, ...tried.drafts].reduce(withLive, snapshot) : snapshot;

/** The name of the agent whose grants the actor uses. People and their assistants all use the built-in agent `members`. */
export const holderOf = (actor: Actor): string => (actor.kind === "agent" ? actor.name : MEMBERS);
