import { createRowWatch } from "../platform/store/row-watch.ts";
import type { Db } from "../platform/store/store.ts";
import { getWrite, type WriteScope } from "./store/queries.ts";
import { type Status, WAITING } from "./write.ts";

const untilMoved = createRowWatch(
  (db, ids) => db.selectFrom("writes").select(["id", "status"]).where("id", "in", ids).execute(),
  ({ status }) => status,
);

/**
 * Waits until the write has an outcome, or `isOver` says so. Becoming `unknown` is an outcome, but a write that is unknown
 * already is followed until it is settled.
 */
export async function waitForOutcome(db: Db, scope: WriteScope, id: string, isOver: () => boolean): Promise<void> {
  let { status } = await getWrite(db, scope, id);
  const open: Status[] = status === "unknown" ? [status] : [...WAITING, "sending"];
  while (open.includes(status) && !isOver()) {
    await untilMoved(db, { id, status }, isOver);
    ({ status } = await getWrite(db, scope, id));
  }
}
