// The people who see a run through. They approve its writes round by round, refuse a few, and settle the unknown ones.
import { setTimeout as sleep } from "node:timers/promises";
import { approveTogether, briefly, decide } from "./load.ts";

/** A booking that dies with its node is made up for by the sweep of each minute. */
export const SETTLE_MS = 150_000;
const LOOK_MS = 150;
const REFUSED_SHARE = 0.08;

/** Starts a run, and notes the writes that its caller was told of. Started again, it would be another run. */
export async function startRun({ agent, record }, code) {
  const ran = await agent.attempt("POST", "/runs", { code });
  for (const write of ran.ok ? ran.body.writes : [])
    record.calls.push({ ...ran, body: briefly(write), key: write.input.key, operation: write.operation });
  return ran.ok ? ran.body : undefined;
}

/** The person looks in the upstream. There, a request that was answered with an error had no effect. */
async function settle({ approver, record }, { writeId, input: { key } }) {
  const manner = record.arrivals.findLast((arrival) => arrival.key === key)?.manner;
  const outcome = [undefined, "reject", "fail"].includes(manner) ? "failed" : "sent";
  const { ok, lost } = await approver.attempt("POST", `/writes/${writeId}/settle`, { outcome });
  if (ok || lost) record.settlements.push({ key, outcome });
}

/** Gives the run as its caller last saw it: once it and all its writes have ended, or when the time is up. */
export async function seeThrough(run, runId) {
  const { agent, approver, random, signal } = run;
  const giveUpAt = performance.now() + SETTLE_MS;
  for (let round = 0; ; round++) {
    const { ok, body } = await agent.persist("GET", `/runs/${runId}`);
    if (!ok || performance.now() > giveUpAt) return body;
    const having = (...statuses) => body.writes.filter(({ status }) => statuses.includes(status));
    const [[unknown], pending] = [having("unknown"), having("pending")];
    const unwanted = pending.find(({ input }) => random.chance(`refuse ${input.key}`) < REFUSED_SHARE);
    const isSending = having("approved", "sending").length > 0;
    if (unknown) await settle(run, unknown);
    else if (unwanted) await decide(run, approver, "refuse", { ...unwanted, round });
    else if (pending.length > 0 && !isSending)
      await approveTogether(
        run,
        pending.map((write) => ({ ...write, round })),
        approver.attempt,
      );
    else if (!isSending && !["running", "waiting"].includes(body.status)) return body;
    await sleep(LOOK_MS, null, { signal });
  }
}
