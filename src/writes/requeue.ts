// A person can ask for approval again for a write that was cancelled, expired or failed. It keeps its id. Its request is
// built again from the caller's input, for the connection as it is now, so its digest may change.

import { authorize, whyConnectionIsBlocked } from "../access/index.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { loadGivenFiles } from "../files/given.ts";
import { actorOf, type Person } from "../identity/principal.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { asRefusal, fieldsOnceFilled, fieldsWithReferences, withPlaceholders } from "./chains/fill.ts";
import { loadSources } from "./chains/sources.ts";
import { type Decider, getWriteToDecide, whyCannotDecide } from "./decide/deciders.ts";
import { fieldsToApprove } from "./fields.ts";
import { runGuard } from "./guard.ts";
import { type Checking, cancellationReason, loadFacts } from "./recheck.ts";
import { type Locked, underLock, type WriteServices } from "./services.ts";
import { moveWrite } from "./states.ts";
import { sealResult } from "./store/attempts.ts";
import { contentsErased, deleteLargeContents, loadContents, saveLargeContents } from "./store/contents.ts";
import { getWrite } from "./store/queries.ts";
import { signedBy, type Write } from "./write.ts";

const REQUEUEABLE = ["cancelled", "expired", "failed"];

/** Builds the write's request anew, or throws the gate's refusal. */
async function rebuild(checking: Checking & Pick<Locked, "limits">, write: Write) {
  const { input: stored, references } = await loadContents(checking.tx, checking.secrets, write);
  const given = references
    ? { input: withPlaceholders(stored, references), references: "open" as const }
    : { input: stored };
  // Only a write from an earlier release has handles left in its input.
  const files = await loadGivenFiles(checking.tx, checking, write, stored);
  const decision = authorize(checking.snapshot, {
    ...(await loadFacts(checking, write)),
    stage: "requeued",
    files,
    ...given,
  });
  if (decision.refusal) throw decision.refusal;
  // A guard calls the provider, which a blocked connection must not do.
  const blocked = connectorOf(decision.connection).guards && whyConnectionIsBlocked(decision.connection, write.caller);
  if (blocked) throw blocked;
  return { decision, references };
}

/** Returns the write and its newly built request, or throws why it may not wait again. */
async function prepareAgain(locked: Locked, person: Person, writeId: string) {
  const write = await getWriteToDecide(locked, person, writeId);
  const { status } = write;
  if (!REQUEUEABLE.includes(status)) {
    const message = `Only a cancelled, expired or failed write can wait for approval again, and this write is ${status}.`;
    throw new CountersignError("invalid_state", message, { status });
  }
  return { write, ...(await rebuild(locked, write)) };
}

async function rehearse(checking: Checking & Pick<Locked, "limits">, write: Write): Promise<undefined> {
  const { decision, references } = await rebuild(checking, write);
  if (!references) return;
  const sources = await loadSources(checking.tx, write, references);
  const rebound = references.map((each) => ({ ...each, digest: sources.get(each.writeId)?.digest ?? "" }));
  await fieldsOnceFilled(checking, write, { input: decision.input, references: rebound }, sources).catch(
    adviseOnSource,
  );
}

/** Why asking for approval again would be refused now. This changes nothing, and does not ask a built-in's provider. */
export async function whyCannotRequeue(
  { store, secrets, limits, publicUrl }: Pick<WriteServices, "store" | "secrets" | "limits" | "publicUrl">,
  snapshot: Snapshot,
  person: Person,
  write: Write,
): Promise<Refusal> {
  if (!REQUEUEABLE.includes(write.status)) return undefined;
  const checking = { tx: store.db, snapshot, secrets, limits, publicUrl, tokens: new Map() };
  return whyCannotDecide(snapshot, person, write) ?? rehearse(checking, write).catch(asRefusal);
}

function adviseOnSource(error: unknown): never {
  const { code, message, data } = asRefusal(error);
  const isRequeueable = code === "write_not_sent" && REQUEUEABLE.includes(String(data.status));
  throw isRequeueable
    ? new CountersignError(code, `${message} Ask for approval of that write again first.`, {
        ...data,
        rule: "source_first",
      })
    : error;
}

export async function requeueWrite(
  services: WriteServices,
  { orgId, person }: Decider,
  writeId: string,
): Promise<void> {
  const { write, decision, references } = await underLock(services, orgId, (locked) =>
    prepareAgain(locked, person, writeId),
  );
  // The guard waits for the provider, so it runs outside the lock.
  const guarded = await runGuard(services, decision, writeId);
  const rebuilt = fieldsToApprove(services.secrets, writeId, write.caller, guarded);
  // A write from the first release has a plain hash as its digest, not an HMAC. Such a write keeps its digest for as long as it is the same request.
  if (write.digest === digestOf({ request: guarded.request, target: guarded.target })) rebuilt.digest = write.digest;

  await underLock(services, orgId, async (locked) => {
    const chained =
      references && (await fieldsWithReferences(locked, write, guarded, references).catch(adviseOnSource));
    const { sealedLarge, ...changes } = chained?.fields ?? rebuilt;
    const refusal = await cancellationReason(locked, { ...write, ...changes }, guarded.request);
    if (refusal) throw refusal;
    // While the guard ran, a colleague may have requeued the write and had it sent again.
    const { attempts, erasedAt } = await getWrite(locked.tx, write, writeId);
    if (erasedAt !== null) throw contentsErased();
    if (attempts.length !== write.attempts.length)
      throw new CountersignError("invalid_state", "This write was tried again just now. Reload it.");
    await moveWrite(locked, write, "pending", {
      actor: actorOf(person),
      reason: `${person.name} asked for approval again after it ${write.status === "cancelled" ? "was cancelled" : write.status}.`,
      changes: { ...changes, sealedResult: sealResult(locked.secrets, write, {}) },
      attempt: { requeuedBy: signedBy(person, undefined) },
      detail: { from: write.status, digest: changes.digest },
    });
    await deleteLargeContents(locked.tx, [writeId]);
    await saveLargeContents(locked.tx, writeId, sealedLarge);
  });
}
