// The second question. A call is offered when every link from its caller to the operation holds the next one in its live
// version: the agent its script and stage, those a function, and that function the operation.
import { functionGrant, type Grant, grantKey, termsOf } from "../catalog/grants.ts";
import { heldBy } from "../catalog/holders.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { hasAccessEnded } from "../identity/access-ends.ts";
import type { Actor } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Caller, holderOf } from "../writes/write.ts";

export const notOffered = (message: string) => new CountersignError("not_offered", message, { question: "offered" });

/** What a call may rest on. */
export interface Offer {
  /** Such as `clerk`, `clerk/checkInvoice/query` or `functions.compareInvoice`. */
  holder: string;
  grant: Grant;
}

interface Holding {
  holder: string;
  grants: Grant[];
}

/** What the caller holds outside any function: its own resources, and its stage's. */
export function holdingsOf(snapshot: Snapshot, { actor, stage }: Pick<Caller, "actor" | "stage">): Holding[] {
  const holder = holderOf(actor);
  const agent = snapshot.agents.get(holder)?.body;
  if (!agent || (actor.kind !== "agent" && !may(snapshot.roles.get(actor.userId ?? ""), "call"))) return [];
  const stages = stage && agent.script === stage.script ? snapshot.scripts.get(stage.script)?.body.stages : undefined;
  const current = stages?.find(({ name }) => name === stage?.name);
  const own = { holder, grants: agent.grants };
  return current ? [own, { holder: `${holder}/${stage?.script}/${current.name}`, grants: current.grants }] : [own];
}

const offersIn = (holdings: Holding[], wanted: Grant): Offer[] =>
  holdings.flatMap((holding) => {
    const grant = heldBy(holding).get(grantKey(wanted));
    return grant ? [{ holder: holding.holder, grant }] : [];
  });

/** Whether one of these is as good as the grant that a call used, whose terms were `terms`. */
export const stillCovers = (offers: Offer[], terms: string | undefined): boolean =>
  offers.some(({ grant }) => termsOf(grant) === undefined || termsOf(grant) === terms);

/** For a run or a write that outlasts the session or token that began it. */
export function endedAccessRefusal({ accessEnds, name }: Snapshot, actor: Actor): CountersignError | undefined {
  if (!hasAccessEnded(accessEnds, actor)) return undefined;
  if (actor.kind === "agent")
    return notOffered(
      `The token by which ${actor.name} asked for this was revoked, because the account that made it was reclaimed. The agent can ask again with a new token.`,
    );
  return notOffered(
    `The session or token by which ${actor.email} asked for this no longer reaches ${name}: they were removed, their account was reset, or an Admin ended the token. A member can ask again.`,
  );
}

export function roleRefusal(snapshot: Snapshot, { actor, purpose }: Caller): CountersignError | undefined {
  const ended = endedAccessRefusal(snapshot, actor);
  if (ended) return ended;
  const role = snapshot.roles.get(actor.userId ?? "");
  if (purpose !== "call") {
    const allowed = actor.kind === "system" || may(role, "configure");
    return allowed ? undefined : notOffered(`Only an Admin may make a ${purpose}, and ${actor.name} is not one.`);
  }
  if (actor.kind === "agent" || may(role, "call")) return undefined;
  return notOffered(
    `${actor.name} is not a Writer or Admin of ${snapshot.name}. An Admin can change that under Settings.`,
  );
}

/** The grants that a call may rest on, or its refusal. An Admin's previews, proofs and tests need none. */
export function offersOf(
  snapshot: Snapshot,
  caller: Caller,
  wanted: Grant,
  reference = referenceOf(snapshot, wanted),
): Offer[] | CountersignError {
  const refusal = roleRefusal(snapshot, caller);
  if (refusal || caller.purpose !== "call") return refusal ?? [];

  let holdings = holdingsOf(snapshot, caller);
  let holder = holderOf(caller.actor) + (caller.stage ? ` at the stage ${caller.stage.name}` : "");
  const refused = (what: string) => {
    const staged = !caller.stage && snapshot.agents.get(holderOf(caller.actor))?.body.script;
    const hint = staged ? " A stage's resources are held only at that stage, by run with the script's runId." : "";
    return notOffered(
      `${what} is not offered to ${holder}.${hint} An Admin can add it to its resources and make the change live.`,
    );
  };
  for (const { name, terms } of caller.functions ?? []) {
    if (!stillCovers(offersIn(holdings, functionGrant(name)), terms)) return refused(`functions.${name}`);
    holder = `functions.${name}`;
    holdings = [{ holder, grants: snapshot.functions.get(name)?.body.grants ?? [] }];
  }
  const offers = offersIn(holdings, wanted);
  return offers.length > 0 ? offers : refused(reference);
}
