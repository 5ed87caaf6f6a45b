import { CountersignError } from "../platform/errors.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import type { Db } from "../platform/store/store.ts";
import type { Status, Write } from "./write.ts";

const WAITING: Status[] = ["pending", "approved"];

/** The writes that someone may see: an organization's, or only one caller's. */
export interface WriteScope {
  orgId: string;
  callerKey?: string | undefined;
}

function inScope(db: Db, { orgId, callerKey }: WriteScope) {
  const query = db.selectFrom("writes").where("orgId", "=", orgId);
  return callerKey ? query.where("callerKey", "=", callerKey) : query;
}

export const findWrite = (db: Db, scope: WriteScope, id: string): Promise<Write | undefined> =>
  inScope(db, scope).selectAll().where("id", "=", id).executeTakeFirst();

export const noSuchWrite = (id: string) =>
  new CountersignError("not_found", `There is no write ${id} that you may see. Check the id.`);

export async function getWrite(db: Db, scope: WriteScope, id: string): Promise<Write> {
  const write = await findWrite(db, scope, id);
  if (!write) throw noSuchWrite(id);
  return write;
}

export const findByOperationId = (db: Db, connectionId: string, operationId: string): Promise<Write | undefined> =>
  db
    .selectFrom("writes")
    .selectAll()
    .where("connectionId", "=", connectionId)
    .where("operationId", "=", operationId)
    .executeTakeFirst();

export async function pageWrites(
  db: Db,
  scope: WriteScope,
  { limit, cursor, status, runId }: PageRequest<number> & { status?: Status | undefined; runId?: string | undefined },
) {
  let query = inScope(db, scope).selectAll();
  if (status) query = query.where("status", "=", status);
  if (runId) query = query.where("runId", "=", runId);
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

/** Every person's writes count against the one holder that they share. */
export async function countWaitingOfHolder(db: Db, orgId: string, callerKey: string): Promise<number> {
  const query = inScope(db, { orgId }).where("status", "in", WAITING);
  const { count } = await (callerKey.startsWith("agent:")
    ? query.where("callerKey", "=", callerKey)
    : query.where("callerKey", "like", "person:%")
  )
    .select((row) => row.fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  return count;
}

/** Enough of a write to ask the gate about it and move it, without a request that may be megabytes long. */
const HEAD = [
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
  "batchId",
  "deadline",
] as const;
export type WriteHead = Pick<Write, (typeof HEAD)[number]>;

export const waitingWrites = (db: Db, orgId: string): Promise<WriteHead[]> =>
  inScope(db, { orgId }).select(HEAD).where("status", "in", WAITING).orderBy("seq").execute();

export const dueWrites = (db: Db): Promise<WriteHead[]> =>
  db.selectFrom("writes").select(HEAD).where("deadline", "<=", Date.now()).orderBy("deadline").orderBy("seq").execute();

/** The writes that were approved together with this one for its connection, and have not ended. */
export const unfinishedBatchMates = (db: Db, { id, batchId, connectionId }: WriteHead): Promise<WriteHead[]> =>
  db
    .selectFrom("writes")
    .select(HEAD)
    .where("batchId", "=", batchId)
    .where("connectionId", "=", connectionId)
    .where("status", "in", ["approved", "sending"])
    .where("id", "!=", id)
    .execute();

const MAX_IDENTICAL = 5;

/** Other writes with the very same request that are waiting, under way or of unknown outcome. */
export const identicalWrites = (db: Db, { id, connectionId, requestDigest }: Write) =>
  db
    .selectFrom("writes")
    .select(["id as writeId", "status"])
    .where("connectionId", "=", connectionId)
    .where("requestDigest", "=", requestDigest)
    .where("status", "in", [...WAITING, "sending", "unknown"])
    .where("id", "!=", id)
    .limit(MAX_IDENTICAL)
    .execute();

/**
 * Whether a person has said no to this very request before, or it may have been sent already. The same input counts too,
 * since with its keys in another order it makes other bytes.
 */
export const hasDoubtfulTwin = async (db: Db, write: Write): Promise<boolean> =>
  (await inScope(db, { orgId: write.orgId })
    .select("id")
    .where("status", "in", ["refused", "revoked", "unknown"])
    .where("connectionId", "=", write.connectionId)
    .where((row) => row.or({ requestDigest: write.requestDigest, inputDigest: write.inputDigest }))
    .limit(1)
    .executeTakeFirst()) !== undefined;

export async function countApprovedByPolicy(db: Db, orgId: string, since: number): Promise<number> {
  const { count } = await inScope(db, { orgId })
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("policyAt", ">", since)
    .executeTakeFirstOrThrow();
  return count;
}

/** Whether a built-in's write about the same thing is being sent. */
export async function isBeingWritten(db: Db, orgId: string, about: string): Promise<boolean> {
  const sending = await inScope(db, { orgId })
    .select("request")
    .where("status", "=", "sending")
    .where("deadline", ">", Date.now())
    .execute();
  return sending.some(({ request }) => "plan" in request && request.plan.about === about);
}

/** A write about the same thing that has become unknown since then, or will, because its lease has run out. */
export async function inDoubtSince(db: Db, orgId: string, about: string, since: number): Promise<string | undefined> {
  const doubted = await inScope(db, { orgId })
    .select(["id", "request"])
    .where("status", "in", ["sending", "unknown"])
    .where((row) => row("status", "=", "sending").or("updatedAt", ">=", since))
    .execute();
  return doubted.find(({ request }) => "plan" in request && request.plan.about === about)?.id;
}

/** Whether another write about the same thing may have acted since this one became unknown, or with it, in a restore. */
export async function isOvertaken(db: Db, { id, orgId, request, updatedAt }: Write): Promise<boolean> {
  const about = "plan" in request && request.plan.about;
  if (!about) return false;
  const later = await inScope(db, { orgId })
    .select("request")
    .where("id", "!=", id)
    .where("status", "in", ["sending", "sent", "unknown"])
    .where("updatedAt", ">=", updatedAt)
    .execute();
  return later.some((other) => "plan" in other.request && other.request.plan.about === about);
}

export const unknownSince = (db: Db, since: number) =>
  db
    .selectFrom("writes")
    .select(["orgId", "id"])
    // It excludes nothing, but lets the index on organization and status serve.
    .where("orgId", "in", db.selectFrom("organizations").select("id"))
    .where("status", "=", "unknown")
    .where("updatedAt", ">", since)
    .execute();
