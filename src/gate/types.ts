import type { Caller, NewCall, Prepared, WriteReference } from "../access/index.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Success } from "../kinds/target.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import type { BudgetAccount } from "../platform/budget.ts";
import type { CountersignError, Refusal } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Finding } from "../shapes/breaks.ts";
import type { Receipt } from "../writes/index.ts";

export interface Call {
  orgId: string;
  caller: Caller;
  /** Such as `finance.getInvoice`. */
  reference: string;
  input: JsonObject;
  /** The places in `input` that an earlier write of the run fills. */
  references?: WriteReference[] | undefined;
  runId?: string;
  /** Takes the call's log entry in place of `services.log`. A run passes its own, which commits several entries together. */
  log?: AppendEntry;
  /**
   * The caller's account in the node's budget. A large answer is charged to it, and stays charged until the caller gives
   * the bytes back. Without an account, the answer is charged only until the call returns.
   */
  budgetAccount?: BudgetAccount | undefined;
  /** Why no policy may approve this write, such as that an earlier write of its run was refused. */
  whyNoPolicy?: string | undefined;
  /** The id that a write gets. A resumed run derives it from the call, so making the call again finds the same write. */
  writeId?: string | undefined;
  /** The organization's revision, if the entrance has just read it. That saves a query. */
  revision?: number | undefined;
  /** The version of the operation that a person was looking at. The call is refused if there is a newer one. */
  seenVersion?: number | undefined;
}

export type ReadResult = Omit<Success, "paging" | "shapedLike"> & {
  paging?: { headers: Record<string, string>; nextInput?: JsonObject };
  /** The established fields that this answer lacks, or has with another type. */
  breaks?: Finding[];
};

/** The answer to a write in a test run, where it is checked and prepared but neither held nor sent. */
export type PreparedWrite = { status: "prepared"; operation: string } & Pick<Prepared, "input" | "request" | "target">;

/** What the log records of how a call ended. */
export interface Ending {
  status: string;
  error?: CountersignError | undefined;
  detail?: JsonObject;
  writeId?: string;
}

export type CallOutcome =
  /** Countersign stopped the call. */
  | { status: "refused"; error: CountersignError }
  /** The read was tried, and did not work. */
  | { status: "failed"; error: CountersignError; detail: JsonObject }
  | { status: "succeeded"; result: ReadResult; detail: JsonObject; recordEvidence(): Promise<void> }
  /** The write is stored. Its receipt says whether it waits, or whether the policy has already had it sent. */
  | { status: "stored"; result: Receipt }
  /** The caller has made this write before, with the same idempotency key. */
  | { status: "repeated"; result: Receipt; detail: JsonObject; writeId: string }
  | { status: "prepared"; result: PreparedWrite };

/** A call, with what the gate has loaded for it. */
export interface CallContext {
  call: Call;
  snapshot: Snapshot;
  facts: NewCall;
  entryFor(ending: Ending): Entry;
  /** Asks the three questions anew, for a node that was paused before it could send. */
  authorizeAgain(): Promise<Refusal>;
}
