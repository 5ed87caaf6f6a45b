// A function is asked the gate's first two questions as an operation is. Each call that it then makes passes the gate too.

import { functionGrant, termsOf } from "../catalog/grants.ts";
import { findResource, getVersion } from "../catalog/resources.ts";
import type { Version } from "../catalog/versions.ts";
import { unusable } from "../impact/verdicts.ts";
import type { Answers } from "../log/entries.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Caller } from "../writes/write.ts";
import type { Call } from "./call.ts";
import { entryMaker } from "./entry.ts";
import type { Gate } from "./gate.ts";
import { offersOf } from "./offered.ts";
import { notEnabled, tokenStillHolds } from "./questions.ts";
import { chooseOffer, countAgainstGrant } from "./terms.ts";

export interface Admitted {
  version: Version<"function">;
  input: JsonObject;
  /** For the calls that the function makes. */
  caller: Caller;
  /** Puts the call in the log, once it has ended. */
  log(error?: CountersignError): Promise<void>;
}

/** A test may call a function that is not live yet, and gets its newest version. */
async function newestOf({ store: { db } }: Gate, orgId: string, name: string) {
  const resource = await findResource(db, orgId, "function", name);
  return resource && getVersion(db, resource);
}

/** One that is `started` by itself must be usable. One that another calls may be needed for its sound outputs only. */
export async function admitFunction(gate: Gate, call: Call, { started }: { started: boolean }): Promise<Admitted> {
  const { orgId, caller, reference } = call;
  const [, name = ""] = reference.split(".");
  const snapshot = await gate.snapshots.current(orgId);
  const version =
    snapshot.functions.get(name) ?? (caller.purpose === "test" ? await newestOf(gate, orgId, name) : undefined);
  const offers =
    (await tokenStillHolds(gate.store.db, caller.actor)) ?? offersOf(snapshot, caller, functionGrant(name));
  const answers: Answers = { enabled: version ? "yes" : "no", offered: "no", approved: null };
  const entry = entryMaker(call, answers);
  const log = (outcome: string, error?: CountersignError) =>
    gate.log(entry(outcome, { version: version?.version, code: error?.code }));
  try {
    if (!version) throw notEnabled(reference, "Check its name; an Admin can make a version of it live.");
    if (offers instanceof CountersignError) throw offers;
    const { offer, input } = chooseOffer(offers, reference, call.input);
    Object.assign(answers, { offered: offer ? "yes" : "skipped", approved: "not_required" });
    const verdict = started && caller.purpose === "call" && unusable(snapshot, version);
    if (verdict) throw verdict;
    await countAgainstGrant(gate, orgId, offer, reference);
    const functions = [...(caller.functions ?? []), { name, terms: offer && termsOf(offer.grant) }];
    return {
      version,
      input,
      caller: { ...caller, functions },
      log: (error) => log(error ? "failed" : "succeeded", error),
    };
  } catch (error) {
    if (error instanceof CountersignError)
      await gate.log(entry("refused", { code: error.code, message: error.message }));
    throw error;
  }
}
