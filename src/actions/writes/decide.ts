// Only a signed-in person decides, one decision wins, and an approval counts only for the digest that it names.

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { grantKey } from "../../catalog/grants.ts";
import { updateOperation } from "../../catalog/operations.ts";
import { referenceOf } from "../../catalog/snapshot.ts";
import { checkAccount, isCheckDue } from "../../gate/account-check.ts";
import { deliver } from "../../gate/deliver.ts";
import { underLock } from "../../gate/gate.ts";
import { asFailure } from "../../gate/reach.ts";
import { review, reviewWaiting } from "../../gate/recheck.ts";
import { lapseIfDue } from "../../gate/sweep.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { id } from "../../platform/input.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { barFromApproving, barFromDeciding } from "../../writes/deciders.ts";
import { findWrite, getWrite, noSuchWrite } from "../../writes/queries.ts";
import { canMove, type Locked, moveWrite } from "../../writes/states.ts";
import { type PersonDecision, type Status, signedBy, type Write } from "../../writes/write.ts";
import { personOrgAction } from "../action.ts";
import { changeLogger, type OrgContext } from "../change.ts";
import { inOrg } from "../schemas.ts";
import { inWrite, reasonSchema, viewWrite, writeSchema } from "./view.ts";

const MAX_AT_ONCE = 1000;
const POLL_MS = 100;

type PersonContext = OrgContext & { principal: Person };
type Seen = { writeId: string; digest?: string | undefined };

const alreadyDecided = (status: Status) =>
  new CountersignError("already_decided", `This write is already ${status}. Reload it to see what happened.`, {
    status,
  });

/** So that the policy does not undo a revocation by approving the next such write. Those that it has delayed wait again. */
async function alwaysAskFor(
  locked: Locked,
  { gate, principal: person }: PersonContext,
  { id: writeId, connectionId, operationName }: Write,
) {
  const { tx, snapshot } = locked;
  const grant = { connectionId, operation: operationName };
  const operation = snapshot.enabled.get(grantKey(grant));
  if (!operation || operation.alwaysAsk) return;
  const revision = await lockOrganization(tx, snapshot.orgId, { raiseRevision: true });
  await updateOperation(tx, operation.id, { alwaysAsk: true });
  const log = changeLogger(tx, snapshot.orgId, actorOf(person));
  await log("operation.approval", referenceOf(snapshot, grant), { alwaysAsk: true, writeId });
  await reviewWaiting({ ...locked, snapshot: await gate.snapshots.within(tx, snapshot.orgId, revision) });
}

/** Gives its refusal instead of throwing it, so that an expiry or cancellation found on the way is still committed. */
async function decideOne(
  locked: Locked,
  context: PersonContext,
  seen: Seen,
  decision: PersonDecision,
  batchId: string,
): Promise<Write | CountersignError> {
  const person = context.principal;
  const write = await findWrite(locked.tx, locked.snapshot, seen.writeId);
  if (!write) return noSuchWrite(seen.writeId);
  const approves = decision.verdict === "approved";
  const barred = barFromDeciding(locked.snapshot, person, write);
  if (barred) return barred;
  if (!canMove(write.status, decision.verdict)) return alreadyDecided(write.status);
  if (write.status === "pending" && (await lapseIfDue(locked, write))) return alreadyDecided("expired");

  if (approves && seen.digest !== write.digest) {
    return new CountersignError(
      "digest_mismatch",
      "This is not the request that you saw. Reload the write and read it again.",
    );
  }
  const refusal =
    approves && (barFromApproving(locked.snapshot, locked.limits, person, write) ?? (await review(locked, write)));
  if (refusal) return refusal;
  await moveWrite(locked, write, decision.verdict, {
    actor: actorOf(person),
    changes: { decision, batchId },
    detail: { digest: write.digest, reason: decision.reason },
  });
  if (write.decision?.by === "policy") await alwaysAskFor(locked, context, write);
  return write;
}

/** A write that a background sweep took over is still being sent when our own delivery returns. */
async function attemptsEnded({ gate }: OrgContext, writes: Write[]): Promise<void> {
  for (const write of writes) {
    const giveUpAt = secondsFromNow(gate.limits.upstreamSeconds);
    const underWay = async () =>
      ["approved", "sending"].includes((await getWrite(gate.store.db, write, write.id)).status);
    while (await underWay()) {
      if (Date.now() > giveUpAt) return;
      await sleep(POLL_MS);
    }
  }
}

/** Gives, in order, each write's refusal, or nothing where the decision was made. */
async function decide(
  context: PersonContext,
  verdict: PersonDecision["verdict"],
  all: Seen[],
  reason: string | undefined,
) {
  const { gate, org, principal } = context;
  const decision = { ...signedBy(principal, reason), verdict };
  const batchId = newId("batch");
  for (const connection of verdict === "approved"
    ? (await gate.snapshots.current(org.id)).connectionsById.values()
    : []) {
    if (isCheckDue(connection)) await checkAccount(gate, connection).catch(asFailure);
  }
  const results = await underLock(gate, org.id, (locked) =>
    Array.fromAsync(all, (seen) => decideOne(locked, context, seen, decision, batchId)),
  );
  if (verdict === "approved") {
    const approved = results.filter((result): result is Write => !(result instanceof CountersignError));
    await deliver(gate, approved);
    await attemptsEnded(context, approved);
  }
  return results.map((result) => (result instanceof CountersignError ? result : undefined));
}

async function decideAlone(
  context: PersonContext,
  verdict: PersonDecision["verdict"],
  input: Seen & { reason?: string | undefined },
) {
  const [refusal] = await decide(context, verdict, [input], input.reason);
  if (refusal) throw refusal;
  return viewWrite(context, input.writeId);
}

export const approve = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/approve",
  summary: "Approve a write, and send it",
  ability: "decide",
})
  .input(inWrite.extend({ digest: id, reason: reasonSchema }))
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "approved", input));

const no = inWrite.extend({ digest: id.optional().describe("Not needed to say no"), reason: reasonSchema });

export const refuse = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/refuse",
  summary: "Refuse a write",
  ability: "decide",
})
  .input(no)
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "refused", input));

export const revoke = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/revoke",
  summary: "Withdraw a write that has not left yet",
  ability: "decide",
})
  .input(no)
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "revoked", input));

export const decideMany = personOrgAction({
  method: "POST",
  path: "/writes/decide",
  summary: "Approve or refuse many writes",
  ability: "decide",
})
  .input(
    inOrg.extend({
      verdict: z.enum(["approved", "refused"]),
      writes: z
        .array(z.strictObject({ writeId: id, digest: id }))
        .min(1)
        .max(MAX_AT_ONCE),
      reason: reasonSchema,
    }),
  )
  .output(
    z.object({
      results: z.array(
        z.object({ writeId: z.string(), write: writeSchema.optional(), error: writeSchema.shape.error }),
      ),
    }),
  )
  .handler(async ({ context, input: { verdict, writes, reason } }) => {
    const refusals = await decide(context, verdict, writes, reason);
    const results = await Array.fromAsync(writes, async ({ writeId }, index) => {
      const error = refusals[index]?.toJSON();
      return error ? { writeId, error } : { writeId, write: await viewWrite(context, writeId) };
    });
    return { results };
  });
