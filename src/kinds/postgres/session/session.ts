// A session goes back to its pool only after ROLLBACK and DISCARD ALL have succeeded, and is closed otherwise. So no
// lock, setting, cursor, prepared statement or temporary table outlives the call that created it.

import { DatabaseError } from "pg";
import type { z } from "zod";
import { secondsFromNow } from "../../../platform/limits.ts";
import type { Target } from "../../target.ts";
import type { SqlType } from "../sql-type.ts";
import { exchange, type Step, type StepResult } from "./exchange.ts";
import { connectFailure, statementFailure } from "./failures.ts";
import { takeClient } from "./pools.ts";

/** Extra time so that the server's own timeout fires first, which ends the statement but keeps the session usable. */
const GRACE_MS = 2000;

const RESET: Step[] = [{ sql: "ROLLBACK" }, { sql: "DISCARD ALL" }];

/** The planner overestimates the cost of catalog queries, and can spend longer compiling one than running it. */
const NO_JIT: Step = { sql: "SELECT pg_catalog.set_config('jit', 'off', true)" };

// The database's time zone is left alone, because it decides current_date and what now() stores in a timestamp.
const SETTINGS = `SELECT pg_catalog.set_config(name, value, true) FROM (VALUES
  ('statement_timeout', $1), ('idle_in_transaction_session_timeout', $2), ('DateStyle', 'ISO'),
  ('IntervalStyle', 'iso_8601'), ('extra_float_digits', '3'), ('bytea_output', 'hex'),
  ('standard_conforming_strings', 'on')) AS settings (name, value)`;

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
export async function withSession<Result>(target: Target, work: (session: Session) => Promise<Result>) {
  const { upstreamSeconds, responseMb, descriptionMb } = target.limits;
  const deadline = secondsFromNow(upstreamSeconds);
  const { client, types } = await takeClient(target).catch((error) => Promise.reject(connectFailure(error, target)));
  let clean = true;

  const send = (steps: Step[], limitMb = responseMb) => exchange(client, steps, deadline + GRACE_MS, limitMb);
  async function reset() {
    clean = await send(RESET).then(
      () => true,
      () => false,
    );
  }
  async function inTransaction(effect: "read" | "write", steps: Step[]) {
    const remainingMs = Math.max(1, Math.round(deadline - Date.now()));
    const opening = [
      { sql: effect === "read" ? "BEGIN READ ONLY" : "BEGIN" },
      { sql: SETTINGS, values: [remainingMs, remainingMs + GRACE_MS] },
    ];
    clean = false;
    try {
      return (await send([...opening, ...steps])).slice(opening.length);
    } catch (error) {
      if (error instanceof DatabaseError) await reset();
      throw error;
    }
  }

  try {
    return await work({
      target,
      types,
      async rolledBack(effect, steps) {
        const answers = await inTransaction(effect, [...steps, ...RESET]);
        clean = true;
        return answers;
      },
      begin: (steps) => inTransaction("write", steps),
      commit: async () => void (await send([{ sql: "COMMIT" }])),
      async lookUp(row, sql, ...values) {
        const query = { sql: `SELECT to_json(found) FROM (${sql}) found`, values };
        const [, answer] = await send([NO_JIT, query], descriptionMb);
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
