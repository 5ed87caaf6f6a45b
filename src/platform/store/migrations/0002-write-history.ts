// Gives each write its attempts, the record that it is about, and a digest of its values. Until now only the log held a
// write's earlier attempts, so they are rebuilt from there.
import { sql } from "kysely";
import { digestOfValues, type JsonObject } from "../../json.ts";
import { scan } from "../scan.ts";
import type { Db } from "../store.ts";
import type { Conversion, Migration } from "./migration.ts";

const TEXTS = ["id", "operation_name", "status", "status_reason"];
const JSONS = ["caller", "input", "request", "target", "decision", "settlement"];
const COLUMNS = [
  ...TEXTS.map((name) => ({ name, type: "text", isKey: false })),
  ...JSONS.map((name) => ({ name, type: "json_text", isKey: false })),
  ...["attempt", "updated_at"].map((name) => ({ name, type: "integer", isKey: false })),
];
const ATTEMPTED = ["sending", "sent", "failed", "unknown"];

const parsed = (text: unknown) => JSON.parse(String(text));
const timeOf = (milliseconds: unknown) => new Date(Number(milliseconds)).toISOString();

async function attemptsInLog(tx: Db, writeId: unknown): Promise<JsonObject[]> {
  const { rows } = await sql<JsonObject>`
    select outcome, at, cast(actor as text) as actor, cast(detail as text) as detail
    from log where write_id = ${writeId} and kind = 'write' order by id`.execute(tx);
  const attempts: JsonObject[] = [];
  let decision: JsonObject | undefined;
  let previous = "pending";
  for (const row of rows) {
    const [status, at, actor, detail] = [String(row.outcome), timeOf(row.at), parsed(row.actor), parsed(row.detail)];
    const person = { by: "person", userId: actor.userId, name: actor.name, at, reason: detail.reason };
    const policy = { by: "policy", name: detail.policy, version: detail.policyVersion, at };
    if (status === "approved") decision = { ...(detail.policy ? policy : person), verdict: "approved" };
    if (status === "sending") attempts.push({ decision, startedAt: at });
    // A restore makes a write unknown that the store never saw being sent.
    if (status === "unknown" && previous !== "sending") attempts.push({});

    const last = attempts.at(-1) ?? {};
    if (detail.settled) last.settlement = { ...person, outcome: status };
    else if (detail.from === "failed") last.requeuedBy = person;
    else if (ATTEMPTED.includes(status)) {
      const error = detail.code && { code: detail.code, message: detail.reason, data: { cause: detail.cause } };
      Object.assign(
        last,
        { status, reason: detail.reason },
        status !== "sending" && { endedAt: at },
        error && { error },
      );
    }
    previous = status;
  }
  return attempts.map((attempt, index) => ({ number: index + 1, ...attempt }));
}

/** For a write whose entries the log's retention has removed. */
function attemptInRow(row: JsonObject): JsonObject {
  const [decision, settlement] = [parsed(row.decision) ?? undefined, parsed(row.settlement)];
  if (settlement) return { number: 1, decision, status: "unknown", settlement: { ...settlement, outcome: row.status } };
  const endedAt = row.status === "sending" ? undefined : timeOf(row.updated_at);
  return { number: 1, decision, status: row.status, endedAt, reason: row.status_reason ?? undefined };
}

async function convertWrites({ tx, engine }: Conversion): Promise<void> {
  for await (const row of scan(tx, engine, "writes", COLUMNS)) {
    const isAttempted = ATTEMPTED.includes(String(row.status));
    const attempts = isAttempted || row.attempt !== 0 ? await attemptsInLog(tx, row.id) : [];
    if (isAttempted && attempts.length === 0) attempts.push(attemptInRow(row));
    const { endpointId, operationRowId } = parsed(row.target);
    const proof = parsed(row.caller).purpose === "proof" ? `proof of ${operationRowId}` : null;
    await sql`update writes set
      attempts = ${JSON.stringify(attempts)},
      about = ${parsed(row.request).plan?.about ?? proof},
      values_digest = ${digestOfValues([row.operation_name, endpointId, parsed(row.input)])}
      where id = ${row.id}`.execute(tx);
  }
}

export const writeHistory: Migration = ({ json }) => [
  `alter table writes add column attempts ${json} not null default '[]'`,
  "alter table writes add column about text",
  "alter table writes add column values_digest text not null default ''",
  convertWrites,
  "create index writes_by_values on writes (connection_id, values_digest, status)",
  "create index writes_by_about on writes (org_id, about, status) where about is not null",
  "drop index writes_by_run",
  "create index writes_by_run on writes (run_id, status, seq) where run_id is not null",
  "drop index writes_by_batch",
  "create index writes_by_batch on writes (batch_id, status, connection_id, seq)",
  `create table run_repeats (
    run_id text not null, write_id text not null, after_seq bigint not null, primary key (run_id, write_id))`,
  "create index run_repeats_by_write on run_repeats (write_id)",
];
