// What each purpose skips. Other code reads these rules, and only records the purpose itself.

import type { Caller, Purpose } from "./caller.ts";

export interface PurposeRules {
  /** The caller must hold a grant. Otherwise the caller must be an Admin, or Countersign itself. */
  needsGrant: boolean;
  /** The operation need not be enabled yet, and a success enables it. */
  isProof: boolean;
  /** A function that has no live version may be called. */
  callsDrafts: boolean;
  /** `hold` for approval, only `prepare` the request, or `refuse`. */
  onWrite: "hold" | "prepare" | "refuse";
  /** A built-in's money write must carry an idempotency key. */
  moneyNeedsKey: boolean;
  /** Real work, as opposed to a trial: the policy may approve its writes, and a contract break stops a function that needs the field. */
  isRealWork: boolean;
  /** A success marks the operation as tested. */
  marksTested: boolean;
  /** Its answers count towards establishing a field, after which a missing field is a contract break. */
  establishesFields: boolean;
}

const CALL: PurposeRules = {
  needsGrant: true,
  isProof: false,
  callsDrafts: false,
  onWrite: "hold",
  moneyNeedsKey: true,
  isRealWork: true,
  marksTested: false,
  establishesFields: true,
};

const TRIAL: PurposeRules = { ...CALL, needsGrant: false, isRealWork: false };

const RULES: Record<Purpose, PurposeRules> = {
  /** An agent or a member at work. */
  call: CALL,
  /** An Admin tries an enabled operation by hand. */
  preview: { ...TRIAL, moneyNeedsKey: false, marksTested: true },
  /** An Admin makes the real call that enables an operation. */
  proof: { ...TRIAL, isProof: true },
  /** A test run of a function, script or agent. */
  test: { ...TRIAL, callsDrafts: true, onWrite: "prepare", marksTested: true },
  /** Countersign's scheduled read, to notice that a system has changed. */
  probe: { ...TRIAL, onWrite: "refuse", establishesFields: false },
};

export const rulesFor = ({ purpose }: Pick<Caller, "purpose">): PurposeRules => RULES[purpose];

/** Whether the call must meet a holder's grants. A test that tries an agent must, although it is still an Admin's test. */
export const isBoundByGrants = (caller: Caller): boolean => rulesFor(caller).needsGrant || caller.tried !== undefined;
