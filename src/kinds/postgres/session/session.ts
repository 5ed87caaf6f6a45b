// A session goes back to its pool only after ROLLBACK and DISCARD ALL have succeeded, and is closed otherwise. So no
// lock, setting, cursor, prepared statement or temporary table outlives the call that created it.
//
// A pooler in transaction mode lends the server's session to another client as soon as a round trip ends outside a
// transaction. So a transaction always ends in the same round trip as the reset, and each one makes its own settings.

import { DatabaseError, type PoolClient } from "pg";
import type { z } from "zod";
import { secondsFromNow } from "../../../platform/limits.ts";
import { isPooled } from "../../../platform/store/pooler.ts";
import type { Target } from "../../target.ts";
import type { SqlType } from "../sql-type.ts";
import { type Bounds, exchange, type Step, type StepResult } from "./exchange.ts";
import { connectFailure, statementFailure } from "./failures.ts";
import { takeClient } from "./pools.ts";

/** Extra time so that the server's own timeout fires first, which ends the statement but keeps the session usable. */
const GRACE_MS = 2000;

const DISCARD: Step = { sql: "DISCARD ALL" };
const RESET: Step[] = [{ sql: "ROLLBACK" }, DISCARD];

/** The planner overestimates the cost of catalog queries, and can spend longer compiling one than running it. */
const NO_JIT: Step = { sql: "SELECT pg_catalog.set_config('jit', 'off', true)" };

// The database's time zone is left alone, because it decides current_date and what now() stores in a timestamp.
// The driver asks for UTF-8 at login, but behind a pooler DISCARD ALL brings back the database's own encoding.
const SETTINGS = `SELECT pg_catalog.set_config(name, value, true) FROM (VALUES
  ('statement_timeout', $1), ('idle_in_transaction_session_timeout', $2), ('DateStyle', 'ISO'),
  ('IntervalStyle', 'iso_8601'), ('extra_float_digits', '3'), ('bytea_output', 'hex'),
  ('standard_conforming_strings', 'on'), ('client_encoding', 'UTF8'), ('application_name', 'countersign'))
  AS settings (name, value)`;

/** Whether each client's sessions are shared with other programs through a pooler. */
const sharing = new WeakMap<PoolClient, boolean>();

export interface Session {
  target: Target;
  /** A cache of the types seen in this database's results, by oid. */
  types: Map<number, SqlType>;
  /** Runs steps in a transaction that is rolled back in the same round trip. */
  rolledBack(effect: "read" | "write", steps: Step[]): Promise<StepResult[]>;
  /** Runs steps in a transaction that stays open for `commit`. */
  begin(steps: Step[]): Promise<StepResult[]>;
  commit(): Promise<void>;
  /** Runs one of our own queries on the system catalog, and parses each row. */
  lookUp<Row extends z.ZodType>(row: Row, sql: string, ...values: unknown[]): Promise<z.infer<Row>[]>;
}

/** Runs `work` with a pooled session. Throws only CountersignError, although `work` itself sees the driver's errors. */
export async function withSession<Result>(
  target: Target,
  work: (session: Session) => Promise<Result>,
  onSize?: Bounds["onSize"],
) {
  const { upstreamSeconds, responseMb, descriptionMb } = target.limits;
  const deadline = secondsFromNow(upstreamSeconds);
  const { client, types } = await takeClient(target).catch((error) => Promise.reject(connectFailure(error, target)));
  let clean = true;

  const send = (steps: Step[], limitMb = responseMb) =>
    exchange(client, steps, { deadline: deadline + GRACE_MS, limitMb, onSize });
  async function reset() {
    clean = await send(RESET).then(
      () => true,
      () => false,
    );
  }
  function opening(...begin: Step[]): Step[] {
    const remainingMs = Math.max(1, Math.round(deadline - Date.now()));
    // Another client of a pooler may have left a search path or a temporary table, which would redirect a statement.
    const discard = sharing.get(client) ? [DISCARD] : [];
    return [...discard, ...begin, { sql: SETTINGS, values: [remainingMs, remainingMs + GRACE_MS] }];
  }
  async function inTransaction(effect: "read" | "write", steps: Step[]) {
    await target.permit?.confirm();
    const first = opening({ sql: effect === "read" ? "BEGIN READ ONLY" : "BEGIN" });
    clean = false;
    try {
      return (await send([...first, ...steps])).slice(first.length);
    } catch (error) {
      if (error instanceof DatabaseError) await reset();
      throw error;
    }
  }

  try {
    if (!sharing.has(client)) {
      const [answer] = await send([{ sql: "SELECT pg_catalog.pg_backend_pid()" }]);
      sharing.set(client, isPooled(client, answer?.rows[0]?.[0]));
    }
    return await work({
      target,
      types,
      async rolledBack(effect, steps) {
        const answers = await inTransaction(effect, [...steps, ...RESET]);
        clean = true;
        return answers;
      },
      begin: (steps) => inTransaction("write", steps),
      // The chained transaction is empty. It keeps the session from a pooler's other clients until it has been reset.
      commit: async () => void (await send([{ sql: "COMMIT AND CHAIN" }])),
      async lookUp(row, sql, ...values) {
        const query = { sql: `SELECT to_json(found) FROM (${sql}) found`, values };
        const answer = (await send([...(clean ? opening() : []), NO_JIT, query], descriptionMb)).at(-1);
        return (answer?.rows ?? []).map(([json]) => row.parse(JSON.parse(json ?? "")));
      },
    });
  } catch (error) {
    clean = false;
    throw statementFailure(error, target);
  } finally {
    if (!clean) await reset();
    client.release(!clean);
  }
}
