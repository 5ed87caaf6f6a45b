import { CountersignError } from "../../platform/errors.ts";
import { compileRowQuery } from "../../platform/store/compiled.ts";
import { type PageRequest, toPage } from "../../platform/store/page.ts";
import type { Db } from "../../platform/store/store.ts";
import { type Status, WAITING, type Write } from "../write.ts";
import { readRow } from "./rows.ts";

/** The writes that someone may see: an organization's, or only one caller's. */
export interface WriteScope {
  orgId: string;
  callerKey?: string | undefined;
}

function inScope(db: Db, { orgId, callerKey }: WriteScope) {
  const query = db.selectFrom("writes").where("orgId", "=", orgId);
  return callerKey ? query.where("callerKey", "=", callerKey) : query;
}

export async function findWrite(db: Db, { orgId, callerKey }: WriteScope, id: string): Promise<Write | undefined> {
  const write = await readRow(db, id);
  return write?.orgId === orgId && (!callerKey || write.callerKey === callerKey) ? write : undefined;
}

export const noSuchWrite = (id: string) =>
  new CountersignError("not_found", `There is no write ${id} that you may see. Check the id.`);

export async function getWrite(db: Db, scope: WriteScope, id: string): Promise<Write> {
  const write = await findWrite(db, scope, id);
  if (!write) throw noSuchWrite(id);
  return write;
}

export const findWriteByKey = (db: Db, connectionId: string, operationId: string): Promise<Write | undefined> =>
  db
    .selectFrom("writes")
    .selectAll()
    .where("connectionId", "=", connectionId)
    .where("operationId", "=", operationId)
    .executeTakeFirst();

interface WriteFilter {
  status?: Status | undefined;
  runId?: string | undefined;
  batchId?: string | undefined;
}

export async function pageWrites(
  db: Db,
  scope: WriteScope,
  { limit, cursor, status, runId, batchId }: PageRequest<number> & WriteFilter,
) {
  let query = inScope(db, scope).selectAll();
  if (status) query = query.where("status", "=", status);
  // With a plain condition, SQLite would go through all the organization's writes, because that needs no sorting.
  if (runId) query = query.where("seq", "in", db.selectFrom("writes").select("seq").where("runId", "=", runId));
  if (batchId) {
    const current = db.selectFrom("writes").select("id").where("batchId", "=", batchId);
    const former = db.selectFrom("batchSetbacks").select("writeId as id").where("batchId", "=", batchId);
    query = query.where("id", "in", current.union(former));
  }
  if (cursor !== undefined) query = query.where("seq", "<", cursor);
  const rows: Write[] = await query
    .orderBy("seq", "desc")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, ({ seq }) => seq);
}

export async function countWrites(db: Db, scope: WriteScope, statuses: Status[]): Promise<number> {
  const { count } = await inScope(db, scope)
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("status", "in", statuses)
    .executeTakeFirstOrThrow();
  return count;
}

const waitingOfCallers = (comparison: "=" | "like") =>
  compileRowQuery(
    (db, { orgId, callers }: { orgId: string; callers: string }) =>
      inScope(db, { orgId })
        .select((row) => row.fn.countAll<number>().as("count"))
        .where("status", "in", WAITING)
        .where("callerKey", comparison, callers),
    ({ orgId, callers }) => [orgId, ...WAITING, callers],
  );
const [waitingOfOne, waitingOfAlike] = [waitingOfCallers("="), waitingOfCallers("like")];

/** Counts an agent's waiting writes. For a person it counts all people's, since they share the holder `members`. */
export async function countWaitingOfHolder(db: Db, orgId: string, callerKey: string): Promise<number> {
  const counted = callerKey.startsWith("agent:")
    ? waitingOfOne(db, { orgId, callers: callerKey })
    : waitingOfAlike(db, { orgId, callers: "person:%" });
  return (await counted)?.count ?? 0;
}

/** A write's head is enough to recheck it and move it. It leaves out the request and the result, which may be long. */
export const HEAD_COLUMNS = [
  "seq",
  "id",
  "orgId",
  "connectionId",
  "operationName",
  "status",
  "class",
  "money",
  "decision",
  "caller",
  "target",
  "runId",
  "operationId",
  "batchId",
  "turnAt",
  "deadline",
  "digest",
  "requestDigest",
  "valuesDigest",
  "about",
  "attempts",
  "referenceState",
  "hasDependents",
  "awaitedPolicy",
] as const;
export type WriteHead = Pick<Write, (typeof HEAD_COLUMNS)[number]>;

export const findHead = compileRowQuery(
  (db, { orgId, id }: Pick<Write, "orgId" | "id">) => inScope(db, { orgId }).select(HEAD_COLUMNS).where("id", "=", id),
  ({ orgId, id }) => [orgId, id],
);

/** The place of each of these writes in the order of calls. */
export async function findPositions(db: Db, orgId: string, ids: string[]): Promise<Map<string, number>> {
  const found = await db.selectFrom("writes").select(["id", "orgId", "seq"]).where("id", "in", ids).execute();
  return new Map(found.filter((write) => write.orgId === orgId).map(({ id, seq }) => [id, seq]));
}

export const findHeads = (db: Db, orgId: string, ids: string[]): Promise<WriteHead[]> =>
  inScope(db, { orgId }).select(HEAD_COLUMNS).where("id", "in", ids).execute();

export const waitingWrites = (db: Db, orgId: string): Promise<WriteHead[]> =>
  inScope(db, { orgId }).select(HEAD_COLUMNS).where("status", "in", WAITING).orderBy("seq").execute();

/** Gives only what the sweep needs to choose among the due writes, since a whole queued batch is due. */
export const dueWrites = (db: Db) =>
  db
    .selectFrom("writes")
    .select(["seq", "id", "orgId", "status", "deadline", "connectionId", "runId", "batchId"])
    .where("deadline", "<=", Date.now())
    .orderBy("deadline")
    .orderBy("seq")
    .execute();

export async function countApprovedByPolicy(db: Db, orgId: string, since: number): Promise<number> {
  const { count } = await inScope(db, { orgId })
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("policyAt", ">", since)
    .executeTakeFirstOrThrow();
  return count;
}

export const unknownSince = (db: Db, since: number) =>
  db
    .selectFrom("writes")
    .select(["orgId", "id"])
    // This condition excludes nothing, but lets the database use the index on organization and status.
    .where("orgId", "in", db.selectFrom("organizations").select("id"))
    .where("status", "=", "unknown")
    .where("updatedAt", ">", since)
    .execute();
