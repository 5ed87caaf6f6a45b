// The second question: is the operation offered to this caller? The caller's agent, or the script stage that it is in, needs
// a grant of the operation. For a call through functions, it needs a grant of the first, and each of those of the next.
import { digestOfTerms, functionGrant, type Grant, grantKey } from "../catalog/grants.ts";
import { heldBy } from "../catalog/holders.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Subject } from "../catalog/subject.ts";
import { hasAccessEnded } from "../identity/access-ends.ts";
import type { Actor } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { type Caller, holderOf, snapshotFor } from "./caller.ts";
import { isBoundByGrants, rulesFor } from "./purposes.ts";

export const notOfferedError = (message: string) =>
  new CountersignError("not_offered", message, { question: "offered" });

export const tokenEndedError = () =>
  notOfferedError(
    "The token that asked for this was revoked or has expired. Its agent can ask again with a new token.",
  );

/** A grant that a call may use, and who holds it. */
export interface Offer {
  /** Such as `clerk`, `clerk/checkInvoice/query` or `functions.compareInvoice`. */
  holder: string;
  grant: Grant;
}

/** All the grants of one holder. */
interface Holding {
  holder: string;
  grants: Grant[];
}

/** The grant that a call of this operation needs. */
export const grantFor = ({ connection, operationName }: Subject): Grant => ({
  connectionId: connection?.id ?? "",
  operation: operationName,
});

/** Finds the caller's grants of `wanted`. The list is empty if the call is refused, or if its purpose needs no grant. */
export function findOffers(
  current: Snapshot,
  { caller, tokenIsActive }: { caller: Caller; tokenIsActive: boolean },
  wanted: Grant,
  reference: string,
): { offers: Offer[]; refusal?: Refusal } {
  const refusal = tokenIsActive ? whyCallerIsBarred(current, caller) : tokenEndedError();
  if (refusal || !isBoundByGrants(caller)) return { offers: [], refusal };

  const snapshot = snapshotFor(current, caller);
  let holdings = holdingsOf(snapshot, caller);
  let holder = agentNameOf(caller) + (caller.stage ? ` at the stage ${caller.stage.name}` : "");
  const refuse = (name: string) => {
    const isOutsideScript = !caller.stage && snapshot.agents.get(agentNameOf(caller))?.body.script;
    const hint = isOutsideScript
      ? " A stage's resources are held only at that stage, by run with the script's runId."
      : "";
    const message = `${name} is not offered to ${holder}.${hint} An Admin can add it to its resources and make the change live.`;
    return { offers: [], refusal: notOfferedError(message) };
  };
  for (const { name, terms } of caller.functions ?? []) {
    if (!allowsTerms(offersAmong(holdings, functionGrant(name)), terms)) return refuse(`functions.${name}`);
    holder = `functions.${name}`;
    holdings = [{ holder, grants: snapshot.functions.get(name)?.body.grants ?? [] }];
  }
  const offers = offersAmong(holdings, wanted);
  return offers.length > 0 ? { offers } : refuse(reference);
}

const agentNameOf = ({ actor, tried }: Pick<Caller, "actor" | "tried">) => tried?.agent.name ?? holderOf(actor);

/**
 * The grants that the caller has outside any function: its agent's own, and those of the stage that it is in. `snapshot`
 * comes from `snapshotFor`.
 */
export function holdingsOf(snapshot: Snapshot, caller: Pick<Caller, "actor" | "stage" | "tried">): Holding[] {
  const { actor, stage } = caller;
  const holder = agentNameOf(caller);
  const agent = snapshot.agents.get(holder)?.body;
  if (!agent || (actor.kind !== "agent" && !may(snapshot.roles.get(actor.userId ?? ""), "call"))) return [];
  const stages = stage && agent.script === stage.script ? snapshot.scripts.get(stage.script)?.body.stages : undefined;
  const current = stages?.find(({ name }) => name === stage?.name);
  const own = { holder, grants: agent.grants };
  return current ? [own, { holder: `${holder}/${stage?.script}/${current.name}`, grants: current.grants }] : [own];
}

function offersAmong(holdings: Holding[], wanted: Grant): Offer[] {
  const key = grantKey(wanted);
  const offers: Offer[] = [];
  for (const holding of holdings) {
    const grant = heldBy(holding).get(key);
    if (grant) offers.push({ holder: holding.holder, grant });
  }
  return offers;
}

/** Whether one of the offers has no terms, or still has the terms with this digest, under which an earlier call was made. */
export const allowsTerms = (offers: Offer[], digest: string | undefined): boolean =>
  offers.some(({ grant }) => digestOfTerms(grant) === undefined || digestOfTerms(grant) === digest);

/** Refuses a caller who has lost access to the organization, or whose role does not allow this purpose. */
export function whyCallerIsBarred(snapshot: Snapshot, caller: Caller): Refusal {
  const { actor, purpose } = caller;
  const role = snapshot.roles.get(actor.userId ?? "");
  const ended = whyAccessEnded(snapshot, actor);
  if (ended) return ended;
  if (!rulesFor(caller).needsGrant) {
    const isAllowed = actor.kind === "system" || may(role, "configure");
    return isAllowed
      ? undefined
      : notOfferedError(`Only an Admin may make a ${purpose}, and ${actor.name} is not one.`);
  }
  const message = `${actor.name} is not a Writer or Admin of ${snapshot.name}. An Admin can change that under Settings.`;
  return actor.kind === "agent" || may(role, "call") ? undefined : notOfferedError(message);
}

/** A run or a write can outlast the session or token that began it. This refuses it once that has lost its access. */
export function whyAccessEnded({ accessEnds, name }: Snapshot, actor: Actor): Refusal {
  if (!hasAccessEnded(accessEnds, actor)) return undefined;
  return notOfferedError(
    actor.kind === "agent"
      ? `The token by which ${actor.name} asked for this was revoked, because the account that made it was reclaimed. The agent can ask again with a new token.`
      : `The session or token by which ${actor.email} asked for this no longer reaches ${name}: they were removed, their account was reset, or an Admin ended the token. A member can ask again.`,
  );
}
