export { answersAfter, answersFor } from "./answers.ts";
export { type Allowed, authorize, checkPlannedInput, type Decision, type NewCall } from "./authorize.ts";
export { type Caller, holderOf, type Purpose, purposeSchema, snapshotFor, type TriedAgent } from "./caller.ts";
export {
  archivedError,
  notEnabledError,
  whyAccountIsUnconfirmed,
  whyConnectionIsBlocked,
  whyReadOnly,
} from "./enabled.ts";
export {
  findOffers,
  holdingsOf,
  notOfferedError,
  type Offer,
  tokenEndedError,
  whyAccessEnded,
  whyCallerIsBarred,
} from "./offered.ts";
export { filesOf, type Prepared } from "./prepare.ts";
export { rulesFor } from "./purposes.ts";
export {
  fillIn,
  findValue,
  placeOf,
  type ReferenceState,
  type ReferenceValue,
  WAIT_INSTEAD,
  type WriteReference,
  withValues,
} from "./references.ts";
export type { RouteNote } from "./route-rule.ts";
export { type Source, termsHeld, whySourceIsLost } from "./sources.ts";
export { chooseOffer } from "./terms.ts";
export { whyTokenMayNotTry } from "./tokens.ts";
