// A node's sessions with its store go silent, as after a failover, just as the store has carried out a statement.
import { eventually, inSeconds, insist, within } from "./insist.ts";
import { ask, askOnce, decide, hasEnded, read, readOverMcp } from "./load.ts";
import { MOMENTS } from "./moments.ts";

const ANSWER_SECONDS = 12;
const RECOVERY_SECONDS = 30;
const POOLED_SESSIONS = 10;

/** Each of these needs the store, and gives its status and its error's code. */
const callsOf = (run, label) => ({
  "a read over HTTP": read(run, `r-${label}-http`),
  "a read over MCP": readOverMcp(run, `r-${label}-mcp`),
  "a person's request": run.admin.attempt("GET", "/connections"),
  "the readiness check": run.nodes[0].readiness(),
});

/** No session answers, not even a new one, until every call has been answered. */
async function silenceAt(run, moment, request) {
  const { relay, nodes } = run;
  // The pool then has idle sessions, which go silent too.
  await Promise.all(Array.from({ length: POOLED_SESSIONS * 2 }, () => nodes[0].readiness()));
  const kept = relay.keepBack(MOMENTS[moment]);
  const aimedAt = request();
  await within(10, `Reaching the moment ${moment}`, kept);
  relay.silence();
  const reconnect = relay.cutOff();
  const silentAt = performance.now();

  const calls = Object.entries({ [`the request at ${moment}`]: aimedAt, ...callsOf(run, moment) });
  for (const [name, call] of calls) {
    const secondsLeft = ANSWER_SECONDS - Math.floor((performance.now() - silentAt) / 1000);
    const { status, body } = await within(secondsLeft, `With a silent store, ${name}`, call);
    insist(status === 503 && body.code === "unavailable", `With a silent store, ${name} gave ${status}.`);
  }
  const answeredAt = performance.now();
  insist(/may have taken effect/.test((await aimedAt).error.message), "A lost commit was reported as a failure.");

  reconnect();
  const serves = async () =>
    (await Promise.all(Object.values(callsOf(run, `${moment}-again`)))).every(({ status }) => status === 200);
  await eventually(run, RECOVERY_SECONDS, "Recovery", serves);
  // The store still has the silent sessions, and their locks.
  await within(RECOVERY_SECONDS, "A change after the silence", run.admin.ok("PATCH", "", { agentsMd: moment }));
  const recoveryMs = performance.now() - answeredAt;
  return `Silent at ${moment}: every call had its 503 after ${inSeconds(answeredAt - silentAt)}, and the node served again ${inSeconds(recoveryMs)} after the store was back`;
}

async function duringHold(run, moment) {
  const key = `sure-${moment}`;
  const line = await silenceAt(run, moment, () => askOnce(run, key, "books.pay", 1));
  const log = await run.admin.all("/log");
  const isFailure = ({ subject, outcome }) => subject === "books.pay" && ["refused", "failed"].includes(outcome);
  insist(!log.some(isFailure), "The log has a write as failed, whose commit was only unanswered.");
  // The checker sees to it that repeating the call found the same write.
  const { body } = await decide(run, run.approver, "approve", await ask(run, key, "books.pay", 1));
  insist(body.status === "sent", `A write whose hold met the silence ended as ${body.status}.`);
  return line;
}

/** Only a background job can end a write whose claim met the silence, so this shows that the queue has recovered too. */
async function duringClaim(run, moment) {
  const write = await ask(run, `sure-${moment}`, "books.pay", 1);
  const line = await silenceAt(run, moment, () => decide(run, run.approver, "approve", write));
  await eventually(run, RECOVERY_SECONDS, "The job queue's recovery", () => hasEnded(run, write));
  return line;
}

/** Only the node knows what the upstream answered, so it must store that on a new session. */
async function duringOutcome(run, moment) {
  const write = await ask(run, `sure-${moment}`, "books.pay", 1);
  void run.relay.keepBack(MOMENTS[moment]).then(run.relay.silence);
  const { body, startedAt, endedAt } = await within(
    RECOVERY_SECONDS,
    "The approval",
    decide(run, run.approver, "approve", write),
  );
  insist(body?.status === "sent", `A write whose outcome met the silence ended as ${body?.status}.`);
  return `Silent at ${moment}: the write was stored as sent after ${inSeconds(endedAt - startedAt)}`;
}

const DRILLS = {
  holdCommitted: duringHold,
  claimCommitted: duringClaim,
  claimLogged: duringClaim,
  lockTaken: duringHold,
  outcomeLogged: duringOutcome,
};

/** Makes a drill of one silence at each of the moments. */
export const silences = (moments) => (run) => Array.fromAsync(moments, (moment) => DRILLS[moment](run, moment));
