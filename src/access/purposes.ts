// What each purpose skips. No other code tests a caller's purpose.

import type { Caller, Purpose } from "./caller.ts";

export interface PurposeRules {
  /** The caller must hold a grant. Otherwise the caller must be an Admin, or Countersign itself. */
  needsGrant: boolean;
  /** The operation must be enabled already. */
  needsEnabled: boolean;
  /** A function that has no live version may be called. */
  callsDrafts: boolean;
  /** `hold` for approval, only `prepare` the request, or `refuse`. */
  onWrite: "hold" | "prepare" | "refuse";
  /** A built-in's money write must carry an idempotency key. */
  moneyNeedsKey: boolean;
  /** Real work, as opposed to a trial: the policy may approve its writes, and a verdict of "unusable" stops it. */
  isRealWork: boolean;
  /** What a success does to the operation. */
  onSuccess: "enable" | "mark_tested" | "nothing";
  /** Its answers count towards the 20 that establish a field. */
  establishesFields: boolean;
}

const CALL: PurposeRules = {
  needsGrant: true,
  needsEnabled: true,
  callsDrafts: false,
  onWrite: "hold",
  moneyNeedsKey: true,
  isRealWork: true,
  onSuccess: "nothing",
  establishesFields: true,
};

const TRIAL: PurposeRules = { ...CALL, needsGrant: false, isRealWork: false };

const RULES: Record<Purpose, PurposeRules> = {
  /** An agent or a member at work. */
  call: CALL,
  /** An Admin tries an enabled operation by hand. */
  preview: { ...TRIAL, moneyNeedsKey: false, onSuccess: "mark_tested" },
  /** An Admin makes the real call that enables an operation. */
  proof: { ...TRIAL, needsEnabled: false, onSuccess: "enable" },
  /** A test run of a function, script or agent. */
  test: { ...TRIAL, callsDrafts: true, onWrite: "prepare", onSuccess: "mark_tested" },
  /** Countersign's scheduled read, to notice that a system has changed. */
  probe: { ...TRIAL, onWrite: "refuse", establishesFields: false },
};

export const rulesFor = ({ purpose }: Pick<Caller, "purpose">): PurposeRules => RULES[purpose];
