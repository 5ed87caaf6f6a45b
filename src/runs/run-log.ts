// Buffers a run's log entries, so that code need not wait for a commit after each read and a short run needs only one
// commit. All buffered entries are committed before any write of the run is held, and before the run answers.

import type { Actor } from "../identity/principal.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Run } from "./record.ts";

const FLUSH_AFTER_MS = 100;

export const runLogEntry = (
  { caller, snapshot }: { caller: { actor: Actor }; snapshot: { orgId: string } },
  { id, kind, name }: Pick<Run, "id" | "kind" | "name">,
  action: string,
  outcome: string,
  detail: JsonObject = {},
): Entry => ({
  orgId: snapshot.orgId,
  kind: "run",
  action,
  actor: caller.actor,
  subject: name === null ? kind : `${kind}s.${name}`,
  runId: id,
  outcome,
  detail,
});

/**
 * Creates the buffer for one execution. `onFirstFlush` is called once, if the buffer is flushed before the execution
 * ends. `onError` receives the failure of a timed flush, which nothing else awaits.
 */
export function createRunLog(
  append: AppendEntry,
  onFirstFlush: () => Promise<unknown>,
  onError: (error: unknown) => void,
) {
  const buffered: Entry[] = [];
  let committed: Promise<unknown> = Promise.resolve();
  let firstFlush: Promise<unknown> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function commit() {
    clearTimeout(timer);
    timer = undefined;
    committed = Promise.all([committed, firstFlush, ...buffered.splice(0).map((entry) => append(entry))]);
    return committed;
  }
  function flush() {
    firstFlush ??= onFirstFlush();
    return commit();
  }
  const scheduleFlush = () => setTimeout(() => flush().catch(onError), FLUSH_AFTER_MS);
  timer = scheduleFlush();

  return {
    async add(entry: Entry) {
      buffered.push({ ...entry, at: Date.now() });
      timer ??= scheduleFlush();
    },
    flush,
    /** Commits the remaining entries and calls `finish`. Entries that `finish` logs straight away share that commit. */
    async end<Result>(finish: () => Promise<Result>): Promise<Result> {
      const [, result] = await Promise.all([commit(), firstFlush ? firstFlush.then(finish) : finish()]);
      return result;
    },
  };
}
