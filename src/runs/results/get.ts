// Answers `results.get`. A result goes only to the caller that it was kept for, and only while that caller holds all that
// it was made from. Another caller's result is not told from one that does not exist.
import { tokenEndedError, whyCallerIsBarred, whySourceIsLost } from "../../access/index.ts";
import { referenceOf } from "../../catalog/snapshot.ts";
import { callerKeyOf, hasActiveToken } from "../../identity/actors.ts";
import { CountersignError, invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Site } from "../../sandbox/sandbox.ts";
import type { Execution } from "../execution.ts";
import type { GetCaller } from "../operation-call.ts";
import { waitForRoom } from "../room.ts";
import { findResult, loadResult } from "./store.ts";

export const RESULT_CALL = "results.get";

const noSuchResult = (id: string) =>
  new CountersignError(
    "not_found",
    `You have no result ${id} in this organization. It may have expired or been erased. Read the data again, but do not repeat a write.`,
  );

async function readResult(execution: Execution, getCaller: GetCaller, id: string) {
  const { services, history } = execution;
  const owner = { orgId: execution.snapshot.orgId, callerKey: callerKeyOf(execution.caller.actor) };
  const found = await findResult(services.store.db, owner, id);
  if (!found) throw noSuchResult(id);
  await waitForRoom(execution, found.bytes);

  const [caller, snapshot] = [await getCaller(), await services.snapshots.current(owner.orgId)];
  const isActive = await hasActiveToken(services.store.db, caller.actor);
  const barred = isActive ? whyCallerIsBarred(snapshot, caller) : tokenEndedError();
  if (barred) throw barred;
  for (const source of found.sources) {
    const lost = whySourceIsLost(snapshot, caller, source);
    const message = `The result ${id} came from ${referenceOf(snapshot, source)}, which you cannot call now.`;
    if (lost) throw new CountersignError(lost.code, `${message} ${lost.message}`, lost.data);
  }
  const loaded = await loadResult(services, owner, id);
  if (!loaded) throw noSuchResult(id);
  for (const source of found.sources) history.addSource(source);
  const operations = [...new Set(found.sources.map((source) => referenceOf(snapshot, source)))];
  return { value: loaded.value, detail: { bytes: found.bytes, operations } };
}

export function answerResultCall(execution: Execution, getCaller: GetCaller, { id }: JsonObject, site: Site) {
  if (typeof id !== "string" || !/^res_\w{1,60}$/.test(id))
    throw invalidField("id", 'must be the id of a result, as in results.get("res_…")');
  const { snapshot, caller, runId } = execution;
  const about = { orgId: snapshot.orgId, kind: "run", action: "result", actor: caller.actor, runId } as const;
  const log = (outcome: string, detail: JsonObject) => execution.log({ ...about, subject: id, outcome, detail });
  return execution.enqueue("read", site, async () => {
    const { value, detail } = await readResult(execution, getCaller, id).catch(async (thrown) => {
      if (thrown instanceof CountersignError) await log("refused", { code: thrown.code, message: thrown.message });
      throw thrown;
    });
    await log("succeeded", detail);
    return value;
  });
}
