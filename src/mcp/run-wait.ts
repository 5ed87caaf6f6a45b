// The wait of `get_run`: first for the run, and once that has ended, for its writes.
import { listWritesOfRun, waitForNews } from "../runs/follow.ts";
import { getVisibleRun, type RunWithWaits } from "../runs/inspect.ts";
import { decryptRunContents, type Run } from "../runs/record.ts";
import type { RunServices } from "../runs/services.ts";
import { waitForOutcomes } from "../writes/index.ts";

const MAX_REMEMBERED = 10_000;

/** The runs whose end this node has lately told their callers of. Forgetting one costs only one early answer. */
const toldOfEnd = new Set<string>();

export function noteToldOfEnd(runId: string): void {
  if (toldOfEnd.size >= MAX_REMEMBERED) toldOfEnd.clear();
  toldOfEnd.add(runId);
}

export const hasEnded = ({ status }: Pick<Run, "status">): boolean => status !== "waiting" && status !== "running";

/** A run that never waited told its caller of its end in its first answer. */
const isEndKnown = (run: Run) =>
  hasEnded(run) && ((run.resumes === 0 && run.status !== "cancelled") || toldOfEnd.has(run.id));

/** Never waits for pending writes that the caller may not have heard of, because nobody would have their link. */
export async function waitForRun(services: RunServices, before: RunWithWaits, isOver: () => boolean): Promise<void> {
  const { db } = services.store;
  await waitForNews(services, before, before.id, isOver);
  const run = await getVisibleRun(services, before, before.id);
  if (!hasEnded(run)) return;
  const writes = await listWritesOfRun(db, run, decryptRunContents(services, run));
  if (isEndKnown(before) || writes.every(({ status }) => status !== "pending"))
    await waitForOutcomes(db, writes, isOver);
}
