// Steps of an organization's writes that are ready together share one transaction, and so one lock and one flush to disk.
// They run one after another, and each sees what the earlier ones did. No step's caller goes on before the commit.
import { createGrouper } from "../platform/grouper.ts";
import { type Locked, sliceTimer, underLock, type WriteServices } from "./services.ts";
import { loadRowsAhead } from "./store/rows.ts";

interface Step {
  services: WriteServices;
  orgId: string;
  /** The stored write that the step reads, if any. */
  writeId: string | undefined;
  run(locked: Locked): Promise<void>;
}

const STEPS_PER_COMMIT = 64;

/** Tells each step whether it was committed. If one step throws, none of its group was. */
const commitTogether = createGrouper<Step, boolean>(STEPS_PER_COMMIT, async (steps) => {
  const [{ services, orgId }] = steps;
  const started: Step[] = [];
  let hasStepFailed = false;
  try {
    await underLock(services, orgId, async (locked) => {
      const isSliceOver = sliceTimer(services.store);
      await loadRowsAhead(
        locked.tx,
        steps.flatMap(({ writeId }) => writeId ?? []),
      );
      hasStepFailed = true;
      for (const step of steps) {
        started.push(step);
        await step.run(locked);
        if (isSliceOver()) break;
      }
      await locked.records.flushLog();
      hasStepFailed = false;
    });
  } catch (error) {
    // A commit that failed may have taken effect, so its steps are never run again.
    if (!hasStepFailed) throw error;
  }
  return started.map(() => !hasStepFailed);
});

/**
 * Like `underLock`, in a transaction that others may share. If a step throws, each step of that transaction runs again
 * alone, so `work` must change nothing but the store. It must not change the configuration, which the later steps rely on.
 */
export async function inSharedCommit<Result>(
  services: WriteServices,
  { orgId, id: writeId }: { orgId: string; id?: string },
  work: (locked: Locked) => Promise<Result>,
): Promise<Result> {
  let done: { result: Result } | undefined;
  async function run(locked: Locked) {
    done = { result: await work(locked) };
  }
  const wasCommitted = await commitTogether(orgId, { services, orgId, writeId, run });
  return wasCommitted && done ? done.result : underLock(services, orgId, work);
}
