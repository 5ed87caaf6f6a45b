// Nothing is paid twice by accident. A money write that is identical to one that was sent, or may have been, is sent only
// if a person confirms the repeat. This is checked at approval, and again at sending.
import { sql } from "kysely";
import { CountersignError } from "../../platform/errors.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import { compileRowQuery } from "../../platform/store/compiled.ts";
import type { Db } from "../../platform/store/store.ts";
import type { WriteHead } from "../store/queries.ts";
import type { PersonDecision, Status } from "../write.ts";

const MAX_LISTED = 5;

/** The statuses of a write that has had its effect, or may have. */
const DISPATCHED: Status[] = ["sending", "sent", "unknown"];

type Digests = Pick<WriteHead, "id" | "connectionId" | "requestDigest" | "valuesDigest">;

/** A duplicate has the same request, or the same input values. The second catches keys in another order. */
function duplicatesOf(db: Db, { id, connectionId, requestDigest, valuesDigest }: Digests, statuses: Status[]) {
  return db
    .selectFrom("writes")
    .where((row) =>
      // Each side names all the columns of its index.
      row.or(
        [{ requestDigest }, { valuesDigest }].map((digest) =>
          row.and({ connectionId, ...digest }).and("status", "in", statuses),
        ),
      ),
    )
    .where("id", "!=", id);
}

const recentDuplicatesOf = (db: Db, limits: Limits, write: Digests, statuses: Status[]) =>
  duplicatesOf(db, write, statuses).where((row) =>
    row("status", "!=", "sent").or("updatedAt", ">", secondsFromNow(-limits.duplicateSeconds)),
  );

/** Identical writes that are waiting, under way, unknown or recently sent. Pending ones come last. */
export const listDuplicates = (db: Db, limits: Limits, write: Digests) =>
  recentDuplicatesOf(db, limits, write, ["pending", "approved", ...DISPATCHED])
    .select(["id as writeId", "status"])
    .orderBy((row) => row("status", "=", "pending"))
    .orderBy("updatedAt", "desc")
    .limit(MAX_LISTED)
    .execute();

type Duplicate = Awaited<ReturnType<typeof listDuplicates>>[number];

/** The duplicates that make a money write a repeat. */
export const repeatedAmong = (duplicates: Duplicate[]) => duplicates.filter(({ status }) => status !== "pending");

const STATUS_IN_WORDS: Partial<Record<Status, string>> = {
  approved: "is already approved",
  sending: "is being sent",
  sent: "was already sent",
  unknown: "may already have taken effect",
};

export function repeatRequired(repeated: Duplicate[]): CountersignError {
  const [{ writeId, status } = {}] = repeated;
  const message = `This is money, and the identical write ${writeId} ${status && STATUS_IN_WORDS[status]}. If both are meant, approve this one by itself, as a repeat: tick "Repeat it" on its page, or send repeat: true.`;
  return new CountersignError("repeat_required", message, { identicalTo: repeated });
}

/** Of two identical money writes, the second must have been approved as a repeat. Finds a duplicate for which that fails. */
export async function findUnconfirmedRepeat(db: Db, limits: Limits, write: WriteHead): Promise<Duplicate | undefined> {
  const asRepeat = (decision: WriteHead["decision"]): decision is PersonDecision =>
    decision?.by === "person" && decision.repeat === true;
  const confirms = (later: WriteHead["decision"], earlier: WriteHead["decision"]) =>
    asRepeat(later) && later.at >= (earlier?.at ?? "");
  const dispatched = await recentDuplicatesOf(db, limits, write, DISPATCHED)
    .select(["id as writeId", "status", "decision"])
    .execute();
  return dispatched.find(({ decision }) => !confirms(write.decision, decision) && !confirms(decision, write.decision));
}

const BARS_POLICY: Status[] = ["refused", "revoked", "unknown"];

/** SQLite compiles a statement again each time that its limit is bound, so this limit is written out. */
const duplicateThatBarsPolicy = compileRowQuery(
  (db, write: Digests) => duplicatesOf(db, write, BARS_POLICY).select("id").limit(sql.lit(1)),
  ({ id, connectionId, requestDigest, valuesDigest }) => [
    ...[requestDigest, valuesDigest].flatMap((digest) => [connectionId, digest, ...BARS_POLICY]),
    id,
  ],
);

/** Whether a person has refused or revoked an identical write, or one may have been sent already. No policy then approves. */
export const hasRefusedOrUnknownDuplicate = async (db: Db, write: Digests): Promise<boolean> =>
  (await duplicateThatBarsPolicy(db, write)) !== undefined;
