// Turns what the gate or a run has answered into the short answer that a model gets: see runs/answers.
import type { Snapshot } from "../catalog/snapshot.ts";
import { makeCall } from "../gate/index.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { actorOf } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { asObject, type JsonObject } from "../platform/json.ts";
import { fitAnswer, fitError, type Recipient } from "../runs/answers/fit.ts";
import { shortRun } from "../runs/answers/run.ts";
import { originOfReceipt, shortReceipt } from "../runs/answers/write.ts";
import type { Run } from "../runs/record.ts";
import type { RunResult } from "../runs/result.ts";
import { grantOfReference, sourceOfCall } from "../runs/results/provenance.ts";
import { withAdvice } from "./advice.ts";
import type { Session } from "./organization.ts";
import { hasEnded, noteToldOfEnd } from "./run-wait.ts";

export const recipientOf = ({ services, principal, maxResultKb }: Session, orgId: string | undefined): Recipient => ({
  services,
  owner: orgId ? { orgId, callerKey: callerKeyOf(actorOf(principal)) } : undefined,
  maxBytes: maxResultKb * 1024,
});

/** `stored` is given for a run that is being looked up again. */
export function answerRun(recipient: Recipient, result: RunResult, stored?: Run): Promise<JsonObject> {
  if (hasEnded(result) && result.writes.length > 0) noteToldOfEnd(result.runId);
  const advised = withAdvice(result, recipient.isInStage ?? false);
  return shortRun(recipient, advised, hasEnded(result) ? stored?.updatedAt : undefined);
}

/** A function that is called as a tool answers as an operation does, so its failure is thrown, with its writes as data. */
export async function answerFunction(recipient: Recipient, result: RunResult, stored?: Run): Promise<JsonObject> {
  const { status, output, error, ...run } = await answerRun(recipient, result, stored);
  if (!result.error) return result.waitingFor ? { status, ...run } : { status, output, ...run };
  const { message, data } = asObject(error);
  throw new CountersignError(result.error.code, String(message), { ...asObject(data), ...run });
}

/** Calls one operation through the gate. */
export async function answerOperation(session: Session, snapshot: Snapshot, reference: string, input: JsonObject) {
  const { services, principal, budgetAccount } = session;
  const { orgId, revision } = snapshot;
  const caller = { actor: actorOf(principal), purpose: "call" } as const;
  const outcome = await makeCall(services, { orgId, revision, caller, reference, input, budgetAccount });
  const recipient = recipientOf(session, orgId);
  const sources = [sourceOfCall({ snapshot }, caller, grantOfReference(snapshot, reference))];
  if ("error" in outcome) throw await fitError(recipient, { sources }, outcome.error);
  if (outcome.status !== "stored" && outcome.status !== "repeated")
    return fitAnswer(recipient, { sources }, outcome.result);
  const receipt = outcome.result;
  return fitAnswer(recipient, originOfReceipt(receipt, sources), shortReceipt(receipt, outcome.status === "repeated"));
}
