import type { Db } from "../platform/store/store.ts";
import type { Actor } from "./principal.ts";
import { isTokenActive } from "./tokens.ts";

/**
 * Identifies the owner of a write, run or file. All of an agent's tokens share one key, and so do a person and their
 * tokens, so a new token finds what the old one left.
 */
export const callerKeyOf = (actor: Actor): string =>
  actor.kind === "agent" ? `agent:${actor.name}` : `person:${actor.userId}`;

/** Whether the token that the actor came with is still valid. True for an actor who used no token. */
export const hasActiveToken = async (db: Db, { tokenId }: Actor): Promise<boolean> =>
  tokenId === undefined || isTokenActive(db, tokenId);
