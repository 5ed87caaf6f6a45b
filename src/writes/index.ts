export { stepNumberOf, stepsOf, waitingPlans } from "./chains/plan.ts";
export { type ChangeWork, changeConfig } from "./change.ts";
export { batchSchema, getBatch, listBatches } from "./decide/batch.ts";
export { decideWrites, type SeenWrite } from "./decide/decide.ts";
export { stopSending } from "./decide/stop.ts";
export { getFileOfWrite } from "./files.ts";
export {
  countWaitingRuns,
  countWritesOfRuns,
  listUndecidedOfRun,
  listWaitsOfRuns,
  waitForOutcome,
  waitForOutcomes,
} from "./follow.ts";
export { runGuard } from "./guard.ts";
export { findRepeatedWrite, holdWrite, type WriteCall } from "./hold.ts";
export {
  approvalSchema,
  approverByClass,
  involvesPolicy,
  policyForSchema,
  policyInForce,
  whoWouldApprove,
} from "./policy.ts";
export { type Receipt, receiptOf, receiptSchema } from "./receipt.ts";
export { cancellationReason, cancelWritesThatLostAccess, recheckWaitingWrites } from "./recheck.ts";
export { proofsOf } from "./repeats/same-record.ts";
export { requeueWrite } from "./requeue.ts";
export { setWriteRetention } from "./retention.ts";
export { reconcile, reconcileJob } from "./send/reconcile.ts";
export { pathsIn } from "./sentence.ts";
export { underLock, type WriteServices } from "./services.ts";
export { changePolicy, POLICY_PRESET, removePolicy } from "./set-policy.ts";
export { settleWrite } from "./settle.ts";
export { inSharedCommit } from "./shared-commit.ts";
export { abridgeFiles } from "./store/abridge.ts";
export { loadContents } from "./store/contents.ts";
export { encryptClearContents, hasClearContents } from "./store/encrypt-old.ts";
export { eraseJob, erasureDaysSchema } from "./store/erasure.ts";
export {
  countWrites,
  findWrite,
  getWrite,
  noSuchWrite,
  pageWrites,
  type WriteScope,
  waitingWrites,
} from "./store/queries.ts";
export { markUnfinishedUnknown } from "./store/restore.ts";
export { recoverAfterStop, sweepJob } from "./sweep.ts";
export {
  planUrl,
  viewOfWrite,
  viewsOfWrites,
  writeSchema,
  writesVisibleTo,
} from "./view.ts";
export {
  addWaits,
  deleteWaits,
  endWaitsIfOver,
  listDueRuns,
  listWaitedWrites,
  organizationsWithWaits,
  RESUME_JOB,
} from "./waits.ts";
export {
  errorSchema,
  hasEnded,
  type PersonDecision,
  statusSchema,
} from "./write.ts";
