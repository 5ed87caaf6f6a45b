// A read is answered only after its log entry is committed. Reads that end together share one commit.
import type { Db } from "../platform/store/store.ts";
import { appendEntries, type Entry } from "./entries.ts";

export type AppendEntry = (entry: Entry) => Promise<void>;

/** Keeps one statement within both stores' limits on parameters. */
const ENTRIES_PER_COMMIT = 500;

export function sharedCommits(db: Db): AppendEntry {
  let gathering: { entries: Entry[]; committed: Promise<void> } | undefined;

  function gather() {
    const entries: Entry[] = [];
    const committed = new Promise((turnEnded) => setImmediate(turnEnded)).then(() => {
      if (gathering?.entries === entries) gathering = undefined;
      return appendEntries(db, entries);
    });
    return { entries, committed };
  }

  return (entry) => {
    if (!gathering || gathering.entries.length === ENTRIES_PER_COMMIT) gathering = gather();
    gathering.entries.push(entry);
    return gathering.committed;
  };
}
