// A firing is one occasion on which a trigger had something to start. The queued firings are the trigger's queue, and
// hold their input, encrypted, until they start. The others are its history.

import type { Generated } from "kysely";
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import { appendEntries } from "../log/entries.ts";
import type { ErrorCode } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { actorFor, type Locked, updateState } from "./state.ts";

export const causeSchema = z.enum(["schedule", "delivery", "item", "look", "run_now", "run_again"]);
export const outcomeSchema = z.enum([
  "queued",
  "started",
  // Its run failed or was cancelled, and a person queued its input again.
  "requeued",
  // Its run or a write failed, and a person said that it needs no more attention.
  "dismissed",
  // The agent could not start, so the queue or the poll waited for it.
  "held",
  // The agent could not start, so a schedule's time passed.
  "refused",
  // A cap made a schedule's time pass, or a delivery was a repeat.
  "skipped",
  // A look failed.
  "failed",
  // A signed delivery was not stored, and its sender was told so.
  "not_accepted",
  "unsigned",
  "ignored",
  // It was queued, and will never start.
  "dropped",
]);
export type Cause = z.infer<typeof causeSchema>;

export interface Firing {
  id: string;
  triggerId: string;
  at: number;
  cause: Cause;
  outcome: z.infer<typeof outcomeSchema>;
  code: ErrorCode | null;
  reason: string | null;
  /** How often the same setback happened in a row. */
  times: number;
  sealedInput: string | null;
  runId: string | null;
  startedAt: number | null;
  /** The time for which a schedule fired. */
  dueAt: number | null;
  /** The firing that this one runs again. */
  repeatsId: string | null;
  /** How many writes the earlier runs of the same input have made. */
  earlierWrites: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    triggerFirings: Omit<Firing, "earlierWrites"> & { seq: Generated<number>; earlierWrites: Generated<number> };
  }
}

/** Keeps one statement within the parameter limits of both stores. */
const ROWS_AT_ONCE = 500;

export const inChunks = <Item>(items: Item[]): Item[][] =>
  Array.from({ length: Math.ceil(items.length / ROWS_AT_ONCE) }, (_, index) =>
    items.slice(index * ROWS_AT_ONCE, (index + 1) * ROWS_AT_ONCE),
  );

export const newFiring = ({ state }: Locked, cause: Cause, outcome: Firing["outcome"]) => ({
  id: newId("fir"),
  triggerId: state.id,
  at: Date.now(),
  cause,
  outcome,
  times: 1,
});

export const queuedOf = (db: Db, triggerId: string) =>
  db.selectFrom("triggerFirings").where((row) => row.and({ triggerId, outcome: "queued" }));

export async function countQueued(db: Db, triggerId: string): Promise<number> {
  const { count } = await queuedOf(db, triggerId)
    .select(({ fn }) => fn.countAll().as("count"))
    .executeTakeFirstOrThrow();
  return Number(count);
}

export const dropQueued = (db: Db, reason: string) =>
  db
    .updateTable("triggerFirings")
    .set({ outcome: "dropped", reason, sealedInput: null, at: Date.now() })
    .where("outcome", "=", "queued");

/** Queues a firing for each input, and asks for the trigger to be attended to. */
export async function enqueue(
  locked: Locked,
  cause: Cause,
  inputs: JsonObject[],
  repeat?: Pick<Firing, "repeatsId" | "earlierWrites">,
): Promise<void> {
  const { services, tx, state } = locked;
  const rows = inputs.map((input) => {
    const firing = newFiring(locked, cause, "queued");
    return { ...firing, ...repeat, sealedInput: services.secrets.seal(input, firing.id) };
  });
  for (const chunk of inChunks(rows)) await tx.insertInto("triggerFirings").values(chunk).execute();
  // Zero is due on every node, whatever its clock says.
  if (rows.length > 0) await updateState(tx, state, { workAt: 0 });
}

export const logFiring = (
  { tx, state }: Pick<Locked, "tx" | "state">,
  outcome: Firing["outcome"],
  detail: JsonObject,
  more: { runId?: string; actor?: Actor } = {},
) =>
  appendEntries(tx, [
    {
      orgId: state.orgId,
      kind: "run",
      action: "trigger",
      actor: actorFor(state),
      subject: `agents.${state.agent}`,
      outcome,
      detail,
      ...more,
    },
  ]);
