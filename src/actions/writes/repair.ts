// What a person does with a write that did not end as hoped.

import { z } from "zod";
import { termsOf } from "../../catalog/grants.ts";
import { integrationOf } from "../../catalog/providers.ts";
import { underLock } from "../../gate/gate.ts";
import { guarded } from "../../gate/guard.ts";
import { offersOf } from "../../gate/offered.ts";
import { forApproval, prepare } from "../../gate/prepared.ts";
import { countAsEvidence } from "../../gate/proofs.ts";
import { grantFor, operationIsEnabled } from "../../gate/questions.ts";
import { askAgain, pauseOf, subjectOf } from "../../gate/recheck.ts";
import { reconcile } from "../../gate/reconcile.ts";
import { chooseOffer } from "../../gate/terms.ts";
import type { Person } from "../../identity/principal.ts";
import { actorOf } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { digestOf } from "../../platform/json.ts";
import { sealResult } from "../../writes/attempts.ts";
import { contentsErased, openContents } from "../../writes/contents.ts";
import { barFromDeciding } from "../../writes/deciders.ts";
import { getWrite } from "../../writes/queries.ts";
import { type Locked, moveWrite } from "../../writes/states.ts";
import { signedBy } from "../../writes/write.ts";
import { personOrgAction } from "../action.ts";
import { inWrite, reasonSchema, viewWrite, writeSchema } from "./view.ts";

async function getOwn({ tx, snapshot }: Locked, person: Person, writeId: string) {
  const write = await getWrite(tx, snapshot, writeId);
  const barred = barFromDeciding(snapshot, person, write);
  if (barred) throw barred;
  return write;
}

export const check = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/check",
  summary: "Look at the provider for a built-in's unknown write",
  ability: "decide",
})
  .input(inWrite)
  .output(writeSchema)
  .handler(async ({ context, input: { writeId } }) => {
    const { gate, org, principal } = context;
    await reconcile(gate, await getWrite(gate.store.db, { orgId: org.id }, writeId), actorOf(principal));
    return viewWrite(context, writeId);
  });

export const settle = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/settle",
  summary: "Say what became of an unknown write",
  ability: "decide",
})
  .input(inWrite.extend({ outcome: z.enum(["sent", "failed"]), reason: reasonSchema }))
  .output(writeSchema)
  .handler(async ({ context, input: { writeId, outcome, reason } }) => {
    await underLock(context.gate, context.org.id, async (locked) => {
      const write = await getOwn(locked, context.principal, writeId);
      if (write.status !== "unknown") {
        throw new CountersignError(
          "invalid_state",
          `Only an unknown write is settled, and this one is ${write.status}.`,
          { status: write.status },
        );
      }
      const settlement = signedBy(context.principal, reason);
      await moveWrite(locked, write, outcome, {
        actor: actorOf(context.principal),
        // A sent write has no error of its own: the error stays with its attempt.
        changes: {
          settlement,
          ...(outcome === "sent" && { sealedResult: sealResult(context.gate.secrets, write, {}) }),
        },
        attempt: { settlement: { ...settlement, outcome } },
        detail: { settled: true, reason },
      });
      if (outcome === "sent") await countAsEvidence(locked, write, undefined);
    });
    return viewWrite(context, writeId);
  });

export const requeue = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/requeue",
  summary: "Put a cancelled, expired or failed write back to wait",
  ability: "decide",
})
  .input(inWrite)
  .output(writeSchema)
  .handler(async ({ context, input: { writeId } }) => {
    const { write, caller, prepared } = await underLock(context.gate, context.org.id, async (locked) => {
      const write = await getOwn(locked, context.principal, writeId);
      if (!["cancelled", "expired", "failed"].includes(write.status)) {
        const message = `Only a cancelled, expired or failed write goes back to wait, and this one is ${write.status}.`;
        throw new CountersignError("invalid_state", message, { status: write.status });
      }
      const contents = openContents(locked.secrets, write);
      // The request is built again from the caller's input, for the connection as it is now. If that differs, so does the digest.
      const subject = await subjectOf(locked, write);
      const notEnabled = operationIsEnabled(subject);
      if (notEnabled) throw notEnabled;
      // A built-in's guard calls the provider, which a stopped connection must not.
      const pause = subject.connection && integrationOf(subject.connection) && pauseOf(locked.snapshot, write);
      if (pause) throw pause;
      const offers = offersOf(locked.snapshot, write.caller, grantFor(subject));
      if (offers instanceof CountersignError) throw offers;
      const { offer, input } = chooseOffer(offers, subject.reference, contents.input);
      const caller = { ...write.caller, terms: offer && termsOf(offer.grant) };
      return { write, caller, prepared: prepare(subject, caller.environment, input) };
    });
    // Outside the lock, since a guard waits on the provider.
    const exact = await guarded(context.gate, caller, prepared, writeId);
    const changes = { ...forApproval(context.gate.secrets, writeId, exact, caller), caller };
    // The first release's digests have no key. Such a write keeps its digest for as long as it is the same request.
    if (write.digest === digestOf({ request: exact.request, target: exact.target })) changes.digest = write.digest;
    await underLock(context.gate, context.org.id, async (locked) => {
      const refusal = await askAgain(locked, { ...write, ...changes });
      if (refusal) throw refusal;
      // A colleague may have put it back, and had it sent again, while the guard looked.
      const { attempts, erasedAt } = await getWrite(locked.tx, locked.snapshot, writeId);
      if (erasedAt !== null) throw contentsErased();
      if (attempts.length !== write.attempts.length)
        throw new CountersignError("invalid_state", "This write was tried again just now. Reload it.");
      const ending = write.status === "cancelled" ? "was cancelled" : write.status;
      await moveWrite(locked, write, "pending", {
        actor: actorOf(context.principal),
        reason: `${context.principal.name} put it back to wait after it ${ending}.`,
        changes: { ...changes, sealedResult: sealResult(context.gate.secrets, write, {}) },
        attempt: { requeuedBy: signedBy(context.principal, undefined) },
        detail: { from: write.status, digest: changes.digest },
      });
    });
    return viewWrite(context, writeId);
  });
