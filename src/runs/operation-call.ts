// Passes one call of an operation from a run to the gate, in its turn, and notes what the run must remember of it.
import type { Caller } from "../access/index.ts";
import { grantKey } from "../catalog/grants.ts";
import { makeCall } from "../gate/index.ts";
import { derivedId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Site } from "../sandbox/sandbox.ts";
import type { Execution } from "./execution.ts";
import { grantOfReference, sourceOfCall } from "./results/provenance.ts";
import { stopAtBreak } from "./stop-at-break.ts";
import { resolveReferences, withPreparedId } from "./waiting/outcomes.ts";

/** Returns the caller. It is invoked for each call, because a stage can end while code is still running in it. */
export type GetCaller = () => Caller | Promise<Caller>;

/**
 * Adds a line to the run's logs unless it is already there. Code receives only a read's output, so notes about the
 * answer, such as that it was redacted, go in the logs.
 */
export function logOnce({ sandbox: { logs } }: Execution, line: string): void {
  if (!logs.includes(line)) logs.push(line);
}

const MAX_CONTENT_LINES = 50;
const CONTENT_CHARACTERS = 1000;

/** Logs what an MCP server sent beside a read's output, so that a caller who asked only for the output still sees it. */
export function logContent(execution: Execution, reference: string, content: JsonObject[]): void {
  if (execution.sandbox.logs.length >= MAX_CONTENT_LINES) {
    logOnce(execution, `${reference} also sent content that is not logged (.page(input) gives it)`);
    return;
  }
  const whole = content.map(({ type, text }) => (type === "text" ? text : `[${type}]`)).join("\n");
  const start = whole.slice(0, CONTENT_CHARACTERS).toWellFormed();
  logOnce(execution, `${reference} also sent: ${start === whole ? whole : `${start}… (.page(input) gives it whole)`}`);
}

/** What the gate needs to know about a run's write, besides its input. */
async function describeWrite(execution: Execution, site: Site) {
  const { history, isResumed, sandbox, whyNoPolicy } = execution;
  return {
    references: site.references?.length ? await resolveReferences(execution, site) : undefined,
    whyNoPolicy: history.refusedWrite
      ? `An earlier call of its run (${history.refusedWrite}) was refused.`
      : whyNoPolicy,
    writeId: isResumed ? derivedId("wr", `${sandbox.seed} ${site.id}`) : undefined,
  };
}

export function callOperation(
  execution: Execution,
  getCaller: GetCaller,
  reference: string,
  input: JsonObject,
  site: Site,
) {
  const { services, snapshot, runId, history, log } = execution;
  const grant = grantOfReference(snapshot, reference);
  const key = grantKey(grant);
  const queue = snapshot.enabled.get(key)?.class === "read" ? "read" : "write";
  return execution.enqueue(queue, site, async () => {
    const currentCaller = await getCaller();
    const call = { orgId: snapshot.orgId, caller: currentCaller, reference, input, runId, log };
    const budgetAccount = execution.sandbox.accountForCall();
    const outcome = await (queue === "write" || site.references?.length
      ? describeWrite(execution, site).then((write) => makeCall(services, { ...call, ...write, budgetAccount }))
      : makeCall(services, { ...call, budgetAccount })
    ).catch((error) => ({ status: "refused", error }) as const);
    budgetAccount.close();
    // A built-in's general request is queued with the writes even when it reads. A read that fails has the status
    // "failed", so it does not count as a refused write.
    if (queue === "write" && outcome.status === "refused") history.refusedWrite ??= reference;
    if (outcome.status === "repeated" && outcome.result.operationId) history.repeatedWrites.add(outcome.writeId);
    if (outcome.status !== "refused") history.addSource(sourceOfCall(execution, currentCaller, grant));
    if ("error" in outcome) throw outcome.error;
    const { result } = outcome;
    if (result.status === "succeeded") {
      for (const note of result.notes ?? []) logOnce(execution, `${reference}: ${note}`);
      stopAtBreak(execution, currentCaller, key, result.breaks);
      return result;
    }
    execution.writes.push(result);
    if (result.status === "prepared") return withPreparedId(execution, result);
    history.writeIds.add(result.writeId);
    return result;
  });
}
