// Group commit. A read is answered only after its log entry is committed, so reads that end together share one commit.
import type { Db } from "../platform/store/store.ts";
import { appendEntries } from "./entries.ts";
import type { Entry } from "./entry-schema.ts";

export type AppendEntry = (entry: Entry) => Promise<void>;

/** Keeps one INSERT statement within the parameter limits of both SQLite and PostgreSQL. */
const ENTRIES_PER_COMMIT = 500;

/**
 * Returns a function that appends an entry and resolves once it is committed. Entries that arrive in the same turn of
 * the event loop are inserted together.
 */
export function createGroupCommit(db: Db): AppendEntry {
  let batch: { entries: Entry[]; committed: Promise<void> } | undefined;

  function startBatch() {
    const entries: Entry[] = [];
    const committed = new Promise((resolve) => setImmediate(resolve)).then(() => {
      if (batch?.entries === entries) batch = undefined;
      return appendEntries(db, entries);
    });
    return { entries, committed };
  }

  return (entry) => {
    if (!batch || batch.entries.length === ENTRIES_PER_COMMIT) batch = startBatch();
    batch.entries.push(entry);
    return batch.committed;
  };
}
