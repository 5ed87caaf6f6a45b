// A call of a function must be enabled and offered, like a call of an operation. The function then runs in the sandbox
// (see runs/), and each call that it makes passes the gate as well.

import {
  answersFor,
  type Caller,
  chooseOffer,
  findOffers,
  notEnabledError,
  rulesFor,
  snapshotFor,
} from "../access/index.ts";
import { digestOfTerms, functionGrant } from "../catalog/grants.ts";
import { findResource, getVersion } from "../catalog/resources.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { hasActiveToken } from "../identity/actors.ts";
import { unusable } from "../impact/verdicts.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import type { WriteServices } from "../writes/index.ts";
import { entryMaker } from "./entry.ts";
import { countAgainstGrant } from "./grant-limit.ts";
import type { Call } from "./types.ts";

/** What a resumed run remembers of a function's call: the version that runs, and the functions that led to it. */
export interface BegunCall {
  version: number;
  functions: Caller["functions"];
}

export interface Admitted {
  version: Version<"function">;
  input: JsonObject;
  /** The caller for the calls that the function makes. */
  caller: Caller;
  /** Logs the function's call. Call it when the function has ended. */
  log(error?: CountersignError): Promise<void>;
}

async function findVersion(db: Db, snapshot: Snapshot, caller: Caller, name: string, begun: number | undefined) {
  const live = snapshot.functions.get(name);
  if (live ? live.version === (begun ?? live.version) : !rulesFor(caller).callsDrafts) return live;
  const resource = await findResource(db, snapshot.orgId, "function", name);
  return resource && getVersion(db, resource, begun);
}

/**
 * Lets a function run, or logs the refusal and throws it. A contract break refuses only the outermost function, since a
 * function that calls another may not need the broken part of its output. A call that has `begun` and is
 * being resumed must still be offered. It keeps its version and its terms, and is not counted again.
 */
export async function admitFunction(
  services: Pick<WriteServices, "store" | "snapshots" | "log">,
  call: Call,
  { isOutermost, begun }: { isOutermost: boolean; begun?: BegunCall | undefined },
): Promise<Admitted> {
  const { store, snapshots } = services;
  const { orgId, caller, reference, log = services.log } = call;
  const [, name = ""] = reference.split(".");
  const snapshot = snapshotFor(await snapshots.current(orgId), caller);
  const version = await findVersion(store.db, snapshot, caller, name, begun?.version);
  const tokenIsActive = await hasActiveToken(store.db, caller.actor);
  const { offers, refusal } = findOffers(snapshot, { caller, tokenIsActive }, functionGrant(name), reference);
  const answers = answersFor(caller, { enabled: version !== undefined, offered: !refusal });
  const entryFor = entryMaker(call, { answers }, performance.now());
  try {
    if (!version) throw notEnabledError(reference, "Check its name; an Admin can make a version of it live.");
    if (refusal) throw refusal;
    const { offer, input } = chooseOffer(offers, reference, call.input);
    answers.approved = "not_required";
    const verdict = isOutermost && !begun && rulesFor(caller).isRealWork && unusable(snapshot, version);
    if (verdict) throw verdict;
    if (!begun) await countAgainstGrant(store, call, offer);

    const functions = begun?.functions ?? [
      ...(caller.functions ?? []),
      { name, terms: offer && digestOfTerms(offer.grant) },
    ];
    // Only the code is logged, because a function's own error message may hold a system's data.
    const detailOf = (error?: CountersignError) => ({ version: version.version, code: error?.code });
    const logEnd: Admitted["log"] = (error) =>
      log(entryFor({ status: error ? "failed" : "succeeded", detail: detailOf(error) }));
    return { version, input, caller: { ...caller, functions }, log: logEnd };
  } catch (error) {
    if (error instanceof CountersignError) await log(entryFor({ status: "refused", error }));
    throw error;
  }
}
