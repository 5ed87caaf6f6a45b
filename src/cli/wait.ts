// Follows a run that waits for writes. Standard output gets only the run's JSON, so what a person needs goes to standard error.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../platform/errors.ts";
import { asArray, asObject, type JsonObject } from "../platform/json.ts";
import { MAX_WAIT_SECONDS } from "../platform/limits.ts";
import { accepted, send } from "./request.ts";

const RETRY_MS = 1000;

/** Says what the run waits for: a line for each write that needs a person, with its link. */
export function listWaits({ runId, writes, waitingFor, planUrl }: JsonObject): string {
  const waited = asArray(asObject(waitingFor).writes);
  const receipts = asArray(writes).map(asObject);
  const lines = receipts
    .filter(({ writeId, status }) => status === "pending" || waited.includes(writeId))
    .map(({ operation, status, approvalUrl }) => `  ${operation} (${status}): ${approvalUrl}`);
  return [`The run ${runId} waits for:`, ...lines, ...(planUrl ? [`Approve them together at ${planUrl}`] : [])].join(
    "\n",
  );
}

/** Picks from `GET /runs/{runId}` what `POST /runs` answers. */
function asResult(run: JsonObject): JsonObject {
  const { runId, status, waitingFor, output = null, error, writes, planUrl, logs = [], waitingAt } = run;
  return { runId, status, waitingFor, output, error, writes, planUrl, logs, stage: waitingAt };
}

/** A wait can last days, so it outlasts a restart of the server. Asking again repeats nothing. */
async function askPatiently(url: URL, path: string): Promise<JsonObject> {
  for (let hasWarned = false; ; hasWarned = true) {
    const sent = await send(url, "GET", path).catch(messageOf);
    if (typeof sent !== "string" && sent.answer.code !== "unavailable") return accepted(sent);
    if (!hasWarned) console.error("The server does not answer. This command keeps trying.");
    await sleep(RETRY_MS);
  }
}

/**
 * Waits until the run has ended or is at a model's stage, and returns its result. `path` is the run's route, and
 * `first` its answer so far.
 */
export async function waitForEnd(url: URL, path: string, first?: JsonObject): Promise<JsonObject> {
  let run = first ?? accepted(await send(url, "GET", path));
  let told = "";
  while (run.status === "running" || (run.status === "waiting" && !run.stage)) {
    const waits = run.waitingFor ? listWaits(run) : told;
    if (waits !== told) console.error(waits);
    told = waits;
    run = await askPatiently(url, `${path}?waitSeconds=${MAX_WAIT_SECONDS}`);
  }
  return asResult(run);
}
