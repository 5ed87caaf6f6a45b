// A write is sent at most once. Its status `sending` is on disk, with its log entry, before the first byte leaves. Only
// the transaction that moved it there goes on to send it, and nothing ever retries.

import { setTimeout as sleep } from "node:timers/promises";
import { answersFor, rulesFor } from "../../access/index.ts";
import { grantKey } from "../../catalog/grants.ts";
import { findOperation, type Operation } from "../../catalog/operations.ts";
import { type ResolvedConnection, resolveConnection } from "../../catalog/resolve.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { type PreparedRequest, requestLine } from "../../kinds/requests.ts";
import type { Outcome, Target } from "../../kinds/target.ts";
import type { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { untilStored } from "../../platform/store/unavailable.ts";
import { provedAnswerKind } from "../../proofs/index.ts";
import { outputForShapes } from "../../shapes/watch/observation.ts";
import {
  asFailure,
  openTarget,
  recordHealth,
  renewIfRejected,
  sendAndReportRedactions,
  whilePermitted,
} from "../../upstream/index.ts";
import { fillDependents } from "../chains/dependents.ts";
import { isNextInLine, stopsItsRun } from "../order.ts";
import { recheck } from "../recheck.ts";
import { describeRepeatRisk } from "../repeats/risk.ts";
import { isRecordBeingWritten } from "../repeats/same-record.ts";
import { type Locked, underLock, type WriteServices } from "../services.ts";
import { inSharedCommit } from "../shared-commit.ts";
import { canMove, moveWrite } from "../states.ts";
import { sealResult, withoutSystemData } from "../store/attempts.ts";
import { loadContents, type OpenedWrite } from "../store/contents.ts";
import { findHead, getWrite, type WriteHead } from "../store/queries.ts";
import type { StoredReference, Write } from "../write.ts";
import { isEvidence, recordWriteAsEvidence } from "./evidence.ts";
import { isRecentEnough, wasTokenReplaced, withTokenAdvice } from "./fresh-token.ts";
import { stopBatchIfSystemIsDown } from "./outage.ts";
import { RECONCILE_JOB, reconcile } from "./reconcile.ts";
import { whyNoLongerAllowed } from "./still-allowed.ts";
import { waitForTurn } from "./turn.ts";

const BUSY_POLL_MS = 100;
/** A provider may take a moment to list what it has just done. */
const SECOND_LOOK_SECONDS = 3;

interface Opened {
  resolved: ResolvedConnection;
  target: Target;
}

/** Undefined if the connection is disabled or gone. */
type Opening = Opened | { error: CountersignError } | undefined;

type Claim = OpenedWrite | "record_busy" | "login_changed" | undefined;

/** `not_sent` also covers an unknown outcome. `not_next` also covers a write that someone else has taken. */
type Attempted = "not_next" | "not_sent" | "sent";

/** Sends one approved write, or stops it. Does nothing if the write is not next in line, or this node is stopping. */
export async function sendIfNext(services: WriteServices, write: WriteHead): Promise<Attempted> {
  // Opening the connection may refresh its token, so check first that there is something to send.
  if (services.stopping.signal.aborted || !(await isNextInLine(services.store.db, write))) return "not_next";
  if (await claimAndSend(services, write)) return "sent";
  const now = await findHead(services.store.db, write);
  return now && stopsItsRun(now.status) ? "not_sent" : "not_next";
}

/** Returns whether the system accepted the write. */
async function claimAndSend(services: WriteServices, approved: WriteHead): Promise<boolean> {
  const { orgId, connectionId, operationName, caller } = approved;
  const snapshot = await services.snapshots.current(orgId);
  const connection = snapshot.connectionsById.get(connectionId);
  const resolved =
    connection?.[caller.environment ?? "live"] && !connection.disabled && resolveConnection(connection, caller);
  if (resolved && !(await waitForTurn(services, approved, resolved))) return false;
  const opening = resolved ? await openConnection(services, approved, resolved) : undefined;
  const operation =
    snapshot.enabled.get(grantKey({ connectionId, operation: operationName })) ??
    (await findOperation(services.store.db, connectionId, operationName));

  const tryToClaim = () =>
    inSharedCommit(services, approved, async (locked) =>
      services.stopping.signal.aborted ? undefined : claim(locked, approved.id, opening),
    );
  let write = await tryToClaim();
  while (write === "record_busy") write = await sleep(BUSY_POLL_MS).then(tryToClaim);
  if (write === "login_changed") return claimAndSend(services, approved);
  if (!write || !opening || "error" in opening) return false;

  const { send } = connectorOf(opening.resolved.connection);
  const { request } = write;
  const started = performance.now();
  const permission = { resolved: opening.resolved, check: () => whyNoLongerAllowed(services, write) };
  const outcome = await whilePermitted(
    permission,
    opening.target,
    async (target) =>
      (await guardAgain(services, { ...opening, target }, write)) ??
      sendAndReportRedactions(target, (redacting) =>
        send(request, redacting, "write", provedAnswerKind(operation), operation?.definition?.responseHeaders),
      ),
  );
  const durationMs = performance.now() - started;
  const record = (locked: Locked) =>
    recordOutcome(locked, write, withTokenAdvice(opening.resolved, outcome), durationMs);
  await untilStored(() =>
    isEvidence(write) ? underLock(services, orgId, record) : inSharedCommit(services, write, record),
  );
  await followUp(services, opening, write, operation, outcome);
  return outcome.status === "succeeded";
}

/** Does everything that can fail without sending the write, such as a token refresh, before the write is claimed. */
function openConnection(services: WriteServices, write: WriteHead, resolved: ResolvedConnection): Promise<Opening> {
  const needs = { isRecentEnough: (refreshedAt: number) => isRecentEnough(services.store.db, write, refreshedAt) };
  return openTarget(services, resolved, needs).then(
    (target) => ({ resolved, target }),
    (error) => ({ error: asFailure(error).error }),
  );
}

/** Makes the last checks and moves the write to `sending`. Returns undefined if the write is not to be sent. */
async function claim(locked: Locked, writeId: string, opening: Opening): Promise<Claim> {
  const { tx, snapshot, secrets, limits } = locked;
  const write = await getWrite(tx, snapshot, writeId);
  const { caller } = write;
  const returnToPending = async (reason: string) => void (await moveWrite(locked, write, "pending", { reason }));
  if (!(await isNextInLine(tx, write)) || (await recheck(locked, write))) return undefined;
  if (write.referenceState === "open")
    return returnToPending("A value that it uses from an earlier write is not known yet.");
  if (opening && "error" in opening) return returnToPending(opening.error.message);

  const connection = snapshot.connectionsById.get(write.connectionId);
  const login = connection && resolveConnection(connection, caller).login;
  const opened = opening?.resolved.login;
  if (!connection || login?.id !== opened?.id || login?.version !== opened?.version) return "login_changed";
  // Two payments of one record could otherwise both pass their guards before either is sent.
  if (await isRecordBeingWritten(tx, write)) return "record_busy";
  const risk = await describeRepeatRisk(locked, write);
  if (risk) return returnToPending(risk);
  if (opening && (await wasTokenReplaced(locked, opening.resolved, opening.target))) return "login_changed";

  const { input, request, references } = await loadContents(tx, secrets, write);
  const attempt = write.attempt + 1;
  const seconds = connectorOf(connection).guards?.secondsToSend(request, limits);
  await moveWrite(locked, write, "sending", {
    changes: { attempt, turnAt: null },
    deadline: seconds && secondsFromNow(seconds + limits.leaseGraceSeconds),
    answers: { ...answersFor(caller, { enabled: true, offered: true }), approved: "yes" },
    detail: { digest: write.digest, ...(references && describeFilled(write, request, references)) },
  });
  return { ...write, input, request, attempt };
}

/** The approved digest covers only the placeholders, so the log also names the request that a filled-in write sends. */
const describeFilled = ({ requestDigest }: Write, request: PreparedRequest, references: StoredReference[]) => ({
  request: requestLine(request),
  requestDigest,
  filledFrom: [...new Set(references.map(({ writeId }) => writeId))],
});

/** Runs a built-in's guard once more. Returns the failure if the write must not be sent after all. */
async function guardAgain(services: WriteServices, { resolved, target }: Opened, write: OpenedWrite) {
  const { guards } = connectorOf(resolved.connection);
  if (!guards) return undefined;
  const failure = await guards.confirm(write.request, write.input, target, write.id).then(() => undefined, asFailure);
  if (failure) return failure;
  // The guard waited for the provider, and anything that was revoked or disabled meanwhile still stops the write.
  const error = await whyNoLongerAllowed(services, write);
  return error && asFailure(error);
}

async function recordOutcome(locked: Locked, { id, attempt }: Write, outcome: Outcome, durationMs: number) {
  const { tx, snapshot, secrets } = locked;
  const write = await getWrite(tx, snapshot, id);
  const status = outcome.status === "succeeded" ? "sent" : outcome.status;
  // The lease may have run out meanwhile. A late answer still settles an unknown write, unless a person has done so.
  if (write.attempt !== attempt || !canMove(write.status, status)) return;

  if (outcome.status === "succeeded") {
    const { output, headers, file, content, notes, redacted, rowCount } = outcome;
    const changes = { sealedResult: sealResult(secrets, write, { output, headers, file, content, notes, redacted }) };
    await moveWrite(locked, write, status, { changes, attempt: { rowCount }, durationMs, detail: { rowCount } });
    await fillDependents(locked, write);
    return recordWriteAsEvidence(locked, write, outputForShapes(outcome));
  }
  const error = outcome.error.toJSON();
  await moveWrite(locked, write, status, {
    changes: { sealedResult: sealResult(secrets, write, { error }) },
    attempt: { error: withoutSystemData(error) },
    reason: error.message,
    durationMs,
    detail: { code: error.code, cause: error.data.cause },
  });
  await stopBatchIfSystemIsDown(locked, write, outcome);
}

/** Updates the operation's shape and the login's health, and looks for a built-in's write whose outcome is unknown. */
async function followUp(
  services: WriteServices,
  { resolved, target }: Opened,
  write: Write,
  asSent: Operation | undefined,
  outcome: Outcome,
) {
  const { store, watch, jobs } = services;
  // A proof or a preview that was sent has just changed its operation.
  const operation = isEvidence(write) ? await findOperation(store.db, write.connectionId, write.operationName) : asSent;
  // A break keeps its input so that a probe can try it again. A write is never probed, so its input is left out.
  if (operation) await watch.observe({ ...write, rules: rulesFor(write.caller), input: {}, operation, outcome });
  // If the token was rejected, the write stays failed. But if a new token can be had, the connection needs no sign-in.
  const renewal = renewIfRejected(services, resolved, target, outcome);
  await (renewal?.catch(asFailure) ?? recordHealth(store, resolved, outcome));
  if (outcome.status !== "unknown" || !connectorOf(resolved.connection).guards) return;
  await reconcile(services, write.orgId, write.id).catch(asFailure);
  await jobs.book(store.db, RECONCILE_JOB, secondsFromNow(SECOND_LOOK_SECONDS));
}
